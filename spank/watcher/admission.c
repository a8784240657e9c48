// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/watcher/admission.h"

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
                         const struct snapshot *snapshot)
{
    if (set->counted.repeats++ == set->recorded)
        set->counted.time_ns = snapshot->time_ns;
    admission->repeats++;
}

// Returns whether the crash is to have a record of its own.
static bool admit(struct admission *admission, struct watch *watch, struct crash *crash)
{
    struct snapshot *snapshot = &crash->snapshot;
    const struct fingerprint fingerprint = fingerprint_take(crash, &watch->pins);
    const bool is_task = snapshot->flags & SNAPSHOT_IS_TASK;
    struct like_crashes *set = find_set(admission, fingerprint.whole);
    struct usage granted = {0};
    if (!set || set->described < ADMISSION_DESCRIBED || is_task)
        granted = quota_take_record(&admission->quota, fingerprint.site,
                                    is_task || is_site_new_to_step(admission, fingerprint.site),
                                    timestamp_monotonic_ms() / 1000);
    if (!granted.records) {
        if (set)
            count_repeat(admission, set, snapshot);
        else
            watch->omitted++;
        return false;
    }
    const struct cgroup_memory memory = cgroup_read_memory((pid_t)watch->description.stepd_pid);
    snapshot->size = sizeof *snapshot;
    snapshot->serial = (uint32_t)admission->described.count;
    snapshot->flags |= granted.syslog_lines ? 0 : SNAPSHOT_NO_SYSLOG;
    snapshot->cgroup_limit = memory.limit;
    snapshot->cgroup_peak = memory.peak;
    VECTOR_PUSH(&admission->described, *snapshot);
    if (set)
        set->described++;
    else
        VECTOR_PUSH(&admission->sets, (struct like_crashes){fingerprint, 1, *snapshot, 0});
    return true;
}

static int compare_times(const void *a, const void *b)
{
    return COMPARE((*(struct crash *const *)a)->snapshot.time_ns,
                   (*(struct crash *const *)b)->snapshot.time_ns);
}

void admission_judge(struct admission *admission, struct watch *watch, bool takes_all)
{
    const int64_t now = time(NULL);
    size_t kept = 0;
    bool is_any_waiting = false;
    VECTOR_SORT(&watch->pending, compare_times);
    VECTOR_FOREACH(place, &watch->pending) {
        struct crash *crash = *place;
        const bool waits = !(crash->snapshot.flags & SNAPSHOT_HAS_STATUS) && !takes_all;
        is_any_waiting |= waits;
        if (!waits && !crash->is_admitted)
            crash->is_admitted = verdict_is_crash(&admission->verdicts, crash, now) &&
                                 admit(admission, watch, crash);
        if (waits || crash->is_admitted)
            watch->pending.items[kept++] = crash;
        else
            crash_free(crash);
    }
    watch->pending.count = kept;
    if (!is_any_waiting)
        verdict_forget_old(&admission->verdicts, now);
}
