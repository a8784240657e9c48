# All but the command line is a library, so that unit tests can link it.
noinst_LIBRARIES += validator/libstatecheck.a
validator_libstatecheck_a_SOURCES =
STATECHECK_LIBS = validator/libstatecheck.a $(MUNGE_LIBS) $(DEBUG_LIBS) $(TRIAGE_LIBS)

include validator/codec/local.mk
include validator/layouts/local.mk
include validator/state/local.mk
include validator/site/local.mk
include validator/suspect/local.mk
include validator/findings/local.mk
include validator/checks/local.mk
include validator/checks/accounting/local.mk
include validator/checks/config/local.mk
include validator/checks/files/local.mk
include validator/checks/host/local.mk
include validator/checks/jobs/local.mk
include validator/checks/run/local.mk
include validator/report/local.mk
include validator/repair/plan/local.mk
include validator/repair/fixes/local.mk
include validator/repair/commit/local.mk
include validator/repair/local.mk
include validator/convert/local.mk
include validator/restore/local.mk
include validator/rehearsal/local.mk
include validator/rehearsal/seal/local.mk
include validator/postmortem/local.mk
include validator/monitor/local.mk
include validator/cli/local.mk
