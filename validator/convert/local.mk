validator_libstatecheck_a_SOURCES += \
	validator/convert/convert.c validator/convert/convert.h \
	validator/convert/converter.c validator/convert/converter.h \
	validator/convert/files.c validator/convert/files.h \
	validator/convert/jobs.c validator/convert/jobs.h \
	validator/convert/rules.c validator/convert/rules.h \
	validator/convert/steps.c validator/convert/steps.h \
	validator/convert/surroundings.c validator/convert/surroundings.h
