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
