// SPDX-License-Identifier: GPL-2.0-or-later
// Builds a struct conf from the lines of slurm.conf. Private to the conf module.
#pragma once

#include "validator/site/conf.h"

// Fills in the rest of `conf` from conf->file, and marks the lines whose values cannot be read.
void conf_build(struct conf *conf);

// Orders nodes, partitions or NodeSets, each of which starts with its name.
int conf_compare_names(const void *a, const void *b);
