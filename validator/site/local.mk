validator_libstatecheck_a_SOURCES += \
	validator/site/account.c validator/site/account.h \
	validator/site/binary.c validator/site/binary.h \
	validator/site/capacity.c validator/site/capacity.h \
	validator/site/cluster.c validator/site/cluster.h \
	validator/site/conf.c validator/site/conf.h \
	validator/site/conf_build.c validator/site/conf_build.h \
	validator/site/conf_file.c validator/site/conf_file.h \
	validator/site/constraint.c validator/site/constraint.h \
	validator/site/controller.c validator/site/controller.h \
	validator/site/controller_port.c validator/site/controller_port.h \
	validator/site/hardware.c validator/site/hardware.h \
	validator/site/licenses.c validator/site/licenses.h \
	validator/site/munge.c validator/site/munge.h \
	validator/site/node_index.c validator/site/node_index.h \
	validator/site/plugin_dir.c validator/site/plugin_dir.h \
	validator/site/slurmdbd.c validator/site/slurmdbd.h validator/site/slurmdbd_answers.c \
	validator/site/startup.c validator/site/startup.h \
	validator/site/unit.c validator/site/unit.h
