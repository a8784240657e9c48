validator_libstatecheck_a_SOURCES += \
	validator/findings/accounting.def \
	validator/findings/all.def \
	validator/findings/catalog.c validator/findings/catalog.h \
	validator/findings/circumstances.def validator/findings/circumstances.h \
	validator/findings/conf_files.def validator/findings/config.def \
	validator/findings/files.def \
	validator/findings/history.def \
	validator/findings/job_records.def \
	validator/findings/job_relations.def \
	validator/findings/job_state.def \
	validator/findings/rehearsal.def \
	validator/findings/surroundings.def
