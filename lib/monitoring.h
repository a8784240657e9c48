// SPDX-License-Identifier: GPL-2.0-or-later
// Output for Nagios, Icinga and their kin, as the Monitoring Plugins guidelines have it.
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "lib/strbuf.h"

// These are the exit statuses too.
enum monitoring_status {
    MONITORING_OK,
    MONITORING_WARNING,
    MONITORING_CRITICAL,
    MONITORING_UNKNOWN,
};

enum {
    MONITORING_NO_THRESHOLD = -1
};

struct monitoring_value {
    const char *label; // ours, not a user's
    int64_t value;     // never below 0
    const char *unit;  // "", "s" or "B"
    int64_t warning;   // above which there is an alert, or MONITORING_NO_THRESHOLD
    int64_t critical;
};

// Adds a value to the performance data, and returns the status that its thresholds give it.
enum monitoring_status monitoring_add(struct strbuf *perfdata, struct monitoring_value value);

// The same for a value without thresholds.
void monitoring_add_plain(struct strbuf *perfdata, const char *label, int64_t value,
                          const char *unit);

// Writes "SERVICE STATUS: summary | perfdata", and returns `status`. `summary` may hold users'
// text, and `perfdata` may be null.
enum monitoring_status monitoring_report(FILE *out, const char *service,
                                         enum monitoring_status status, const char *summary,
                                         const struct strbuf *perfdata);

// Writes one more line of explanation, after the report.
void monitoring_detail(FILE *out, const char *text);
