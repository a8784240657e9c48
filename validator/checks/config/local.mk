validator_libstatecheck_a_SOURCES += \
	validator/checks/config/config.c validator/checks/config/config.h \
	validator/checks/config/down_nodes.c \
	validator/checks/config/job_limit.c \
	validator/checks/config/jobs.c \
	validator/checks/config/nodes.c
