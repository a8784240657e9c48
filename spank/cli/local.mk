noinst_LIBRARIES += spank/cli/libcli.a
spank_cli_libcli_a_SOURCES = \
	spank/cli/columns.c spank/cli/columns.h \
	spank/cli/commands.h \
	spank/cli/debug.c \
	spank/cli/doctor.c \
	spank/cli/entry.c spank/cli/entry.h \
	spank/cli/flush.c \
	spank/cli/info.c \
	spank/cli/init-store.c \
	spank/cli/list.c \
	spank/cli/metrics.c spank/cli/metrics.h \
	spank/cli/no-record.c spank/cli/no-record.h \
	spank/cli/node-check.c spank/cli/node-check.h \
	spank/cli/options.c spank/cli/options.h \
	spank/cli/output.c spank/cli/output.h \
	spank/cli/prune.c \
	spank/cli/runs.c spank/cli/runs.h \
	spank/cli/story.c spank/cli/story.h \
	spank/cli/summary.c \
	spank/cli/tally.c spank/cli/tally.h \
	spank/cli/tree.c spank/cli/tree.h \
	spank/cli/live/answer.c spank/cli/live/answer.h \
	spank/cli/live/self-test.c spank/cli/live/stacks.c \
	spank/cli/query/filter.c spank/cli/query/filter.h \
	spank/cli/query/keymap.c spank/cli/query/keymap.h \
	spank/cli/query/number-set.c spank/cli/query/number-set.h \
	spank/cli/query/source.c spank/cli/query/source.h \
	spank/cli/query/timespec.c spank/cli/query/timespec.h \
	spank/cli/site/job-end.c spank/cli/site/job-end.h \
	spank/cli/site/plugstack.c spank/cli/site/plugstack.h \
	spank/cli/site/programs.c spank/cli/site/programs.h \
	spank/cli/site/release.c spank/cli/site/release.h \
	spank/cli/site/slurmd.c spank/cli/site/slurmd.h
spank_cli_libcli_a_SOURCES += spank/cli/query/late-names.h
if HAVE_LIBDW
spank_cli_libcli_a_SOURCES += spank/cli/query/late-names.c
endif

CRASHLOG_CLI_LIBS = spank/cli/libcli.a $(DEBUG_LIBS) $(STORE_LIBS) -lm

bin_PROGRAMS += slurm-crashlog
slurm_crashlog_SOURCES = spank/cli/main.c
slurm_crashlog_LDADD = $(CRASHLOG_CLI_LIBS)
