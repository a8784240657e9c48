OPS_TESTS = \
	tests/ops/gate.bats \
	tests/ops/gate.live.bats \
	tests/ops/monitoring.bats \
	tests/ops/watch.bats \
	tests/ops/watch.live.bats
TESTS += $(OPS_TESTS)
EXTRA_DIST += $(OPS_TESTS) tests/ops/helpers.bash tests/ops/rules-test.yml
