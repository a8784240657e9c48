// SPDX-License-Identifier: GPL-2.0-or-later
// Lines for a job's own output.
#pragma once

#include "lib/strbuf.h"
#include "spank/protocol/event.h"
#include "spank/record/record.h"

#define LINES_PREFIX EVENT_REPORT_PREFIX

enum {
    LINES_DEEPEST_INDENT = 4,
    LINES_WIDTH = 160 - (sizeof LINES_PREFIX - 1),
    // No node knows whether the others have the same to say, so each goes by its place in the step.
    LINES_DETAILED_NODES = 4,
    LINES_SPEAKING_NODES = 32,
};

// Appends the text, escaped, and broken into whole lines that have the prefix.
void lines_say(struct strbuf *out, const char *format, ...) PRINTF_LIKE(2);

// Cuts the text between two characters, and marks the cut.
void lines_shorten(struct strbuf *text, size_t longest);

// As describe_frame(), but a long name is cut.
void lines_add_frame(struct strbuf *out, const struct record_frame *frame);

// Appends the command that shows the record's job. `store` is the plugin's dir=, or null.
void lines_add_command(struct strbuf *line, const struct record *record, const char *store);
