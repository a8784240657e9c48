# The guests' kernels and servers are kept in GUEST_DIR. See docs/plugin.md.
GUEST_DIR = guests
.PHONY: check-guests
check-guests: all tests/capture/victim tests/capture/victim.so
	$(top_srcdir)/tests/guest/fetch $(GUEST_DIR)
	$(TEST_ENVIRONMENT) $(top_srcdir)/tests/guest/check $(GUEST_DIR)

EXTRA_DIST += tests/guest/bpf-denied.guest.bats tests/guest/check tests/guest/coredump.guest.bats \
	tests/guest/fetch tests/guest/guest.bash tests/guest/init tests/guest/nfs.guest.bats \
	tests/guest/run tests/guest/yama.guest.bats
