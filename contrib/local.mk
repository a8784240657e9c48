EXTRA_DIST += contrib/install-deps

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA =

dist_pkgdata_DATA += contrib/prometheus/slurm-statecheck.rules.yml
EXTRA_DIST += contrib/build contrib/install-deps contrib/lint contrib/quickstart contrib/run-tests

.PHONY: lint
lint: all
	$(top_srcdir)/contrib/lint . $(AM_CPPFLAGS:-I$(top_srcdir)=-I$(abs_top_srcdir)) $(SLURM_CPPFLAGS) \
		$(FUSE_CFLAGS:-I%=-isystem %) $(LINT_CPPFLAGS)

dist_completion_DATA += contrib/completion/slurm-statecheck
EXTRA_DIST += contrib/slurm-names
EXTRA_DIST += contrib/build-packages contrib/debian contrib/rpm/slurm-triage.spec
dist_completion_DATA += contrib/completion/slurm-crashlog
dist_pkgdata_DATA += contrib/prometheus/slurm-crashlog.rules.yml

NHC_CHECK = contrib/nhc/slurm-crashlog.nhc
pkgdata_DATA += $(NHC_CHECK)
CLEANFILES += $(NHC_CHECK)
EXTRA_DIST += $(NHC_CHECK:=.in)
contrib/nhc/%: contrib/nhc/%.in Makefile
	$(SUBSTITUTE)

# The packages appear in packages/. PACKAGE_OPTIONS go to dpkg-buildpackage or rpmbuild.
.PHONY: deb rpm
deb rpm: dist
	$(top_srcdir)/contrib/build-packages $@ $(distdir).tar.gz '$(CONFIGURED_SLURM)' packages $(PACKAGE_OPTIONS)
