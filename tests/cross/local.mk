.PHONY: check-aarch64
check-aarch64:
	$(top_srcdir)/tests/cross/aarch64 aarch64
EXTRA_DIST += tests/cross/aarch64 tests/harness/debian.bash
