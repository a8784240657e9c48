if HAVE_CHECK
LIB_TESTS = tests/lib/child-test tests/lib/command-line-test \
	tests/lib/file-test tests/lib/hostlist-test tests/lib/number-test \
	tests/lib/output-test tests/lib/text-test
check_PROGRAMS += $(LIB_TESTS)
TESTS += $(LIB_TESTS)
tests_lib_child_test_LDADD = $(UNIT_LIBS)
tests_lib_command_line_test_LDADD = $(UNIT_LIBS)
tests_lib_file_test_LDADD = $(UNIT_LIBS)
tests_lib_hostlist_test_LDADD = $(UNIT_LIBS)
tests_lib_number_test_LDADD = $(UNIT_LIBS)
tests_lib_output_test_LDADD = $(UNIT_LIBS)
tests_lib_text_test_LDADD = $(UNIT_LIBS)
endif
