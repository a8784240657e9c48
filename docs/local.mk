dist_doc_DATA += docs/developing.md
dist_doc_DATA += docs/findings.md

.PHONY: findings-page
findings-page: slurm-statecheck
	./slurm-statecheck explain --markdown >$(top_srcdir)/docs/findings.md
dist_doc_DATA += docs/adding-a-release.md docs/statecheck.md

CRASHLOG_PAGES = docs/man/slurm-crashlog.1 docs/man/crashlog.8
$(CRASHLOG_PAGES): %: %.in Makefile
	$(SUBSTITUTE)
man_MANS += $(CRASHLOG_PAGES)
CLEANFILES += $(CRASHLOG_PAGES)
EXTRA_DIST += $(CRASHLOG_PAGES:=.in)
dist_doc_DATA += docs/crash-record-format.md docs/crash-record.schema.json docs/crash-store.md
dist_doc_DATA += docs/configuration.md
