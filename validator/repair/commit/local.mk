validator_libstatecheck_a_SOURCES += \
	validator/repair/commit/backup.c validator/repair/commit/backup.h \
	validator/repair/commit/guard.c validator/repair/commit/guard.h \
	validator/repair/commit/in_place.c validator/repair/commit/in_place.h \
	validator/repair/commit/lost_found.c validator/repair/commit/lost_found.h \
	validator/repair/commit/output.c validator/repair/commit/output.h
