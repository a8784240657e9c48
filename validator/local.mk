# All but the command line is a library, so that unit tests can link it.
noinst_LIBRARIES += validator/libstatecheck.a
validator_libstatecheck_a_SOURCES =
STATECHECK_LIBS = validator/libstatecheck.a $(MUNGE_LIBS) $(TRIAGE_LIBS)

include validator/format/local.mk
include validator/site/local.mk
include validator/checks/local.mk
include validator/repair/local.mk
include validator/report/local.mk
include validator/watch/local.mk
include validator/cli/local.mk
