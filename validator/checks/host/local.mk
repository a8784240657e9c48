validator_libstatecheck_a_SOURCES += \
	validator/checks/host/access.c \
	validator/checks/host/disk.c \
	validator/checks/host/identity.c \
	validator/checks/host/surroundings.c validator/checks/host/surroundings.h
