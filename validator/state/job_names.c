// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/state/job_names.h"

#include <inttypes.h>

#include "validator/layouts/facts.h"
#include "validator/layouts/job_flags.h"

enum {
    LONGEST_TASK_LIST = 64,
    MOST_STEPS_NAMED = 8
};

static uint64_t next_task(const struct wire_bitmap *tasks, uint64_t from)
{
    const uint64_t end = (uint64_t)tasks->digits * 4;
    while (from < end && !wire_bitmap_test(tasks, from))
        from++;
    return from < end ? from : UINT64_MAX;
}

// Appends "1-99:2" if the tasks are many and evenly spaced, which is when squeue uses that form.
static bool append_stride(struct strbuf *out, const struct wire_bitmap *tasks)
{
    const uint64_t count = wire_bitmap_count(tasks);
    if (count <= 5)
        return false;
    const uint64_t first = next_task(tasks, 0);
    const uint64_t stride = next_task(tasks, first + 1) - first;
    for (uint64_t i = 2; i < count; i++)
        if (!wire_bitmap_test(tasks, first + i * stride))
            return false;
    if (stride == 1 || (count - 1) * stride <= 10)
        return false;
    strbuf_printf(out, "%" PRIu64 "-%" PRIu64 ":%" PRIu64, first, first + (count - 1) * stride,
                  stride);
    return true;
}

static void append_ranges(struct strbuf *out, const struct wire_bitmap *tasks)
{
    const size_t start = out->length;
    for (uint64_t first = next_task(tasks, 0), last; first != UINT64_MAX;
         first = next_task(tasks, last + 1)) {
        if (out->length - start > LONGEST_TASK_LIST) {
            strbuf_puts(out, ",...");
            return;
        }
        last = first;
        while (wire_bitmap_test(tasks, last + 1))
            last++;
        strbuf_printf(out, "%s%" PRIu64, out->length > start ? "," : "", first);
        if (last > first)
            strbuf_printf(out, "-%" PRIu64, last);
    }
}

void job_display_id(struct strbuf *out, const struct job *job)
{
    const struct wire_bitmap tasks = job_waiting_tasks(job);
    if (job->array_job_id && tasks.hex) {
        strbuf_printf(out, "%" PRIu32 "_[", job->array_job_id);
        if (!append_stride(out, &tasks))
            append_ranges(out, &tasks);
        if (job->array.max_run_tasks)
            strbuf_printf(out, "%%%" PRIu32, job->array.max_run_tasks);
        strbuf_putc(out, ']');
    } else if (job->array_job_id && job->array_task_id != NO_VAL) {
        strbuf_printf(out, "%" PRIu32 "_%" PRIu32, job->array_job_id, job->array_task_id);
    } else if (job->het_job_id) {
        strbuf_printf(out, "%" PRIu32 "+%" PRIu32, job->het_job_id, job->het_job_offset);
    } else {
        strbuf_printf(out, "%" PRIu32, job->job_id);
    }
}

const char *job_base_state_name(uint32_t job_state)
{
    static const char *const names[JOB_BASE_STATE_COUNT] = {
        "PENDING", "RUNNING",   "SUSPENDED", "COMPLETED", "CANCELLED", "FAILED",
        "TIMEOUT", "NODE_FAIL", "PREEMPTED", "BOOT_FAIL", "DEADLINE",  "OUT_OF_MEMORY",
    };
    const uint32_t base = job_state & JOB_BASE_STATE_MASK;
    return base < JOB_BASE_STATE_COUNT ? names[base] : "INVALID";
}

static bool flag_is_set(const struct job_flag *flag, uint32_t job_state, enum release release)
{
    return (job_state >> flag->bit & 1) && release >= flag->since && release <= flag->through;
}

const char *job_state_name(uint32_t job_state, enum release release)
{
    for (size_t i = 0; job_flags[i].name; i++)
        if (job_flags[i].is_shown && flag_is_set(&job_flags[i], job_state, release))
            return job_flags[i].name;
    return job_base_state_name(job_state);
}

const char *job_next_flag_name(uint32_t job_state, enum release release, size_t *cursor)
{
    while (job_flags[*cursor].name) {
        const struct job_flag *flag = &job_flags[(*cursor)++];
        if (flag_is_set(flag, job_state, release))
            return flag->name;
    }
    return NULL;
}

void job_state_in_full(struct strbuf *out, uint32_t job_state, enum release release)
{
    strbuf_puts(out, job_base_state_name(job_state));
    size_t cursor = 0;
    for (const char *flag; (flag = job_next_flag_name(job_state, release, &cursor));)
        strbuf_printf(out, "+%s", flag);
}

struct step_name step_name(const struct step *step, enum release release)
{
    static const char *const special[] = {
        [STEP_BATCH] = "batch",
        [STEP_EXTERN] = "extern",
        [STEP_INTERACTIVE] = "interactive",
        [STEP_PENDING] = "TBD",
    };
    const enum step_kind kind = step_kind(step, release);
    struct step_name name;
    if (kind != STEP_ORDINARY)
        snprintf(name.text, sizeof name.text, "%s", special[kind]);
    else if (release >= STEP_IDS_HAVE_PARTS_SINCE && step->step_het_comp != NO_VAL)
        snprintf(name.text, sizeof name.text, "%" PRIu32 "+%" PRIu32, step->step_number,
                 step->step_het_comp);
    else
        snprintf(name.text, sizeof name.text, "%" PRIu32, step->step_number);
    return name;
}

void job_step_names(struct strbuf *out, const struct job *job)
{
    for (size_t i = 0; i < MIN(job->steps.count, MOST_STEPS_NAMED); i++)
        strbuf_printf(out, "%s%s", i ? "," : "",
                      step_name(&job->steps.items[i], job->release).text);
    if (job->steps.count > MOST_STEPS_NAMED)
        strbuf_printf(out, " and %zu more", job->steps.count - MOST_STEPS_NAMED);
}
