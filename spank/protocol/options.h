// SPDX-License-Identifier: GPL-2.0-or-later
// The plugstack.conf options that govern capture. Never exits, so it is safe inside slurmstepd.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "lib/error.h"
#include "spank/protocol/event.h"

// What a user, or the whole node, may use up in an hour. Helpers are counted at any one time.
struct allowance {
    uint64_t records, bytes, syslog_lines, helpers;
};

struct capture_options {
    uint32_t layer;            // enum event_layer: the best one to try
    uint32_t report;           // enum event_report, unless the user chooses
    uint32_t failures, stacks; // whether to record these kinds: 1 or 0
    const char *off_file;
    const char *run_dir;
    const char *helper_dir; // null: found from the plugin's own place
    uint64_t wait_seconds;
    uint64_t timeout_seconds;
    struct allowance step, user, node;
};

extern const struct capture_options capture_options_default;

// Applies one "name=value" word, which must outlive *options. Returns 1 if it did, 0 if the word
// is not a capture option, and -1, changing nothing, if its value is bad.
int capture_options_apply(struct capture_options *options, const char *word, struct error *error);

// The defaults with each word applied in turn. Bad words change nothing.
struct capture_options capture_options_parse(int count, char *const *words);

bool capture_is_switched_off(const struct capture_options *options);

// The longest that a step waits at its end. Copying cores, or answering a request for stacks,
// may take a helper's whole time.
uint64_t capture_wait_seconds(const struct capture_options *options, const struct event_step *step);

// Reads "off", "brief" or "full" as an enum event_report.
bool capture_parse_report(const char *text, uint32_t *report);

// "exit", "connector" or "bpf".
const char *capture_layer_name(uint32_t layer);
