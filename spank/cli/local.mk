noinst_LIBRARIES += spank/cli/libcli.a
spank_cli_libcli_a_SOURCES = \
	spank/plugin/options.c \
	spank/cli/absence.c spank/cli/absence.h \
	spank/cli/checkup.c spank/cli/checkup.h \
	spank/cli/columns.c spank/cli/columns.h \
	spank/cli/commands.h \
	spank/cli/debug.c \
	spank/cli/doctor.c \
	spank/cli/entry.c spank/cli/entry.h \
	spank/cli/filter.c spank/cli/filter.h \
	spank/cli/flush.c \
	spank/cli/helpers.c spank/cli/helpers.h \
	spank/cli/info.c \
	spank/cli/init-store.c \
	spank/cli/keymap.c spank/cli/keymap.h \
	spank/cli/list.c \
	spank/cli/metrics.c spank/cli/metrics.h \
	spank/cli/options.c spank/cli/options.h \
	spank/cli/plugstack.c spank/cli/plugstack.h \
	spank/cli/present.c spank/cli/present.h \
	spank/cli/prune.c \
	spank/cli/release.c spank/cli/release.h \
	spank/cli/runs.c spank/cli/runs.h \
	spank/cli/slurmd.c spank/cli/slurmd.h \
	spank/cli/source.c spank/cli/source.h \
	spank/cli/summary.c \
	spank/cli/tally.c spank/cli/tally.h \
	spank/cli/timespec.c spank/cli/timespec.h \
	spank/cli/tree.c spank/cli/tree.h

CRASHLOG_CLI_LIBS = spank/cli/libcli.a $(DEBUG_LIBS) $(RECORD_LIBS) -lm

bin_PROGRAMS += slurm-crashlog
slurm_crashlog_SOURCES = spank/cli/main.c
slurm_crashlog_LDADD = $(CRASHLOG_CLI_LIBS)
