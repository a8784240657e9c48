validator_libstatecheck_a_SOURCES += \
	validator/checks/accounting/accounting.c validator/checks/accounting/accounting.h \
	validator/checks/accounting/cluster_id.c \
	validator/checks/accounting/jobs.c \
	validator/checks/accounting/partitions.c \
	validator/checks/accounting/reservations.c
