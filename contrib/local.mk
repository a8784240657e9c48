EXTRA_DIST += contrib/install-deps

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA =

dist_pkgdata_DATA += contrib/prometheus/slurm-statecheck.rules.yml
