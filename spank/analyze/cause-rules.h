// SPDX-License-Identifier: GPL-2.0-or-later
// What the files that hold the rules of cause.c share.
#pragma once

#include "lib/debug/unwind.h"
#include "spank/protocol/batch.h"
#include "spank/record/record.h"

// Nothing is mapped below this, so an address there is a null pointer plus an offset.
#define CAUSE_LOWEST_PAGES (64 * 1024)

struct cause_context {
    struct record *record;
    const struct batch_crash *crash;
    const struct event *event;
    const struct thread_state *origin;
    const struct unwound *stack;
    struct object_cache *objects;
};

// Sets the cause, with the evidence as a format. Returns true, as a rule that applies does.
bool cause_conclude(const struct cause_context *context, enum crash_cause cause, const char *advice,
                    const char *evidence, ...) PRINTF_LIKE(4);

// Concludes that the heap is corrupt, which the allocator `noticed` in the way given.
bool cause_conclude_heap(const struct cause_context *context, const char *noticed);

// Whether the innermost frames are those of malloc, free or their kin.
bool cause_is_in_allocator(const struct record *record);

// The rule for SIGSEGV, SIGBUS, SIGILL, SIGTRAP and SIGFPE.
bool cause_rule_fault(const struct cause_context *context);

// The rule for a kill by the out-of-memory killer.
bool cause_rule_oom_killer(const struct cause_context *context);
