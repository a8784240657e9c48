validator_libstatecheck_a_SOURCES += \
	validator/report/fields.h validator/report/fields_json.c validator/report/fields_text.c \
	validator/report/job_diff.c validator/report/job_diff.h \
	validator/report/json.c \
	validator/report/report.h \
	validator/report/text.c
