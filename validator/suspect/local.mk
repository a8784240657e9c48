validator_libstatecheck_a_SOURCES += \
	validator/suspect/frames.c validator/suspect/frames.h \
	validator/suspect/heap.c validator/suspect/heap.h \
	validator/suspect/identify.c validator/suspect/identify.h \
	validator/suspect/suspect.c validator/suspect/suspect.h
