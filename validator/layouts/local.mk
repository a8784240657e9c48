validator_libstatecheck_a_SOURCES += \
	validator/layouts/accounting.c validator/layouts/accounting.h \
	validator/layouts/allocation.c \
	validator/layouts/conf_names.c validator/layouts/conf_names.def validator/layouts/conf_names.h \
	validator/layouts/controller.c \
	validator/layouts/federation.c \
	validator/layouts/facts.h \
	validator/layouts/fields.c validator/layouts/fields.def validator/layouts/fields.h \
	validator/layouts/job_flags.c validator/layouts/job_flags.h \
	validator/layouts/plugin_releases.c validator/layouts/plugin_releases.h \
	validator/layouts/file_layouts.h \
	validator/layouts/job.c \
	validator/layouts/job_constants.h \
	validator/layouts/job_details.c \
	validator/layouts/job_layouts.h \
	validator/layouts/memory_constants.h \
	validator/layouts/node.c \
	validator/layouts/plugin.c \
	validator/layouts/release.c validator/layouts/release.h \
	validator/layouts/state_kind.c validator/layouts/state_kind.h \
	validator/layouts/step.c \
	validator/layouts/step_request.c
