validator_libstatecheck_a_SOURCES += \
	validator/checks/catalog.c validator/checks/catalog.h \
	validator/checks/catalog/all.def \
	validator/checks/catalog/config.def \
	validator/checks/catalog/surroundings.def \
	validator/checks/catalog/job_records.def \
	validator/checks/catalog/job_relations.def \
	validator/checks/catalog/job_state.def \
	validator/checks/check.c validator/checks/check.h \
	validator/checks/config.c validator/checks/config.h \
	validator/checks/config_down.c \
	validator/checks/config_jobs.c \
	validator/checks/config_limit.c \
	validator/checks/config_nodes.c \
	validator/checks/surroundings.c validator/checks/surroundings.h \
	validator/checks/surroundings_access.c \
	validator/checks/surroundings_disk.c \
	validator/checks/catalog/files.def \
	validator/checks/files.c validator/checks/files.h \
	validator/checks/files_records.c \
	validator/checks/files_references.c \
	validator/checks/files_release.c \
	validator/checks/files_use.c \
	validator/checks/finding.c validator/checks/finding.h \
	validator/checks/history.c validator/checks/history.h validator/checks/catalog/history.def \
	validator/checks/job_allocation.c \
	validator/checks/job_circumstances.h \
	validator/checks/job_fields.c \
	validator/checks/job_files.c \
	validator/checks/job_gres.c \
	validator/checks/job_index.c validator/checks/job_index.h \
	validator/checks/job_orphans.c validator/checks/job_orphans.h \
	validator/checks/job_relations.c \
	validator/checks/job_state.c validator/checks/job_state.h \
	validator/checks/job_steps.c \
	validator/checks/job_upgrade.c \
	validator/checks/repair_marks.c validator/checks/repair_marks.h \
	validator/checks/circumstances.h validator/checks/job_checks.h \
	validator/checks/job_pass.c validator/checks/job_pass.h validator/checks/subject_history.c \
	validator/checks/run.c validator/checks/run.h \
	validator/checks/subject.c validator/checks/subject.h
