// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/repair/fixes/job_edits.h"

#include "validator/layouts/facts.h"
#include "validator/layouts/job_constants.h"
#include "validator/repair/plan/plan.h"

enum {
    REASON_NONE = 0,
    REASON_HELD_BY_ADMIN = 8,
    FLAGS_THAT_OUTLAST_A_RUN =
        JOB_FLAG_REQUEUE_HOLD | JOB_FLAG_SPECIAL_EXIT | JOB_FLAG_REVOKED | JOB_FLAG_RESV_DEL_HOLD,
    USUAL_KILL_WAIT = 30,
    WARNING_SENT = 1 << 8,
    // From the top, a SLUID is the cluster, milliseconds and a serial number.
    SLUID_CLUSTER_SHIFT = 52,
    SLUID_TIME_SHIFT = 10,
};

static void clear_all(struct editor *job, const struct field_path *const *paths)
{
    for (; *paths; paths++)
        editor_clear(job, *paths);
}

static uint64_t base_state(const struct editor *job)
{
    return editor_number(job, FIELD(job, job_state)) & JOB_BASE_STATE_MASK;
}

unsigned job_edit_hold(struct editor *job)
{
    if (base_state(job) != JOB_PENDING || !editor_number(job, FIELD(job, priority)))
        return 0;
    editor_set(job, FIELD(job, priority), 0);
    editor_set(job, FIELD(job, direct_set_prio), 1);
    editor_set(job, FIELD(job, state_reason), REASON_HELD_BY_ADMIN);
    if (editor_number(job, FIELD(job, state_desc)))
        editor_clear(job, FIELD(job, state_desc));
    return ACTION_HELD;
}

unsigned job_edit_hold_next_run(struct editor *job)
{
    const bool has_changed = editor_set(job, FIELD(job, priority), 0);
    return editor_set(job, FIELD(job, direct_set_prio), 1) || has_changed ? ACTION_HELD : 0;
}

// Accounting keys a run by its index and its time of submission, so the next run needs its own.
static void renew_accounting(struct editor *job, int64_t now)
{
    const uint64_t submitted = editor_number(job, FIELD(job, details_submit_time));
    editor_set(job, FIELD(job, details_submit_time), MAX((uint64_t)now, submitted + 1));
    uint64_t index = 0; // slurmdbd gives one
    if (job->release >= DB_INDEX_IS_SLUID_SINCE) {
        index = editor_number(job, FIELD(job, db_index)) >> SLUID_CLUSTER_SHIFT
                                                                << SLUID_CLUSTER_SHIFT;
        index |= ((uint64_t)(now + 1) * 1000 << SLUID_TIME_SHIFT) +
                 editor_number(job, FIELD(job, job_id));
    }
    editor_set(job, FIELD(job, db_index), index);
    editor_set(job, FIELD(job, sluid), index);
}

static void make_ready_to_start(struct editor *job, int64_t now)
{
    clear_all(job, (const struct field_path *const[]){
                       FIELD(job, nodes), FIELD(job, batch_host), FIELD(job, failed_node),
                       FIELD(job, resv_ports), FIELD(job, licenses_allocated),
                       FIELD(job, total_cpus), FIELD(job, total_nodes), FIELD(job, cpu_cnt),
                       FIELD(job, next_step_id), FIELD(job, db_flags), FIELD(job, start_time),
                       FIELD(job, end_time), FIELD(job, end_time_exp), FIELD(job, preempt_time),
                       FIELD(job, suspend_time), FIELD(job, pre_sus_time), FIELD(job, tot_sus_time),
                       FIELD(job, details_accrue_time), NULL});
    editor_set(job, FIELD(job, warn_flags),
               editor_number(job, FIELD(job, warn_flags)) & ~(uint64_t)WARNING_SENT);
    // A node refuses to launch a job whose last run it is still killing.
    const uint64_t begin = editor_number(job, FIELD(job, details_begin_time));
    editor_set(job, FIELD(job, details_begin_time), MAX(begin, (uint64_t)now + USUAL_KILL_WAIT));
    renew_accounting(job, now);
}

static void leave_nodes(struct editor *job, uint64_t state, int64_t now)
{
    const uint64_t flags = editor_number(job, FIELD(job, job_state)) & FLAGS_THAT_OUTLAST_A_RUN;
    editor_set(job, FIELD(job, job_state), state | flags);
    clear_all(job, (const struct field_path *const[]){
                       FIELD(job, steps), FIELD(job, resources), FIELD(job, gres_allocated),
                       FIELD(job, node_cnt), FIELD(job, node_bitmap), FIELD(job, switch_data),
                       FIELD(job, topology_data), FIELD(job, prolog_launch_time),
                       FIELD(job, details_prolog_running), NULL});
    if (editor_find(job, FIELD(job, nodes_in_prolog)))
        editor_set(job, FIELD(job, state_reason), REASON_NONE);
    if (state == JOB_PENDING)
        make_ready_to_start(job, now);
}

unsigned job_edit_clear(struct editor *job, int64_t now)
{
    if (!(editor_number(job, FIELD(job, job_state)) & JOB_FLAG_COMPLETING) &&
        !editor_number(job, FIELD(job, steps)) && !editor_number(job, FIELD(job, resources)))
        return 0;
    leave_nodes(job, base_state(job), now);
    return ACTION_CLEARED;
}

unsigned job_edit_requeue(struct editor *job, int64_t now)
{
    leave_nodes(job, JOB_PENDING, now);
    editor_set(job, FIELD(job, restart_cnt), editor_number(job, FIELD(job, restart_cnt)) + 1);
    editor_set(job, FIELD(job, priority), 1); // a suspended job has none, which is no hold
    return ACTION_REQUEUED | job_edit_hold(job);
}

unsigned job_edit_end(struct editor *job, int64_t now)
{
    const bool had_started = base_state(job) != JOB_PENDING;
    // Not NODE_FAIL: from 22.05 every start requeues such a job, or its heterogeneous leader.
    leave_nodes(job, JOB_FAILED, now);
    if (!had_started || editor_number(job, FIELD(job, start_time)) > (uint64_t)now)
        editor_set(job, FIELD(job, start_time), (uint64_t)now);
    editor_set(job, FIELD(job, end_time), (uint64_t)now);
    editor_set(job, FIELD(job, exit_code), 1);
    editor_set(job, FIELD(job, state_reason), REASON_NONE);
    editor_set_string(job, FIELD(job, state_desc), "ended by slurm-statecheck repair");
    return ACTION_ENDED;
}

bool job_edit_is_same_run(const struct editor *job, const struct editor *other)
{
    static const struct field_path *const marks[] = {
        FIELD(job, job_id), FIELD(job, user_id), FIELD(job, restart_cnt), FIELD(job, start_time),
        FIELD(job, resize_time)};
    for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
        if (editor_number(job, marks[i]) != editor_number(other, marks[i]))
            return false;
    return true;
}
