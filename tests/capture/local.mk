# It must crash as users' programs do, so no sanitizer may step in.
check_PROGRAMS += tests/capture/victim
tests_capture_victim_CFLAGS = -std=gnu11 -g -pthread $(STRICT_CFLAGS)
tests_capture_victim_LDFLAGS = -pthread
tests_capture_victim_LDADD = -ldl

check_PROGRAMS += tests/capture/victim.so
tests_capture_victim_so_SOURCES = tests/capture/victim.c
tests_capture_victim_so_CFLAGS = $(tests_capture_victim_CFLAGS) -fPIC
tests_capture_victim_so_LDFLAGS = -shared

check_PROGRAMS += tests/capture/step
tests_capture_step_LDADD = spank/plugin/libsession.a $(WATCHER_LIBS)

if HAVE_CHECK
check_PROGRAMS += tests/capture/capture-test
TESTS += tests/capture/capture-test
tests_capture_capture_test_LDADD = $(WATCHER_LIBS) $(UNIT_LIBS)
endif

CAPTURE_TESTS = tests/capture/exit-layer.live.bats tests/capture/bpf-layer.live.bats \
	tests/capture/cgroup.live.bats tests/capture/connector.bats tests/capture/bpf-object.bats \
	tests/capture/namespaces.live.bats tests/capture/releases.bats \
	tests/capture/private-tmp.live.bats tests/capture/safety.live.bats
TESTS += $(CAPTURE_TESTS)
EXTRA_DIST += $(CAPTURE_TESTS) tests/capture/capture.bash tests/capture/bpf-stack.py \
	 tests/harness/cgroups.bash \
	tests/harness/crashlog.bash

# One built plugin under each Slurm: make check-releases SLURM_PREFIXES="/opt/a /opt/b"
RELEASE_TESTS = capture/exit-layer capture/bpf-layer capture/private-tmp capture/namespaces \
	crashlog/site endings/stacks
.PHONY: check-releases
check-releases: all $(check_PROGRAMS)
	for prefix in $(or $(SLURM_PREFIXES),$(error SLURM_PREFIXES names no Slurm)); do \
		$$prefix/sbin/slurmd -V || exit; done
	failed=0; for prefix in $(SLURM_PREFIXES); do for test in $(RELEASE_TESTS); do \
		echo "# $$prefix: $$test"; \
		$(TEST_ENVIRONMENT) SLURM_PREFIX=$$prefix $(top_srcdir)/tests/harness/run-bats \
			$(top_srcdir)/tests/$$test.live.bats || failed=1; \
	done; done; exit $$failed

.PHONY: bench-plugin
if HAVE_SLURM
if HAVE_BPF
EXTRA_PROGRAMS += tests/bench/hook-time
tests_bench_hook_time_CPPFLAGS = $(AM_CPPFLAGS) $(LIBBPF_CFLAGS)
tests_bench_hook_time_LDADD = $(LIBBPF_LIBS)
CLEANFILES += tests/bench/hook-time

bench-plugin: all tests/capture/victim tests/bench/hook-time
	$(TEST_ENVIRONMENT) $(top_srcdir)/tests/bench/crashlog-overhead
endif
endif
EXTRA_DIST += tests/bench/crashlog-overhead tests/bench/paired.awk
