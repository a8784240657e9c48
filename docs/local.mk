dist_doc_DATA += docs/accuracy.md docs/adding-a-release.md docs/configuration.md docs/converting.md \
	docs/crash-record-format.md docs/crash-record.schema.json docs/crash-reports.md \
	docs/crash-store.md docs/developing.md docs/findings.md docs/hangs-and-failures.md \
	docs/installing.md docs/plugin.md docs/postmortem.md \
	docs/rehearsal.md docs/repair.md docs/restoring.md docs/runbook.md docs/slurmdbd.md \
	docs/state-files.md docs/statecheck.md docs/upgrading-slurm.md

.PHONY: findings-page
findings-page: slurm-statecheck
	./slurm-statecheck explain --markdown >$(top_srcdir)/docs/findings.md

MAN_PAGES = docs/man/slurm-crashlog.1 docs/man/crashlog.8 docs/man/slurm-statecheck.8
$(MAN_PAGES): %: %.in Makefile
	$(SUBSTITUTE)
man_MANS += $(MAN_PAGES)
CLEANFILES += $(MAN_PAGES)
EXTRA_DIST += $(MAN_PAGES:=.in)
