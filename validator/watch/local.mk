validator_libstatecheck_a_SOURCES += \
	validator/watch/snapshots.c validator/watch/snapshots.h
