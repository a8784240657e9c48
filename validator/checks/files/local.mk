validator_libstatecheck_a_SOURCES += \
	validator/checks/files/files.c validator/checks/files/files.h \
	validator/checks/files/history.c validator/checks/files/history.h \
	validator/checks/files/records.c \
	validator/checks/files/references.c \
	validator/checks/files/releases.c \
	validator/checks/files/repair_marks.c validator/checks/files/repair_marks.h \
	validator/checks/files/use.c
