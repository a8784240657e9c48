# Needs none of Slurm's headers, so that the tests can stand in for slurmstepd.
noinst_LIBRARIES += spank/plugin/libsession.a
spank_plugin_libsession_a_SOURCES = spank/plugin/session.c spank/plugin/session.h
spank_plugin_libsession_a_CFLAGS = $(PLUGIN_CFLAGS)

if HAVE_SLURM
pluginexecdir = $(libdir)/slurm
pluginexec_PROGRAMS = crashlog.so
crashlog_so_SOURCES = spank/plugin/crashlog.c spank/plugin/identity.c spank/plugin/identity.h \
	spank/plugin/relay.c spank/plugin/relay.h spank/plugin/releases.c spank/plugin/releases.h
crashlog_so_CPPFLAGS = $(AM_CPPFLAGS) $(SLURM_CPPFLAGS)
crashlog_so_CFLAGS = $(PLUGIN_CFLAGS)
crashlog_so_LDFLAGS = -shared -Wl,--as-needed
crashlog_so_LDADD = spank/plugin/libsession.a spank/protocol/libplugin.a lib/libplugin.a -ldl

pkglibexec_PROGRAMS += crashlog-relay
crashlog_relay_SOURCES = spank/plugin/relay-main.c
crashlog_relay_LDADD = $(WATCHER_LIBS)
endif
