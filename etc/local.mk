# Installing turns nothing on: units are not enabled, and what acts by being in its place (cron
# files, the drop-in) goes to pkgdatadir, for the admin to copy.
systemdunitdir = $(prefix)/lib/systemd/system
systemdunit_DATA =
pkgdata_DATA =
dist_pkgdata_DATA =

etc/%: etc/%.in Makefile
	$(SUBSTITUTE)

STATECHECK_UNITS = etc/slurm-statecheck.service
STATECHECK_SAMPLES = etc/slurm-statecheck-gate.conf etc/slurm-statecheck.cron
systemdunit_DATA += $(STATECHECK_UNITS) etc/slurm-statecheck.timer
pkgdata_DATA += $(STATECHECK_SAMPLES)
CLEANFILES += $(STATECHECK_UNITS) $(STATECHECK_SAMPLES)
EXTRA_DIST += $(STATECHECK_UNITS:=.in) $(STATECHECK_SAMPLES:=.in) etc/slurm-statecheck.timer

CRASHLOG_UNITS = etc/slurm-crashlog-flush.service etc/slurm-crashlog-prune.service
CRASHLOG_TIMERS = etc/slurm-crashlog-flush.timer etc/slurm-crashlog-prune.timer
systemdunit_DATA += $(CRASHLOG_UNITS) $(CRASHLOG_TIMERS)
pkgdata_DATA += etc/crashlog-plugstack.conf
CLEANFILES += $(CRASHLOG_UNITS) etc/crashlog-plugstack.conf
EXTRA_DIST += $(CRASHLOG_UNITS:=.in) $(CRASHLOG_TIMERS) etc/crashlog-plugstack.conf.in

SITE_WRAPPERS = etc/slurm-crashlog-mail etc/slurm-statecheck-entrypoint
pkgdata_SCRIPTS = $(SITE_WRAPPERS)
CLEANFILES += $(SITE_WRAPPERS)
EXTRA_DIST += $(SITE_WRAPPERS:=.in)
