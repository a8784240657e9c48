validator_libstatecheck_a_SOURCES += \
	validator/site/binary.c validator/site/binary.h \
	validator/site/conf.c validator/site/conf.h \
	validator/site/conf_build.c validator/site/conf_build.h \
	validator/site/conf_syntax.c validator/site/conf_syntax.h \
	validator/site/controller.c validator/site/controller.h \
	validator/site/startup.c validator/site/startup.h \
	validator/site/unit.c validator/site/unit.h
