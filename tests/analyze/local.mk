if HAVE_LIBDW
if HAVE_CHECK
check_LIBRARIES += tests/analyze/libfixture.a
tests_analyze_libfixture_a_SOURCES = tests/analyze/fixture.c tests/analyze/fixture.h
ANALYZE_TEST_LIBS = tests/analyze/libfixture.a $(ANALYZE_LIBS) $(UNIT_LIBS)

ANALYZE_TESTS = tests/analyze/cause-test tests/analyze/core-locate-test \
	tests/analyze/core-pattern-test tests/analyze/report-test tests/analyze/stack-trace-test \
	tests/analyze/python-test tests/analyze/unwind-test
check_PROGRAMS += $(ANALYZE_TESTS)
TESTS += $(ANALYZE_TESTS)
tests_analyze_cause_test_LDADD = $(ANALYZE_TEST_LIBS)
tests_analyze_core_locate_test_LDADD = $(ANALYZE_TEST_LIBS)
tests_analyze_core_pattern_test_LDADD = $(ANALYZE_TEST_LIBS)
tests_analyze_python_test_LDADD = $(DEBUG_LIBS) $(UNIT_LIBS)
tests_analyze_report_test_LDADD = $(ANALYZE_TEST_LIBS)
tests_analyze_stack_trace_test_LDADD = $(DEBUG_LIBS) $(UNIT_LIBS)
tests_analyze_unwind_test_LDADD = $(ANALYZE_TEST_LIBS)
if HAVE_LIBSQUASHFS
ANALYZE_TESTS += tests/analyze/container-image-test
tests_analyze_container_image_test_LDADD = $(DEBUG_LIBS) $(UNIT_LIBS)
endif
endif
endif

EXTRA_DIST += tests/analyze/samples tests/analyze/python-memory.h
ANALYZE_BATS = tests/analyze/helper.bats \
	tests/analyze/causes.live.bats tests/analyze/cores.live.bats \
	tests/analyze/confined.live.bats tests/analyze/memory.live.bats \
	tests/analyze/libraries.live.bats tests/analyze/names.live.bats \
	tests/analyze/languages.live.bats tests/analyze/python.live.bats tests/analyze/runtimes.live.bats
TESTS += $(ANALYZE_BATS)
EXTRA_DIST += $(ANALYZE_BATS) tests/analyze/jobs.bash tests/analyze/python.bash

# Needs root and micromamba. The Pythons are kept in PYTHON_DIR.
PYTHON_DIR = pythons
.PHONY: check-pythons
check-pythons: all
	$(top_srcdir)/tests/analyze/install-pythons $(abspath $(PYTHON_DIR))
	$(TEST_ENVIRONMENT) PYTHONS=$(abspath $(PYTHON_DIR)) \
		$(top_srcdir)/tests/harness/run-bats $(top_srcdir)/tests/analyze/pythons.live.bats
EXTRA_DIST += tests/analyze/install-pythons tests/analyze/pythons.live.bats

# Needs root and micromamba. Apptainer is kept in APPTAINER_DIR.
APPTAINER_DIR = apptainer
.PHONY: check-containers
check-containers: all
	test -e $(APPTAINER_DIR)/bin/apptainer || \
		micromamba create --quiet --yes --prefix $(abspath $(APPTAINER_DIR)) --channel conda-forge apptainer
	$(TEST_ENVIRONMENT) APPTAINER_PREFIX=$(abspath $(APPTAINER_DIR)) \
		$(top_srcdir)/tests/harness/run-bats $(top_srcdir)/tests/analyze/containers.live.bats
EXTRA_DIST += tests/analyze/containers.live.bats
