OPS_TESTS = \
	tests/ops/gate.bats \
	tests/ops/gate.live.bats \
	tests/ops/lost-state.bats \
	tests/ops/lost-state.live.bats \
	tests/ops/monitoring.bats \
	tests/ops/released.bats \
	tests/ops/shipped.bats \
	tests/ops/watch.bats \
	tests/ops/watch.live.bats
PACKAGE_TESTS = tests/ops/install.live.bats tests/ops/manual.live.bats
TESTS += $(OPS_TESTS)
EXTRA_DIST += $(OPS_TESTS) $(PACKAGE_TESTS) tests/ops/helpers.bash tests/ops/machine.bash \
	tests/ops/rules-test.yml tests/ops/watch-1.tar.xz

# Builds the tree four times, and installs it only inside namespaces. Needs root, and
# `contrib/install-deps package accounting`.
.PHONY: check-packages
check-packages: deb rpm test-data
	for test in $(PACKAGE_TESTS); do \
		$(TEST_ENVIRONMENT) TARBALL='$(abs_top_builddir)/$(distdir).tar.gz' \
			$(top_srcdir)/tests/harness/run-bats $(top_srcdir)/$$test || exit; \
	done
