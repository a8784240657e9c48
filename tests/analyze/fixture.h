// SPDX-License-Identifier: GPL-2.0-or-later
// A made-up crash for the unit tests to vary.
#pragma once

#include "spank/analyze/analysis.h"
#include "tests/harness/unit.h"

enum {
    FIXTURE_JOB = 7,
    FIXTURE_PID = 4242
};

struct fixture {
    struct event_step step;
    struct batch_crash crash;
};

// The main thread of /opt/model, which BPF saw end just now with this signal and no limits.
struct fixture fixture_make(int signal);

// Analyses the crash on a host with this core_pattern. The caller frees the record.
struct record fixture_analyze(const struct fixture *fixture, const char *pattern);

// A list of NUL-ended strings, from a literal such as "a\0b".
#define FIXTURE_STRINGS(literal) ((struct byte_span){literal, sizeof(literal)})

#define assert_has(text, part) \
    ck_assert_msg((text) && strstr((text), (part)), "\"%s\" lacks \"%s\"", (text) ?: "", (part))
