validator_libstatecheck_a_SOURCES += \
	validator/checks/run/job_state.c validator/checks/run/job_state.h \
	validator/checks/run/new_releases.c validator/checks/run/new_releases.h \
	validator/checks/run/route.c validator/checks/run/route.h \
	validator/checks/run/run.c validator/checks/run/run.h
