validator_libstatecheck_a_SOURCES += \
	validator/report/crash.c \
	validator/report/fields.h validator/report/fields_json.c validator/report/fields_text.c \
	validator/report/job_diff.c validator/report/job_diff.h \
	validator/report/job_json_text.c \
	validator/report/json.c \
	validator/report/monitoring.c validator/report/prometheus.c \
	validator/report/rehearsal.c validator/report/report.h \
	validator/report/tally.c validator/report/tally.h \
	validator/report/text.c
