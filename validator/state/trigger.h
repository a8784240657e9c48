// SPDX-License-Identifier: GPL-2.0-or-later
// A record of trigger_state, as far as the checks read it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "validator/codec/binding.h"

enum {
    TRIGGER_ON_JOB = 1,
    TRIGGER_ON_NODE = 2,
    TRIGGER_COMPLETED = 2,
};

struct trigger {
    uint32_t id;
    uint16_t resource_type;
    uint8_t progress;
    const char *resource; // or null
};

extern const struct view trigger_view;

// Whether it watches certain nodes, and not all of them or something else.
bool trigger_names_nodes(const struct trigger *trigger);

// The SLUID by which, from 26.05, a trigger may name its job. 0 if it does not.
uint64_t trigger_sluid(const struct trigger *trigger);
