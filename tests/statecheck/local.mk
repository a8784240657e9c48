STATECHECK_TESTS = \
	tests/statecheck/bad-input.bats \
	tests/statecheck/busy.live.bats \
	tests/statecheck/corpus.bats \
	tests/statecheck/effects.live.bats \
	tests/statecheck/job-files.bats \
	tests/statecheck/rare-parts.bats \
	tests/statecheck/provisional.bats tests/statecheck/records.bats \
	tests/statecheck/reports.bats \
	tests/statecheck/unreliable.live.bats
TESTS += $(STATECHECK_TESTS)
EXTRA_DIST += $(STATECHECK_TESTS) tests/statecheck/helpers.bash tests/statecheck/outcomes.jq \
	tests/statecheck/scontrol.jq

if HAVE_CHECK
check_PROGRAMS += tests/statecheck/decoder-test
TESTS += tests/statecheck/decoder-test
tests_statecheck_decoder_test_LDADD = tests/harness/libunit.a $(STATECHECK_LIBS) $(CHECK_LIBS)
endif

if HAVE_FUSE
check_PROGRAMS += tests/statecheck/unreliable-fs
tests_statecheck_unreliable_fs_CPPFLAGS = $(AM_CPPFLAGS) $(FUSE_CFLAGS:-I%=-isystem %)
tests_statecheck_unreliable_fs_LDADD = $(TRIAGE_LIBS) $(FUSE_LIBS)
endif

# 1,000 checks of each kind beside a busy controller that has slurmdbd.
.PHONY: check-busy
check-busy: all
	$(TEST_ENVIRONMENT) CHECKS=1000 WITH_SLURMDBD=1 \
		$(top_srcdir)/tests/harness/run-bats $(top_srcdir)/tests/statecheck/busy.live.bats

EXTRA_PROGRAMS += tests/bench/multiply-jobs
tests_bench_multiply_jobs_LDADD = $(STATECHECK_LIBS)
EXTRA_DIST += tests/bench/large-state.bash tests/bench/measure.bash tests/bench/partitions \
	tests/bench/statecheck
CLEANFILES += tests/bench/multiply-jobs

# As root. It needs about 7 GB in /var/tmp, or 1 GB with GROWTH=no.
.PHONY: bench-statecheck
bench-statecheck: slurm-statecheck tests/bench/multiply-jobs
	$(TEST_ENVIRONMENT) $(top_srcdir)/tests/bench/statecheck
	$(TEST_ENVIRONMENT) $(top_srcdir)/tests/bench/partitions
