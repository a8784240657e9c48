// SPDX-License-Identifier: GPL-2.0-or-later
// Gauges in Prometheus' text format, for node_exporter's textfile collector.
#pragma once

#include <stdint.h>

#include "lib/error.h"
#include "lib/strbuf.h"

// Start one as {.prefix = "slurm_statecheck"}. Names are given without the prefix.
struct prometheus {
    const char *prefix;
    const char *name; // of the gauge that samples go to
    struct strbuf text;
};

#define AUTO_PROMETHEUS AUTO(prometheus_free)

// Starts a gauge. `name` must last until the next one.
void prometheus_gauge(struct prometheus *metrics, const char *name, const char *help);

// Adds a sample to it. Labels follow as name, value, ..., NULL; a value may hold any bytes.
void prometheus_sample(struct prometheus *metrics, int64_t value, ...) __attribute__((sentinel));

// A gauge with one sample and no labels.
void prometheus_single(struct prometheus *metrics, const char *name, const char *help,
                       int64_t value);

// Adds PREFIX_last_run_timestamp_seconds, and replaces `path` in one step, readable by all.
int prometheus_write(struct prometheus *metrics, const char *path, struct error *error);

void prometheus_free(struct prometheus *metrics);
