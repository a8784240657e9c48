dist_doc_DATA += docs/developing.md
dist_doc_DATA += docs/findings.md

.PHONY: findings-page
findings-page: slurm-statecheck
	./slurm-statecheck explain --markdown >$(top_srcdir)/docs/findings.md
dist_doc_DATA += docs/adding-a-release.md docs/statecheck.md

MAN_PAGES = docs/man/slurm-crashlog.1 docs/man/crashlog.8 docs/man/slurm-statecheck.8
$(MAN_PAGES): %: %.in Makefile
	$(SUBSTITUTE)
man_MANS += $(MAN_PAGES)
CLEANFILES += $(MAN_PAGES)
EXTRA_DIST += $(MAN_PAGES:=.in)
dist_doc_DATA += docs/crash-record-format.md docs/crash-record.schema.json docs/crash-store.md
dist_doc_DATA += docs/configuration.md
dist_doc_DATA += docs/installing.md docs/runbook.md docs/upgrading-slurm.md
dist_doc_DATA += docs/state-files.md
dist_doc_DATA += docs/crash-reports.md
dist_doc_DATA += docs/repair.md
dist_doc_DATA += docs/plugin.md
