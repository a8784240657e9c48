validator_libstatecheck_a_SOURCES += \
	validator/state/inventory.c validator/state/inventory.h \
	validator/state/job.c validator/state/job.h \
	validator/state/job_directories.c validator/state/job_directories.h \
	validator/state/job_index.c validator/state/job_index.h \
	validator/state/job_limits.c validator/state/job_limits.h \
	validator/state/job_names.c validator/state/job_names.h \
	validator/state/job_reader.c validator/state/job_reader.h \
	validator/state/job_selection.c validator/state/job_selection.h \
	validator/state/last_save.c validator/state/last_save.h \
	validator/state/qos.c validator/state/qos.h \
	validator/state/record_reader.c validator/state/record_reader.h \
	validator/state/salvage.c validator/state/salvage.h \
	validator/state/snapshots.c validator/state/snapshots.h \
	validator/state/state_directory.c validator/state/state_directory.h \
	validator/state/state_file.c validator/state/state_file.h \
	validator/state/trigger.c validator/state/trigger.h \
	validator/state/window.c validator/state/window.h
