// SPDX-License-Identifier: GPL-2.0-or-later
// The periodic health check. It says nothing while all is well. It speaks when the findings change,
// daily while a critical or unknown verdict lasts, and once on recovery.
#pragma once

#include "validator/checks/subject.h"

struct health_options {
    struct subject_request request; // its memory_path is not null
    const char *prometheus_path;    // or null
    unsigned snapshots;             // how many to keep; with 0, none is taken or removed
    unsigned timeout;               // in seconds
    bool rehearses;                 // see rehearsing.h
    bool to_syslog;                 // the first line of what is said goes there too
};

// One run. While another is under way it does nothing, and the verdict is unknown.
enum verdict health_run(const struct health_options *options);
