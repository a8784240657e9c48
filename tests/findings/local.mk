check_PROGRAMS += tests/findings/list-rules
tests_findings_list_rules_LDADD = $(STATECHECK_LIBS)

TESTS += tests/findings/evidence.bats tests/findings/rules.bats
EXTRA_DIST += tests/findings/cases tests/findings/edits.bash tests/findings/evidence.bats \
	tests/findings/rules.bats tests/findings/unfired.jq
