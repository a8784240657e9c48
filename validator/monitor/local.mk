validator_libstatecheck_a_SOURCES += \
	validator/monitor/gate.c validator/monitor/gate.h \
	validator/monitor/health.c validator/monitor/health.h \
	validator/monitor/memory.c validator/monitor/memory.h \
	validator/monitor/rehearsing.c validator/monitor/rehearsing.h \
	validator/monitor/snapshot_jobs.c validator/monitor/snapshot_jobs.h \
	validator/monitor/snapshots_take.c validator/monitor/snapshots_take.h \
	validator/monitor/supervisor.c validator/monitor/supervisor.h
