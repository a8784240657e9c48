bin_PROGRAMS += slurm-statecheck
slurm_statecheck_LDADD = $(STATECHECK_LIBS)
slurm_statecheck_SOURCES = \
	validator/cli/check.c \
	validator/cli/command.c validator/cli/command.h \
	validator/cli/watch.c \
	validator/cli/diff.c \
	validator/cli/dump.c validator/cli/dump.h validator/cli/dump_file.c validator/cli/dump_jobs.c \
	validator/cli/explain.c \
	validator/cli/convert.c validator/cli/repair.c validator/cli/restore.c validator/cli/undo.c \
	validator/cli/session.c validator/cli/session.h \
	validator/cli/postmortem.c validator/cli/rehearse.c \
	validator/cli/main.c
