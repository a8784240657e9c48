// SPDX-License-Identifier: GPL-2.0-or-later
// The start that will really happen on this machine: which slurmctld, with which options and which
// slurm.conf.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "lib/cleanup.h"
#include "lib/error.h"
#include "validator/site/unit.h"

// What slurmctld takes from the saved state. Of -c, -r and -R, the last one given counts.
enum startup_recovery {
    RECOVER_JOBS,       // the default, and -r
    RECOVER_NOTHING,    // -c
    RECOVER_EVERYTHING, // -R: partitions and nodes' hardware too
};

struct startup_options {
    const char *conf_path; // -f, or null
    bool ignore_errors;    // -i
    bool under_systemd;    // --systemd
    enum startup_recovery recovery;
};

// All zeroes is a start with no options, on a machine with no Slurm.
struct startup {
    char *binary;            // null if no slurmctld was found
    char *version;           // such as "24.05.8", for target_parse(); null if unknown
    struct error why_absent; // what kept a slurmctld that is there from being identified, or ""
    char *conf_path;         // null if no slurm.conf was named or found
    struct startup_options options;
    bool is_binary_given; // by startup_use_binary(), so it may not be installed

    // As the unit has them.
    bool uses_unit;       // systemd is running, or the site has edited the unit
    char *user;           // null if it names none
    unit_words arguments; // after slurmctld's name
    unit_words environment;
};

#define AUTO_STARTUP AUTO(startup_free)

// Looks at the unit, the environment and PATH. Never fails. `root` is put before the usual places
// of the unit and of slurm.conf, and is "" outside tests.
//
// slurm.conf is the unit's -f, else the caller's SLURM_CONF, else the unit's, else the first that
// exists of the usual places.
void startup_discover(struct startup *startup, const char *root);

// Takes this slurmctld in place of the one that was found. A wrapper's version may stay unknown.
int startup_use_binary(struct startup *startup, const char *path, struct error *error);

void startup_free(struct startup *startup);

// Reads the words after slurmctld's name. The result points into them.
struct startup_options startup_parse_options(char *const *words, size_t count);
