validator_libstatecheck_a_SOURCES += \
	validator/format/accounting_layout.c \
	validator/format/allocation_layout.c \
	validator/format/binding.h \
	validator/format/controller_layout.c \
	validator/format/decoder.c validator/format/decoder.h \
	validator/format/editor.c validator/format/editor.h \
	validator/format/federation_layout.c \
	validator/format/file_layouts.h \
	validator/format/inventory.c validator/format/inventory.h \
	validator/format/job.c validator/format/job.h \
	validator/format/job_constants.h \
	validator/format/job_details_layout.c \
	validator/format/job_directories.c validator/format/job_directories.h \
	validator/format/job_layout.c validator/format/job_layouts.h \
	validator/format/job_names.c validator/format/job_names.h \
	validator/format/job_reader.c validator/format/job_reader.h \
	validator/format/job_selection.c validator/format/job_selection.h \
	validator/format/last_save.c validator/format/last_save.h \
	validator/format/state_directory.c validator/format/state_directory.h \
	validator/format/layout.c validator/format/layout.h \
	validator/format/node_layout.c \
	validator/format/plugin_layout.c \
	validator/format/program.c validator/format/program.h \
	validator/format/record_reader.c validator/format/record_reader.h \
	validator/format/release.c validator/format/release.h \
	validator/format/rewrite.c validator/format/rewrite.h \
	validator/format/salvage.c validator/format/salvage.h \
	validator/format/state_file.c validator/format/state_file.h \
	validator/format/state_kind.c validator/format/state_kind.h \
	validator/format/step_layout.c \
	validator/format/step_request_layout.c \
	validator/format/tree.c validator/format/tree.h \
	validator/format/trigger.c validator/format/trigger.h \
	validator/format/window.c validator/format/window.h \
	validator/format/wire.c validator/format/wire.h
