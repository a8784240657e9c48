CONVERT_TESTS = tests/convert/controller.live.bats tests/convert/convert.bats \
	tests/convert/interrupted.bats tests/convert/restore.bats
TESTS += $(CONVERT_TESTS)
EXTRA_DIST += $(CONVERT_TESTS) tests/bench/convert tests/convert/controllers.py tests/convert/jobs.bash \
	tests/convert/round-trip.py tests/convert/shown-differently.txt tests/convert/start-changes.txt \
	tests/convert/states.py tests/convert/story.live.bats

if HAVE_CHECK
check_PROGRAMS += tests/convert/steps-test
TESTS += tests/convert/steps-test
tests_convert_steps_test_LDADD = $(STATECHECK_LIBS) $(UNIT_LIBS)
endif

# Run it once for each SLURM_PREFIX.
.PHONY: check-convert
check-convert: slurm-statecheck$(EXEEXT) test-data tests/differential/fence.so
	$(TEST_ENVIRONMENT) $(top_srcdir)/tests/harness/isolated python3 -B \
		$(top_srcdir)/tests/convert/controllers.py basic linear features dynamic fabric

.PHONY: check-going-back
check-going-back: slurm-statecheck$(EXEEXT)
	$(TEST_ENVIRONMENT) $(top_srcdir)/tests/harness/run-bats $(top_srcdir)/tests/convert/story.live.bats

# As root. It needs about 5 GB in /var/tmp.
.PHONY: bench-convert
bench-convert: slurm-statecheck$(EXEEXT) tests/bench/multiply-jobs
	$(TEST_ENVIRONMENT) $(top_srcdir)/tests/bench/convert
