CRASHLOG_BATS = tests/crashlog/cluster.live.bats tests/crashlog/files.bats \
	tests/crashlog/info.bats tests/crashlog/list.bats tests/crashlog/nhc.live.bats \
	tests/crashlog/site.live.bats \
	tests/crashlog/summary.bats tests/crashlog/released.bats tests/crashlog/upkeep.bats
TESTS += $(CRASHLOG_BATS)
EXTRA_DIST += $(CRASHLOG_BATS) tests/crashlog/live.bash tests/crashlog/records.bash \
	tests/crashlog/crash-store-v1.tar.xz tests/crashlog/rules-test.yml

if HAVE_CHECK
check_PROGRAMS += tests/crashlog/record-test tests/crashlog/timespec-test
TESTS += tests/crashlog/record-test tests/crashlog/timespec-test
tests_crashlog_record_test_LDADD = $(STORE_LIBS) $(UNIT_LIBS)
tests_crashlog_timespec_test_LDADD = $(CRASHLOG_CLI_LIBS) $(UNIT_LIBS)
endif

check_PROGRAMS += tests/crashlog/faulty tests/crashlog/put-records
# It must crash as written, with lines for gdb, whatever CFLAGS and the sanitizers would do.
tests_crashlog_faulty_CFLAGS = -fPIE
tests_crashlog_faulty_LDFLAGS =
tests/crashlog/faulty-faulty.$(OBJEXT): override CFLAGS = -O0 -g
tests_crashlog_put_records_LDADD = $(STORE_LIBS)

EXTRA_PROGRAMS += tests/bench/crashlog-fill
tests_bench_crashlog_fill_LDADD = $(STORE_LIBS)
EXTRA_DIST += tests/bench/crashlog-store
CLEANFILES += tests/bench/crashlog-fill

.PHONY: bench-crashlog
bench-crashlog: slurm-crashlog crashlog-read tests/bench/crashlog-fill
	$(TEST_ENVIRONMENT) $(top_srcdir)/tests/bench/crashlog-store

# Not in `make check`, since it needs MariaDB and slurmdbd.
EXTRA_DIST += tests/crashlog/accounting.live.bats
.PHONY: check-crashlog-accounting
check-crashlog-accounting: all tests/crashlog/faulty
	$(TEST_ENVIRONMENT) $(BATS_LOG_COMPILER) $(top_srcdir)/tests/crashlog/accounting.live.bats
