validator_libstatecheck_a_SOURCES += \
	validator/repair/backup.c validator/repair/backup.h \
	validator/repair/contents.c validator/repair/contents.h \
	validator/repair/context.c validator/repair/context.h \
	validator/repair/fixes.c validator/repair/fixes.h \
	validator/repair/copy.c validator/repair/copy.h \
	validator/repair/guard.c validator/repair/guard.h \
	validator/repair/in_place.c validator/repair/in_place.h \
	validator/repair/job_edits.c validator/repair/job_edits.h \
	validator/repair/lost_found.c validator/repair/lost_found.h \
	validator/repair/mend.c validator/repair/mend.h \
	validator/repair/mend_allocation.c validator/repair/mend_gres.c \
	validator/repair/output.c validator/repair/output.h \
	validator/repair/plan.c validator/repair/plan.h \
	validator/repair/progress.c validator/repair/progress.h \
	validator/repair/rebuild.c \
	validator/repair/repair.c validator/repair/repair.h \
	validator/repair/sources.c validator/repair/sources.h \
	validator/repair/stage.c validator/repair/stage.h \
	validator/repair/story.c validator/repair/story.h \
	validator/repair/story_json.c \
	validator/repair/story_text.c \
	validator/repair/survey.c validator/repair/survey.h \
	validator/repair/treat_files.c \
	validator/repair/treat_jobs.c
