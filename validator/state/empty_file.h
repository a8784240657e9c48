// SPDX-License-Identifier: GPL-2.0-or-later
// A state file with no records.
#pragma once

#include "lib/strbuf.h"
#include "validator/layouts/state_kind.h"

// Appends what comes before the header.
void empty_file_append_preamble(struct strbuf *out, const struct state_kind *kind,
                                enum release release);

// Appends the whole file.
void empty_file_append(struct strbuf *out, const struct state_kind *kind, enum release release,
                       int64_t saved);

// From 25.05 slurmctld may refuse to start without a file that it would take empty.
static inline bool empty_file_is_better_than_none(const struct state_kind *kind)
{
    return kind->fallback || kind == &kind_assoc_usage;
}
