# It must crash as users' programs do, so no sanitizer may step in.
check_PROGRAMS += tests/capture/victim
tests_capture_victim_CFLAGS = -std=gnu11 -g -pthread $(STRICT_CFLAGS)
tests_capture_victim_LDFLAGS = -pthread
tests_capture_victim_LDADD = -ldl

check_PROGRAMS += tests/capture/step
tests_capture_step_SOURCES = tests/capture/step.c spank/plugin/session.c
tests_capture_step_LDADD = spank/capture/libwatch.a lib/libtriage.a

CAPTURE_TESTS = tests/capture/exit-layer.live.bats tests/capture/bpf-layer.live.bats \
	tests/capture/cgroup.live.bats tests/capture/connector.bats tests/capture/safety.live.bats
TESTS += $(CAPTURE_TESTS)
EXTRA_DIST += $(CAPTURE_TESTS) tests/capture/capture.bash tests/harness/cgroups.bash \
	tests/harness/crashlog.bash
