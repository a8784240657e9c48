validator_libstatecheck_a_SOURCES += \
	validator/checks/check.c validator/checks/check.h \
	validator/checks/crash.c validator/checks/crash.h \
	validator/checks/finding.c validator/checks/finding.h \
	validator/checks/job_pass.c validator/checks/job_pass.h \
	validator/checks/rehearsal.c validator/checks/rehearsal.h \
	validator/checks/subject.c validator/checks/subject.h \
	validator/checks/subject_history.c
