if HAVE_CHECK
SITE_TESTS = tests/site/conf-test tests/site/startup-test
check_PROGRAMS += $(SITE_TESTS)
TESTS += $(SITE_TESTS)
tests_site_conf_test_LDADD = validator/libstatecheck.a $(UNIT_LIBS)
tests_site_startup_test_LDADD = validator/libstatecheck.a $(UNIT_LIBS)
endif

SITE_BATS = tests/site/config.bats tests/site/config.live.bats tests/site/names.bats \
	tests/site/names.live.bats tests/site/stranded.bats tests/site/stranded.live.bats \
	tests/site/surroundings.live.bats
TESTS += $(SITE_BATS)
EXTRA_DIST += $(SITE_BATS) tests/site/burst-buffer.live.bats tests/site/edits.txt \
	tests/site/restart.bash

.PHONY: check-names
check-names: slurm-statecheck
	EDIT_STEP=1; export EDIT_STEP; \
		$(TEST_ENVIRONMENT) $(BATS_LOG_COMPILER) $(top_srcdir)/tests/site/names.live.bats

.PHONY: check-burst-buffer
check-burst-buffer: slurm-statecheck
	$(TEST_ENVIRONMENT) $(BATS_LOG_COMPILER) $(top_srcdir)/tests/site/burst-buffer.live.bats
