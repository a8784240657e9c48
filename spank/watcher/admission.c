// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/watcher/admission.h"

#include <sys/wait.h>
#include <time.h>

#include "lib/timestamp.h"
#include "spank/watcher/cgroup.h"

static struct like_crashes *find_set(const struct admission *admission, uint64_t whole)
{
    VECTOR_FOREACH(set, &admission->sets)
        if (set->fingerprint.whole == whole)
            return set;
    return NULL;
}

static bool is_site_new_to_step(const struct admission *admission, uint64_t site)
{
    uint32_t described = 0;
    VECTOR_FOREACH(set, &admission->sets)
        described += set->fingerprint.site == site ? set->described : 0;
    return described < ADMISSION_DESCRIBED;
}

static void count_repeat(struct admission *admission, struct like_crashes *set,
                         const struct event *event)
{
    if (set->counted.repeats++ == set->recorded)
        set->counted.time_ns = event->time_ns;
    admission->repeats++;
}

// Returns whether the crash is to have a record of its own.
static bool admit(struct admission *admission, struct step_state *state, struct crash *crash)
{
    struct event *event = &crash->event;
    const struct fingerprint fingerprint = fingerprint_take(crash, &state->files);
    const bool is_task = event->flags & EVENT_IS_TASK;
    struct like_crashes *set = find_set(admission, fingerprint.whole);
    struct usage granted = {0};
    if (!set || set->described < ADMISSION_DESCRIBED || is_task)
        granted = quota_take_record(&admission->quota, fingerprint.site,
                                    is_task || is_site_new_to_step(admission, fingerprint.site),
                                    timestamp_monotonic_ms() / 1000);
    if (!granted.records) {
        if (set)
            count_repeat(admission, set, event);
        else
            state->omitted++;
        return false;
    }
    const struct cgroup_memory memory = cgroup_read_memory((pid_t)state->description.stepd_pid);
    event->size = sizeof *event;
    event->serial = (uint32_t)admission->described.count;
    event->flags |= granted.syslog_lines ? 0 : EVENT_NO_SYSLOG;
    event->cgroup_limit = memory.limit;
    event->cgroup_peak = memory.peak;
    VECTOR_PUSH(&admission->described, *event);
    if (set)
        set->described++;
    else
        VECTOR_PUSH(&admission->sets, (struct like_crashes){fingerprint, 1, *event, 0, 0});
    return true;
}

static int compare_times(const void *a, const void *b)
{
    return COMPARE((*(struct crash *const *)a)->event.time_ns,
                   (*(struct crash *const *)b)->event.time_ns);
}

// Its end adds nothing to the record that it has, unless it leaves a core.
static bool was_recorded_alive(const struct step_state *state, const struct event *event)
{
    return pid_list_has(&state->hung_pids, event->pid) && !WCOREDUMP(event->wait_status);
}

void admission_judge(struct admission *admission, struct step_state *state, bool takes_all)
{
    const int64_t now = time(NULL);
    size_t kept = 0;
    bool is_any_waiting = false;
    VECTOR_SORT(&state->pending, compare_times);
    VECTOR_FOREACH(place, &state->pending) {
        struct crash *crash = *place;
        const bool waits = !(crash->event.flags & EVENT_HAS_STATUS) && !takes_all;
        is_any_waiting |= waits;
        if (!waits && !crash->is_admitted)
            crash->is_admitted = verdict_is_crash(&admission->verdicts, crash, now) &&
                                 !was_recorded_alive(state, &crash->event) &&
                                 admit(admission, state, crash);
        if (waits || crash->is_admitted)
            state->pending.items[kept++] = crash;
        else
            crash_free(crash);
    }
    state->pending.count = kept;
    if (!is_any_waiting)
        verdict_forget_old(&admission->verdicts, now);
}
