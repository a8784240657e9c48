validator_libstatecheck_a_SOURCES += \
	validator/rehearsal/accounting_cache.c validator/rehearsal/accounting_cache.h \
	validator/rehearsal/budget.c validator/rehearsal/budget.h \
	validator/rehearsal/changes.c validator/rehearsal/changes.h validator/rehearsal/job_changes.c \
	validator/rehearsal/culprits.c validator/rehearsal/culprits.h \
	validator/rehearsal/examine.c validator/rehearsal/examine.h \
	validator/rehearsal/launch.c validator/rehearsal/launch.h \
	validator/rehearsal/log.c validator/rehearsal/log.h \
	validator/rehearsal/options.h \
	validator/rehearsal/ports.c validator/rehearsal/ports.h \
	validator/rehearsal/provisions.c validator/rehearsal/provisions.h \
	validator/rehearsal/rehearse.c validator/rehearsal/rehearse.h \
	validator/rehearsal/release_files.c validator/rehearsal/release_files.h \
	validator/rehearsal/state_copy.c validator/rehearsal/state_copy.h \
	validator/rehearsal/state_edits.c validator/rehearsal/state_edits.h \
	validator/rehearsal/trials.c validator/rehearsal/trials.h \
	validator/rehearsal/trial.c validator/rehearsal/trial.h
