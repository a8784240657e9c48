# Unit tests are Check programs named *-test; command tests are bats files. Both speak TAP.
TEST_EXTENSIONS = .bats
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
BATS_LOG_DRIVER = $(LOG_DRIVER)
BATS_LOG_COMPILER = $(top_srcdir)/tests/harness/run-bats

TEST_ENVIRONMENT = BUILD_DIR='$(abs_top_builddir)' SLURM_PREFIX="$${SLURM_PREFIX:-$(CONFIGURED_SLURM)}" \
	SANITIZER_FLAGS='$(SANITIZER_FLAGS)'
AM_TESTS_ENVIRONMENT = export $(TEST_ENVIRONMENT);

EXTRA_DIST += tests/harness/cluster.bash tests/harness/common.bash tests/harness/isolated \
	tests/harness/run-bats

TESTS += tests/harness/build.bats tests/harness/cluster.live.bats tests/harness/structure.bats
EXTRA_DIST += tests/harness/build.bats tests/harness/cluster.live.bats tests/harness/structure.bats

check_LIBRARIES =
UNIT_LIBS = tests/harness/libunit.a $(TRIAGE_LIBS) $(CHECK_LIBS)
if HAVE_CHECK
check_LIBRARIES += tests/harness/libunit.a
tests_harness_libunit_a_SOURCES = tests/harness/unit.c tests/harness/unit.h
endif

include tests/accounting/local.mk
include tests/data/local.mk
include tests/differential/local.mk
include tests/files/local.mk
include tests/findings/local.mk
include tests/lib/local.mk
include tests/site/local.mk
include tests/capture/local.mk
include tests/repair/local.mk
include tests/analyze/local.mk
include tests/endings/local.mk
include tests/statecheck/local.mk
include tests/ops/local.mk
include tests/rehearsal/local.mk
include tests/postmortem/local.mk
include tests/convert/local.mk
include tests/fuzz/local.mk
include tests/crashlog/local.mk
include tests/guest/local.mk
include tests/cross/local.mk

# Without the tests that repeat one path for every state or write, and with one live file for each
# program that only a cluster runs.
REPETITIVE_TESTS = %/interrupted.bats %/corpus.bats tests/convert/convert.bats
SHORT_LIVE_TESTS = capture/bpf-layer capture/exit-layer analyze/causes analyze/python \
	endings/stacks rehearsal/sites postmortem/postmortem convert/controller
SHORT_TESTS = $(filter $(SHORT_LIVE_TESTS:%=tests/%.live.bats),$(TESTS)) \
	$(filter-out %.live.bats $(REPETITIVE_TESTS),$(TESTS))
.PHONY: check-short check-sanitized
check-short:
	$(MAKE) check TESTS='$(SHORT_TESTS)'

check-sanitized:
	BUILD_DIR=$(abs_builddir)/sanitized $(top_srcdir)/contrib/run-tests --enable-sanitizers CFLAGS='-O1 -g'
