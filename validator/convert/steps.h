// SPDX-License-Identifier: GPL-2.0-or-later
// What changes from each release to the next, beyond what the layouts say. By themselves, the
// layouts give a new field its empty value, and count the loss of any value that has no place.
#pragma once

#include "validator/codec/translate.h"
#include "validator/layouts/release.h"
#include "validator/state/inventory.h"

// Of one file.
struct passage {
    enum release from;
    enum release to;
    uint32_t select_plugin;        // the cluster's, for the releases that save it
    const struct inventory *nodes; // of the state as it was
};

// Returns whether something is lost. The value's siblings are as the file had them.
typedef bool value_rule(const struct passage *passage, struct passing_value *value);

// What it means that the target has no place for a value.
enum loss {
    LOSS_DETAIL,      // the plan counts it
    LOSS_NONE,        // slurmctld works it out again, or does not use it
    LOSS_REQUEST,     // the job would not get what it asked for, so it is held
    LOSS_PLUGIN_DATA, // only the plugin knows its format
};

struct renumbering {
    uint64_t older;
    uint64_t newer;
};

struct field_change {
    const struct field *layout;
    const char *path; // as in translation_binder
    uint64_t initial; // of a number that one of the two releases lacks
    uint64_t new_bits;
    uint64_t first_new_value;              // those from here on become 0 in the older release
    const struct renumbering *renumbering; // the first that fits applies; {0, 0} ends them
    value_rule *up;
    value_rule *down;
    enum loss loss;
    const char *what; // for the plan, if not the path
};

// The changes that came with `release`, ended by one without a layout.
const struct field_change *step_changes(enum release release);

// Those that apply once to any conversion, after the steps.
extern const struct field_change changes_of_any_step[];
