// SPDX-License-Identifier: GPL-2.0-or-later
// Whether slurmctld may start. In doubt it may: the gate must never cause an outage of its own.
#pragma once

#include <stdio.h>

#include "validator/checks/check.h"

// These are the exit statuses too.
enum gate_decision {
    GATE_GO = 0,
    GATE_STOP = 2,
};

enum gate_mode {
    GATE_OFF,
    GATE_NORMAL, // stops a start that would crash, be refused, or drop job records for good
    GATE_STRICT, // and one that would kill or requeue jobs
};

// Decides, and says why. A stop comes with the commands to run next.
enum gate_decision gate_decide(FILE *out, const struct check *check, enum gate_mode mode);

// Says that the start goes on, and why.
enum gate_decision gate_let_go(FILE *out, const char *reason);
