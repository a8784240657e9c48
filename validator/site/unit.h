// SPDX-License-Identifier: GPL-2.0-or-later
// What slurmctld.service, its drop-ins and its environment files say, read from the files: the
// answer is needed while systemd is waiting for us, and where there is no systemd.
#pragma once

#include <stdbool.h>

#include "lib/vector.h"

typedef VECTOR(char *) unit_words;

// Each pointer is null where the files say nothing.
struct unit {
    unit_words command;     // ExecStart, expanded; with no unit, "slurmctld $SLURMCTLD_OPTIONS"
    bool customized;        // the site, not a package, wrote ExecStart
    char *user;             // User=
    unit_words environment; // NAME=VALUE; the last of a name wins
    bool has_site_file;     // the site wrote some part of the unit
    char *slurm_conf;       // SLURM_CONF in the service's environment
    char *required_conf;    // the slurm.conf of ConditionPathExists, which is the compiled-in one
};

// Reads the files under `root`, which is "" for this machine's. Unreadable ones are passed over.
void unit_read(struct unit *unit, const char *root);

void unit_free(struct unit *unit);
void unit_words_free(unit_words *words);
