// SPDX-License-Identifier: GPL-2.0-or-later
// A tally for monitoring systems.
#pragma once

#include "spank/cli/tally.h"

int metrics_write_prometheus(const struct tally *tally, const struct options *options,
                             struct error *error);

// Prints the Monitoring Plugins report, and returns its exit status.
int metrics_print_status(const struct tally *tally, const struct options *options);
