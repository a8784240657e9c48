# One Makefile for the whole tree. Each directory's local.mk adds to the lists below.

AM_CPPFLAGS = -include config.h -I$(top_srcdir) $(JSON_C_CFLAGS:-I%=-isystem %) \
	-DSYSCONFDIR='"$(sysconfdir)"' -DLOCALSTATEDIR='"$(localstatedir)"' \
	-DPKGLIBEXECDIR='"$(pkglibexecdir)"' -DSLURM_PREFIX='"$(CONFIGURED_SLURM)"'
AM_CFLAGS = -std=gnu11 -fPIC -fvisibility=hidden $(STRICT_CFLAGS) $(SANITIZER_FLAGS)
AM_LDFLAGS = -pthread -Wl,--as-needed $(SANITIZER_FLAGS)
# For all that goes into crashlog.so. AddressSanitizer cannot be loaded into a program that was built
# without it, as Slurm's are.
PLUGIN_CFLAGS = -std=gnu11 -fPIC -fvisibility=hidden $(STRICT_CFLAGS) \
	$(SANITIZER_FLAGS:%address,undefined=%undefined)
ARFLAGS = cr

bin_PROGRAMS =
pkglibexec_PROGRAMS =
noinst_LIBRARIES =
check_PROGRAMS =
EXTRA_PROGRAMS =
man_MANS =
dist_doc_DATA = README
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST =
TESTS =

# Fills in the installation's paths in a FILE.in: man pages, units, cron files.
SUBSTITUTE = $(AM_V_GEN)$(MKDIR_P) $(@D) && $(SED) \
	-e 's|@bindir[@]|$(bindir)|g' -e 's|@libdir[@]|$(libdir)|g' \
	-e 's|@pkglibexecdir[@]|$(pkglibexecdir)|g' -e 's|@sysconfdir[@]|$(sysconfdir)|g' \
	-e 's|@localstatedir[@]|$(localstatedir)|g' -e 's|@docdir[@]|$(docdir)|g' \
	-e 's|@pkgdatadir[@]|$(pkgdatadir)|g' -e 's|@VERSION[@]|$(VERSION)|g' $< >$@.tmp && mv $@.tmp $@

include lib/local.mk
include lib/debug/local.mk
include spank/local.mk
include validator/local.mk
include etc/local.mk
include tests/local.mk
include docs/local.mk
include contrib/local.mk
