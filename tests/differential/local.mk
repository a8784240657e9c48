check_PROGRAMS += tests/differential/mutate
tests_differential_mutate_LDADD = $(STATECHECK_LIBS)

# Without the build's flags: a sanitizer's runtime cannot be preloaded along with it.
tests/differential/fence.so: tests/differential/fence.c
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(CC) -D_GNU_SOURCE -O2 -fno-builtin -fPIC -shared -o $@ $< -ldl
check_SCRIPTS = tests/differential/fence.so
CLEANFILES += tests/differential/fence.so
EXTRA_DIST += tests/differential/fence.c

TESTS += tests/differential/remedies.live.bats tests/differential/sample.live.bats
EXTRA_DIST += tests/differential/compare.py tests/differential/expected.py tests/differential/judge.py \
	tests/differential/mutants.py tests/differential/remedies.live.bats \
	tests/differential/sample.live.bats tests/differential/upgrades.py

# Resumable: the controller's outcomes are kept in differential.cache. See docs/accuracy.md.
.PHONY: check-differential
check-differential: slurm-statecheck$(EXEEXT) test-data tests/differential/mutate$(EXEEXT) \
		tests/differential/fence.so
	$(TEST_ENVIRONMENT) $(top_srcdir)/tests/harness/isolated python3 -B \
		$(top_srcdir)/tests/differential/compare.py --cache differential.cache $(DIFFERENTIAL_FLAGS)
DISTCLEANFILES = differential.cache

# SAVED_BY names the older releases whose states the controller is given.
.PHONY: check-upgrades
check-upgrades: slurm-statecheck$(EXEEXT) test-data tests/differential/mutate$(EXEEXT) \
		tests/differential/fence.so
	$(TEST_ENVIRONMENT) $(top_srcdir)/tests/harness/isolated python3 -B \
		$(top_srcdir)/tests/differential/upgrades.py $(SAVED_BY)
