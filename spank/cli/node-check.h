// SPDX-License-Identifier: GPL-2.0-or-later
// Whether this node can record crashes, one question at a time.
#pragma once

#include "spank/cli/options.h"

enum health {
    HEALTH_OK,
    HEALTH_WARNING, // crashes are recorded, with less in them, or something could not be checked
    HEALTH_FAILED,
};

struct node_check {
    const char *check;
    enum health health;
    char *message;
};

struct node_checks {
    struct node_check *items;
    size_t count;
    size_t capacity;
    uint32_t lesser_steps; // that got a lesser layer than the node has
};

// Makes the spool and the store if they are missing, as the plugin would.
struct node_checks node_checks_run(const struct options *options);
void node_checks_free(struct node_checks *checks);

// Runs a job that crashes, and looks for its record. In live/self-test.c.
struct node_check node_check_with_job(const struct options *options);

// What that job does.
_Noreturn void node_check_crash(void);
