if HAVE_CHECK
check_PROGRAMS += tests/files/layouts-test
TESTS += tests/files/layouts-test
tests_files_layouts_test_LDADD = $(STATECHECK_LIBS) $(UNIT_LIBS)
endif
