validator_libstatecheck_a_SOURCES += \
	validator/checks/config/config.c validator/checks/config/config.h \
	validator/checks/config/down_nodes.c \
	validator/checks/config/job_limit.c \
	validator/checks/config/jobs.c \
	validator/checks/config/lines.c validator/checks/config/lines.h \
	validator/checks/config/names.c validator/checks/config/names.h \
	validator/checks/config/gres.c \
	validator/checks/config/pending.c validator/checks/config/pending.h \
	validator/checks/config/plugins.c \
	validator/checks/config/topology.c \
	validator/checks/config/nodes.c
