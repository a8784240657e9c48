if HAVE_CHECK
check_PROGRAMS += tests/postmortem/log-test
TESTS += tests/postmortem/log-test
tests_postmortem_log_test_LDADD = validator/libstatecheck.a $(UNIT_LIBS)
endif

POSTMORTEM_BATS = tests/postmortem/culprits.live.bats tests/postmortem/postmortem.live.bats \
	tests/postmortem/repair.live.bats tests/postmortem/story.live.bats
TESTS += $(POSTMORTEM_BATS)
EXTRA_DIST += $(POSTMORTEM_BATS) tests/bench/postmortem tests/postmortem/helpers.bash \
	tests/postmortem/measure.py tests/postmortem/properties.h

# Each needs root, and takes its Slurm from SLURM_PREFIX. See docs/postmortem.md.
.PHONY: check-postmortem bench-postmortem
check-postmortem: slurm-statecheck$(EXEEXT) test-data tests/differential/mutate$(EXEEXT)
	$(TEST_ENVIRONMENT) $(top_srcdir)/tests/harness/isolated python3 -B \
		$(top_srcdir)/tests/postmortem/measure.py $(POSTMORTEM_FLAGS)

bench-postmortem: slurm-statecheck$(EXEEXT) test-data tests/bench/multiply-jobs$(EXEEXT) \
		tests/differential/mutate$(EXEEXT)
	$(TEST_ENVIRONMENT) $(top_srcdir)/tests/bench/postmortem
