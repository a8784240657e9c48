// SPDX-License-Identifier: GPL-2.0-or-later
// The subcommands of slurm-crashlog. Each returns the exit status.
#pragma once

#include "spank/cli/options.h"

#define MONITORING_SERVICE "SLURM-CRASHLOG"

enum status {
    STATUS_OK,
    STATUS_NO,    // no record, no core to debug, records left waiting, or a broken recorder
    STATUS_ERROR, // bad usage, or a store that cannot be read
};

enum {
    OUTPUT_SCHEMA_VERSION = 1,
    DEFAULT_DAYS = 7, // how far back list and summary look without a job or a start time
};

int list_main(struct options *options);
int info_main(struct options *options);
int stacks_main(struct options *options);
int summary_main(struct options *options);
int debug_main(struct options *options);
int init_store_main(struct options *options);
int flush_main(struct options *options);
int prune_main(struct options *options);
int doctor_main(struct options *options);
