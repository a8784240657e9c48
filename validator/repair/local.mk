validator_libstatecheck_a_SOURCES += \
	validator/repair/rehearsed.c validator/repair/rehearsed.h \
	validator/repair/repair.c validator/repair/repair.h \
	validator/repair/summary.c validator/repair/summary.h \
	validator/repair/summary_jobs.c \
	validator/repair/summary_json.c \
	validator/repair/summary_text.c
