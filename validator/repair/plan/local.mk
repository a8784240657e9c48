validator_libstatecheck_a_SOURCES += \
	validator/repair/plan/context.c validator/repair/plan/context.h \
	validator/repair/plan/plan.c validator/repair/plan/plan.h \
	validator/repair/plan/sources.c validator/repair/plan/sources.h \
	validator/repair/plan/workspace.c validator/repair/plan/workspace.h
