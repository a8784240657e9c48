validator_libstatecheck_a_SOURCES += \
	validator/rehearsal/seal/calls.c validator/rehearsal/seal/calls.h \
	validator/rehearsal/seal/confine.c validator/rehearsal/seal/confine.h \
	validator/rehearsal/seal/mounts.c validator/rehearsal/seal/mounts.h \
	validator/rehearsal/seal/network.c validator/rehearsal/seal/network.h \
	validator/rehearsal/seal/read_only.c validator/rehearsal/seal/read_only.h \
	validator/rehearsal/seal/resolver.c validator/rehearsal/seal/resolver.h \
	validator/rehearsal/seal/seal.c validator/rehearsal/seal/seal.h \
	validator/rehearsal/seal/thread.c validator/rehearsal/seal/thread.h \
	validator/rehearsal/seal/tracer.c validator/rehearsal/seal/tracer.h
