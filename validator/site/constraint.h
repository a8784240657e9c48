// SPDX-License-Identifier: GPL-2.0-or-later
// A job's --constraint, such as "intel&(a100|h100)" or "[rack1*2&rack2*4]", against features.
// Where releases read one differently, the answer is that of the most generous.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Whether the comma-separated `features`, which may be null, have this one.
bool constraint_has_feature(const char *features, const char *name, size_t length);

// Whether it speaks of several nodes together, so that no one node need meet all of it.
bool constraint_spans_nodes(const char *constraint);

// Counts are not heeded. A constraint that is null, or cannot be read, is met.
bool constraint_is_met(const char *constraint, const char *features);
