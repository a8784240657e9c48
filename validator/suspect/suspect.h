// SPDX-License-Identifier: GPL-2.0-or-later
// The job and the step that a crashed thread of slurmctld was working on. The innermost functions
// hold pointers to them, but perhaps also to jobs that they had dealt with before.
#pragma once

#include "lib/debug/stack_trace.h"
#include "validator/state/job_names.h"
#include "validator/state/job_reader.h"
#include "validator/suspect/heap.h"

enum suspect_result {
    SUSPECT_NONE,      // the thread held no job
    SUSPECT_UNCLEAR,   // it held one only far from the crash, or several alike
    SUSPECT_UNMATCHED, // it held one, which cannot be told from this job_state
    SUSPECT_NOT_SAVED, // it held job_id, which job_state lacks
    SUSPECT_LIKELY,    // job_id stands out
    SUSPECT_SURE,      // the crashing function and its callers held job_id, and hardly another
};

// It holds no pointer.
struct suspect {
    enum suspect_result result;
    uint32_t job_id;
    struct step_name step; // "" if it is not known
};

static inline bool suspect_is_named(const struct suspect *suspect)
{
    return suspect->result >= SUSPECT_LIKELY;
}

// `reader` is at the first job, or is null if there is no job_state to read. If a job is named, the
// reader is left on it.
struct suspect suspect_find(const struct heap *heap, const struct stack_trace *trace,
                            struct job_reader *reader);
