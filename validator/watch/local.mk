validator_libstatecheck_a_SOURCES += \
	validator/watch/gate.c validator/watch/gate.h \
	validator/watch/health.c validator/watch/health.h \
	validator/watch/memory.c validator/watch/memory.h \
	validator/watch/snapshots.c validator/watch/snapshots.h validator/watch/snapshots_take.c validator/watch/snapshots_take.h \
	validator/watch/supervisor.c validator/watch/supervisor.h
