noinst_LIBRARIES += spank/watcher/libwatcher.a
spank_watcher_libwatcher_a_SOURCES = \
	spank/watcher/admission.c spank/watcher/admission.h \
	spank/watcher/cgroup.c spank/watcher/cgroup.h \
	spank/watcher/crash.c spank/watcher/crash.h \
	spank/watcher/crash-files.c spank/watcher/crash-files.h \
	spank/watcher/environment.h \
	spank/watcher/fingerprint.c spank/watcher/fingerprint.h \
	spank/watcher/helper.c spank/watcher/helper.h \
	spank/watcher/layer.h \
	spank/watcher/log.c spank/watcher/log.h \
	spank/watcher/memory-use.c spank/watcher/memory-use.h \
	spank/watcher/mounts.c spank/watcher/mounts.h \
	spank/watcher/node.c spank/watcher/node.h \
	spank/watcher/pid-list.h \
	spank/watcher/pipeline.c spank/watcher/pipeline.h \
	spank/watcher/quota.c spank/watcher/quota.h \
	spank/watcher/stages.c spank/watcher/stages.h \
	spank/watcher/step-state.c spank/watcher/step-state.h \
	spank/watcher/verdict.c spank/watcher/verdict.h \
	spank/watcher/live/activity.c spank/watcher/live/activity.h \
	spank/watcher/live/procfs.c spank/watcher/live/procfs.h \
	spank/watcher/live/sample.c spank/watcher/live/sample.h \
	spank/watcher/live/sampler.c spank/watcher/live/sampler.h \
	spank/watcher/live/survey.c spank/watcher/live/survey.h \
	spank/watcher/live/thread.c spank/watcher/live/thread.h \
	spank/watcher/notes/failure.c spank/watcher/notes/failure.h \
	spank/watcher/notes/hung-handler.c spank/watcher/notes/hung-handler.h \
	spank/watcher/notes/queue.c spank/watcher/notes/queue.h \
	spank/watcher/notes/stacks.c spank/watcher/notes/stacks.h

WATCHER_LIBS = spank/watcher/libwatcher.a spank/protocol/libprotocol.a lib/debug/libdebug.a \
	lib/libtriage.a

if HAVE_SLURM
pkglibexec_PROGRAMS += crashlog-watch
crashlog_watch_SOURCES = spank/watcher/main/main.c \
	spank/watcher/main/output.c spank/watcher/main/output.h
crashlog_watch_LDADD = spank/layers/liblayers.a $(WATCHER_LIBS)
endif
