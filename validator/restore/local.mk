validator_libstatecheck_a_SOURCES += \
	validator/restore/jobs.c validator/restore/jobs.h \
	validator/restore/restore.c validator/restore/restore.h \
	validator/restore/write.c validator/restore/write.h
