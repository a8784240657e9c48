ENDINGS_BATS = tests/endings/time-limit.live.bats tests/endings/parallel.live.bats \
	tests/endings/failures.live.bats tests/endings/stacks.live.bats \
	tests/endings/healthy.live.bats tests/endings/merge.bats
TESTS += $(ENDINGS_BATS)
EXTRA_DIST += $(ENDINGS_BATS) tests/endings/endings.bash tests/endings/healthy-jobs

# Needs root and micromamba. PyTorch and R are kept in HEALTHY_DIR.
HEALTHY_DIR = healthy
.PHONY: check-healthy
check-healthy: all
	test -e $(HEALTHY_DIR)/bin/Rscript || micromamba create --quiet --yes \
		--prefix $(abspath $(HEALTHY_DIR)) --channel conda-forge python=3.12 pytorch-cpu numpy r-base
	$(TEST_ENVIRONMENT) HEALTHY_PREFIX=$(abspath $(HEALTHY_DIR)) \
		$(top_srcdir)/tests/harness/run-bats $(top_srcdir)/tests/endings/healthy.live.bats

if HAVE_CHECK
check_PROGRAMS += tests/endings/parsers-test
TESTS += tests/endings/parsers-test
tests_endings_parsers_test_LDADD = $(CRASHLOG_CLI_LIBS) $(UNIT_LIBS)
endif

.PHONY: bench-stacks
bench-stacks: all tests/crashlog/put-records
	$(TEST_ENVIRONMENT) $(top_srcdir)/tests/bench/stacks
EXTRA_DIST += tests/bench/stacks
