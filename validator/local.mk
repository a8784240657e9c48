# All but the command line is a library, so that unit tests can link it.
noinst_LIBRARIES += validator/libstatecheck.a
validator_libstatecheck_a_SOURCES =
STATECHECK_LIBS = validator/libstatecheck.a $(TRIAGE_LIBS) -pthread

include validator/format/local.mk
include validator/site/local.mk
