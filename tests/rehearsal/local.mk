REHEARSAL_BATS = tests/rehearsal/outcomes.live.bats
TESTS += $(REHEARSAL_BATS)
EXTRA_DIST += $(REHEARSAL_BATS) tests/rehearsal/helpers.bash tests/rehearsal/site.bash
