TESTS += tests/accounting/answers.bats
EXTRA_DIST += tests/accounting/answers.bats tests/accounting/recorded.bash \
	tests/accounting/slurmdbd.live.bats

if HAVE_CHECK
check_PROGRAMS += tests/accounting/answers-test
TESTS += tests/accounting/answers-test
tests_accounting_answers_test_LDADD = $(STATECHECK_LIBS) $(UNIT_LIBS)
endif
