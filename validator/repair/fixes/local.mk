validator_libstatecheck_a_SOURCES += \
	validator/repair/fixes/file_contents.c validator/repair/fixes/file_contents.h \
	validator/repair/fixes/fixes.c validator/repair/fixes/fixes.h \
	validator/repair/fixes/job_edits.c validator/repair/fixes/job_edits.h \
	validator/repair/fixes/job_ladder.c validator/repair/fixes/job_ladder.h \
	validator/repair/fixes/job_fix.c validator/repair/fixes/job_fix.h \
	validator/repair/fixes/job_fix_allocation.c \
	validator/repair/fixes/job_fix_gres.c \
	validator/repair/fixes/rebuild.c \
	validator/repair/fixes/recovery.c validator/repair/fixes/recovery.h \
	validator/repair/fixes/treat_files.c \
	validator/repair/fixes/treat_jobs.c
