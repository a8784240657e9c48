if HAVE_CHECK
check_PROGRAMS += tests/files/fields-test tests/files/layouts-test
TESTS += tests/files/fields-test tests/files/layouts-test
tests_files_fields_test_LDADD = $(STATECHECK_LIBS) $(UNIT_LIBS)
tests_files_layouts_test_LDADD = $(STATECHECK_LIBS) $(UNIT_LIBS)
endif

FILES_TESTS = tests/files/controller.live.bats tests/files/extras.bats tests/files/files.bats
TESTS += $(FILES_TESTS)
EXTRA_DIST += $(FILES_TESTS) tests/files/edit.bash tests/files/prediction.bash tests/files/slurmdbd.live.bats

.PHONY: check-slurmdbd
check-slurmdbd: slurm-statecheck
	$(TEST_ENVIRONMENT) $(BATS_LOG_COMPILER) $(top_srcdir)/tests/files/slurmdbd.live.bats
	$(TEST_ENVIRONMENT) $(BATS_LOG_COMPILER) $(top_srcdir)/tests/accounting/slurmdbd.live.bats
