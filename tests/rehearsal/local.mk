if HAVE_CHECK
check_PROGRAMS += tests/rehearsal/parsers-test
TESTS += tests/rehearsal/parsers-test
tests_rehearsal_parsers_test_LDADD = validator/libstatecheck.a $(UNIT_LIBS)
endif

REHEARSAL_BATS = tests/rehearsal/accounting.live.bats tests/rehearsal/outcomes.live.bats \
	tests/rehearsal/refusals.bats \
	tests/rehearsal/refusals.live.bats tests/rehearsal/seal.live.bats tests/rehearsal/sites.live.bats
TESTS += $(REHEARSAL_BATS)
EXTRA_DIST += $(REHEARSAL_BATS) tests/bench/rehearsal tests/rehearsal/agreement \
	tests/rehearsal/agreement.py tests/rehearsal/edits.py tests/rehearsal/helpers.bash \
	tests/rehearsal/marks tests/rehearsal/properties.h tests/rehearsal/refused-configurations.tsv \
	tests/rehearsal/site.bash tests/rehearsal/witness.py

# Each needs root, and takes its Slurm from SLURM_PREFIX. See docs/rehearsal.md.
.PHONY: check-rehearsal-edits check-rehearsal-refusals check-rehearsal-seal bench-rehearsal
check-rehearsal-edits: slurm-statecheck$(EXEEXT)
	$(TEST_ENVIRONMENT) $(top_srcdir)/tests/rehearsal/agreement $(EDITS_FLAGS)
check-rehearsal-refusals: slurm-statecheck$(EXEEXT) test-data
	$(TEST_ENVIRONMENT) ALL_ROWS=yes $(top_srcdir)/tests/harness/run-bats \
		$(top_srcdir)/tests/rehearsal/refusals.live.bats
check-rehearsal-seal: slurm-statecheck$(EXEEXT)
	$(TEST_ENVIRONMENT) $(top_srcdir)/tests/rehearsal/marks
bench-rehearsal: slurm-statecheck$(EXEEXT) tests/bench/multiply-jobs$(EXEEXT)
	$(TEST_ENVIRONMENT) $(top_srcdir)/tests/bench/rehearsal
