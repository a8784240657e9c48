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

static void clear_all(struct editor *job, const char *const *paths)
{
    for (; *paths; paths++)
        editor_clear(job, *paths);
}

static uint64_t base_state(const struct editor *job)
{
    return editor_number(job, "job_state") & JOB_BASE_STATE_MASK;
}

unsigned job_edit_hold(struct editor *job)
{
    if (base_state(job) != JOB_PENDING || !editor_number(job, "priority"))
        return 0;
    editor_set(job, "priority", 0);
    editor_set(job, "direct_set_prio", 1);
    editor_set(job, "state_reason", REASON_HELD_BY_ADMIN);
    if (editor_number(job, "state_desc"))
        editor_clear(job, "state_desc");
    return ACTION_HELD;
}

// Accounting keys a run by its index and its time of submission, so the next run needs its own.
static void renew_accounting(struct editor *job, int64_t now)
{
    const uint64_t submitted = editor_number(job, "details.submit_time");
    editor_set(job, "details.submit_time", MAX((uint64_t)now, submitted + 1));
    uint64_t index = 0; // slurmdbd gives one
    if (job->release >= DB_INDEX_IS_SLUID_SINCE) {
        index = editor_number(job, "db_index") >> SLUID_CLUSTER_SHIFT << SLUID_CLUSTER_SHIFT;
        index |= ((uint64_t)(now + 1) * 1000 << SLUID_TIME_SHIFT) + editor_number(job, "job_id");
    }
    editor_set(job, "db_index", index);
    editor_set(job, "sluid", index);
}

static void make_ready_to_start(struct editor *job, int64_t now)
{
    clear_all(job, (const char *const[]){
                       "nodes", "batch_host", "failed_node", "resv_ports", "licenses_allocated",
                       "total_cpus", "total_nodes", "cpu_cnt", "next_step_id", "db_flags",
                       "start_time", "end_time", "end_time_exp", "preempt_time", "suspend_time",
                       "pre_sus_time", "tot_sus_time", "details.accrue_time", NULL});
    editor_set(job, "warn_flags", editor_number(job, "warn_flags") & ~(uint64_t)WARNING_SENT);
    // A node refuses to launch a job whose last run it is still killing.
    const uint64_t begin = editor_number(job, "details.begin_time");
    editor_set(job, "details.begin_time", MAX(begin, (uint64_t)now + USUAL_KILL_WAIT));
    renew_accounting(job, now);
}

static void leave_nodes(struct editor *job, uint64_t state, int64_t now)
{
    const uint64_t flags = editor_number(job, "job_state") & FLAGS_THAT_OUTLAST_A_RUN;
    editor_set(job, "job_state", state | flags);
    clear_all(job, (const char *const[]){"steps", "resources", "gres_allocated", "node_cnt",
                                         "node_bitmap", "switch_data", "topology_data",
                                         "prolog_launch_time", "details.prolog_running", NULL});
    if (editor_find(job, "nodes_in_prolog"))
        editor_set(job, "state_reason", REASON_NONE);
    if (state == JOB_PENDING)
        make_ready_to_start(job, now);
}

unsigned job_edit_clear(struct editor *job, int64_t now)
{
    if (!(editor_number(job, "job_state") & JOB_FLAG_COMPLETING) && !editor_number(job, "steps") &&
        !editor_number(job, "resources"))
        return 0;
    leave_nodes(job, base_state(job), now);
    return ACTION_CLEARED;
}

unsigned job_edit_requeue(struct editor *job, int64_t now)
{
    leave_nodes(job, JOB_PENDING, now);
    editor_set(job, "restart_cnt", editor_number(job, "restart_cnt") + 1);
    editor_set(job, "priority", 1); // a suspended job has none, which is no hold
    return ACTION_REQUEUED | job_edit_hold(job);
}

unsigned job_edit_end(struct editor *job, int64_t now)
{
    const bool had_started = base_state(job) != JOB_PENDING;
    // Not NODE_FAIL: from 22.05 every start requeues such a job, or its heterogeneous leader.
    leave_nodes(job, JOB_FAILED, now);
    if (!had_started || editor_number(job, "start_time") > (uint64_t)now)
        editor_set(job, "start_time", (uint64_t)now);
    editor_set(job, "end_time", (uint64_t)now);
    editor_set(job, "exit_code", 1);
    editor_set(job, "state_reason", REASON_NONE);
    editor_set_string(job, "state_desc", "ended by slurm-statecheck repair");
    return ACTION_ENDED;
}

bool job_edit_is_same_run(const struct editor *job, const struct editor *other)
{
    static const char *const marks[] = {"job_id", "user_id", "restart_cnt", "start_time",
                                        "resize_time"};
    for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
        if (editor_number(job, marks[i]) != editor_number(other, marks[i]))
            return false;
    return true;
}

struct step_path job_edit_step_path(size_t step, const char *field)
{
    struct step_path path;
    snprintf(path.text, sizeof path.text, "steps[%zu]%s%s", step, *field ? "." : "", field);
    return path;
}
