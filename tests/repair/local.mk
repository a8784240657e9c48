REPAIR_TESTS = \
	tests/repair/controller.live.bats \
	tests/repair/corpus.bats \
	tests/repair/files.bats \
	tests/repair/guards.live.bats \
	tests/repair/in-place.bats \
	tests/repair/interrupted.bats \
	tests/repair/jobs.bats \
	tests/repair/properties.bats \
	tests/repair/purge.live.bats
TESTS += $(REPAIR_TESTS)
EXTRA_DIST += $(REPAIR_TESTS) tests/repair/helpers.bash tests/repair/backup-1.tar.xz

check_PROGRAMS += tests/repair/spoil
tests_repair_spoil_LDADD = $(STATECHECK_LIBS)

check_PROGRAMS += tests/repair/reworded-statecheck
tests_repair_reworded_statecheck_SOURCES = tests/repair/reworded-catalog.c $(slurm_statecheck_SOURCES)
tests_repair_reworded_statecheck_LDADD = $(slurm_statecheck_LDADD)

if HAVE_CHECK
REPAIR_UNIT_TESTS = tests/repair/editor-test tests/repair/salvage-test
check_PROGRAMS += $(REPAIR_UNIT_TESTS)
TESTS += $(REPAIR_UNIT_TESTS)
tests_repair_editor_test_LDADD = validator/libstatecheck.a $(UNIT_LIBS)
tests_repair_salvage_test_LDADD = validator/libstatecheck.a $(UNIT_LIBS)
endif
