if HAVE_CHECK
REPAIR_TESTS = tests/repair/editor-test
check_PROGRAMS += $(REPAIR_TESTS)
TESTS += $(REPAIR_TESTS)
tests_repair_editor_test_LDADD = validator/libstatecheck.a $(UNIT_LIBS)
endif
