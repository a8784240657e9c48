if HAVE_CHECK
SITE_TESTS = tests/site/conf-test tests/site/startup-test
check_PROGRAMS += $(SITE_TESTS)
TESTS += $(SITE_TESTS)
tests_site_conf_test_LDADD = validator/libstatecheck.a $(UNIT_LIBS)
tests_site_startup_test_LDADD = validator/libstatecheck.a $(UNIT_LIBS)
endif
