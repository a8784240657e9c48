noinst_LIBRARIES += spank/capture/libbatch.a
spank_capture_libbatch_a_SOURCES = spank/capture/batch.c spank/capture/batch.h spank/capture/snapshot.h

noinst_LIBRARIES += spank/capture/libwatch.a
spank_capture_libwatch_a_SOURCES = \
	spank/capture/cgroup.c spank/capture/cgroup.h \
	spank/capture/channel.c spank/capture/channel.h \
	spank/capture/connector.c \
	spank/capture/crash.c spank/capture/crash.h \
	spank/capture/helper.c spank/capture/helper.h \
	spank/capture/log.c spank/capture/log.h \
	spank/capture/mounts.c spank/capture/mounts.h \
	spank/capture/pins.c spank/capture/pins.h \
	spank/capture/pipeline.c spank/capture/pipeline.h \
	spank/capture/quota.c spank/capture/quota.h \
	spank/capture/watch.c spank/capture/watch.h \
	spank/plugin/options.c spank/plugin/options.h
spank_capture_libwatch_a_SOURCES += spank/capture/no-bpf.c

if HAVE_SLURM
pkglibexec_PROGRAMS += crashlog-watch
crashlog_watch_SOURCES = spank/capture/watch-main.c
crashlog_watch_LDADD = spank/capture/libwatch.a lib/libtriage.a

pluginexecdir = $(libdir)/slurm
pluginexec_PROGRAMS = crashlog.so
crashlog_so_SOURCES = \
	spank/plugin/crashlog.c \
	spank/plugin/identity.c spank/plugin/identity.h \
	spank/plugin/options.c \
	spank/plugin/session.c spank/plugin/session.h \
	spank/capture/channel.c lib/error.c lib/number.c lib/timestamp.c
# AddressSanitizer cannot be loaded into a program that was built without it, as Slurm's are.
PLUGIN_SANITIZERS = $(SANITIZER_FLAGS:-fsanitize=address,undefined=-fsanitize=undefined)
crashlog_so_CPPFLAGS = $(AM_CPPFLAGS) $(SLURM_CPPFLAGS)
crashlog_so_CFLAGS = -std=gnu11 -fPIC -fvisibility=hidden $(STRICT_CFLAGS) $(PLUGIN_SANITIZERS)
crashlog_so_LDFLAGS = -shared -Wl,--as-needed
crashlog_so_LDADD = -ldl
endif
