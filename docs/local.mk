dist_doc_DATA += docs/developing.md
dist_doc_DATA += docs/findings.md

.PHONY: findings-page
findings-page: slurm-statecheck
	./slurm-statecheck explain --markdown >$(top_srcdir)/docs/findings.md
dist_doc_DATA += docs/adding-a-release.md docs/statecheck.md
