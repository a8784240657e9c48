validator_libstatecheck_a_SOURCES += \
	validator/checks/jobs/allocation.c \
	validator/checks/jobs/circumstances.h \
	validator/checks/jobs/directories.c \
	validator/checks/jobs/fields.c \
	validator/checks/jobs/gres.c \
	validator/checks/jobs/jobs.h \
	validator/checks/jobs/orphans.c validator/checks/jobs/orphans.h \
	validator/checks/jobs/relations.c \
	validator/checks/jobs/steps.c \
	validator/checks/jobs/upgrade.c
