validator_libstatecheck_a_SOURCES += \
	validator/postmortem/bundle.c validator/postmortem/bundle.h \
	validator/postmortem/conclude.c validator/postmortem/conclude.h \
	validator/postmortem/core_find.c validator/postmortem/core_find.h \
	validator/postmortem/core_read.c validator/postmortem/core_read.h \
	validator/postmortem/last_run.c validator/postmortem/last_run.h \
	validator/postmortem/postmortem.c validator/postmortem/postmortem.h
