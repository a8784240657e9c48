// SPDX-License-Identifier: GPL-2.0-or-later
// Checks of single fields of a job: the loader's range checks, and what the target no longer has.
#include <inttypes.h>

#include "lib/hostset.h"
#include "validator/checks/job_circumstances.h"
#include "validator/checks/job_state.h"

enum {
    MOST_BATCH_FLAG = 5,
    MOST_PROLOGS_RUNNING = 4,
    DISTRIBUTION_MASK = 0xffff,
    DISTRIBUTION_ARBITRARY = 3,
};

static void require_at_most(struct check *check, const struct job *job, const char *field,
                            uint32_t value, uint32_t most)
{
    if (value > most)
        check_report_job(check, FINDING_JOB_FIELD_INVALID, 0, job,
                         "Field %s is %" PRIu32 "; slurmctld accepts at most %" PRIu32 ".", field,
                         value, most);
}

static void check_ranges(struct check *check, const struct job *job)
{
    const enum release target = check->target.release;
    if (!job->partition)
        check_report_job(check, FINDING_JOB_FIELD_INVALID, 0, job, "Field partition is empty.");
    require_at_most(check, job, "job_state", job_base_state(job), JOB_BASE_STATE_COUNT - 1);
    require_at_most(check, job, "kill_on_node_fail", job->kill_on_node_fail, 1);
    if (target <= R22_05)
        require_at_most(check, job, "batch_flag", job->batch_flag, MOST_BATCH_FLAG);
    require_at_most(check, job, "details.contiguous", job->details.contiguous, 1);
    require_at_most(check, job, "details.requeue", job->details.requeue, 1);
    require_at_most(check, job, "details.overcommit", job->details.overcommit, 1);
    require_at_most(check, job, "details.prolog_running", job->details.prolog_running,
                    MOST_PROLOGS_RUNNING);
    if (job->steps.count && target >= R24_05) // earlier loaders set it after the steps
        require_at_most(check, job, "next_step_id", job->next_step_id, FIRST_SPECIAL_STEP - 1);
    for (size_t i = 0; i < job->steps.count; i++) {
        if (target <= R20_02)
            require_at_most(check, job, "steps.no_kill", job->steps.items[i].no_kill, 1);
        if (target <= R25_11)
            require_at_most(check, job, "steps.cyclic_alloc", job->steps.items[i].cyclic_alloc, 1);
    }
}

// With --distribution=arbitrary, the required nodes are listed once for each task.
static void check_arbitrary_distribution(struct check *check, const struct job *job)
{
    if (check->target.release < R23_11 ||
        (job->details.task_dist & DISTRIBUTION_MASK) != DISTRIBUTION_ARBITRARY)
        return;
    AUTO(hostset_free) struct hostset nodes = {0};
    if (hostset_parse(&nodes, job->details.req_nodes, NULL) < 0)
        return;
    const bool tasks_differ =
        check->target.release >= R25_11 && nodes.mentions != job->details.num_tasks;
    if (MAX(nodes.count, 1) != job->details.min_nodes || tasks_differ)
        check_report_job(
            check, FINDING_JOB_FIELD_INVALID, 0, job,
            "Field details.req_nodes places %zu tasks on %zu nodes, but the job has %" PRIu32
            " tasks on %" PRIu32 " nodes.",
            nodes.mentions, nodes.count, job->details.num_tasks, job->details.min_nodes);
}

// slurmctld finds a job's script by the array's id if the job has a task id, and else by its own.
static void check_array_ids(struct check *check, const struct job *job)
{
    const bool is_task = job->array_task_id != NO_VAL;
    if (!job->batch_flag || job->het_job_offset ||
        (is_task ? job->array_job_id : !job->array_job_id || job->array_job_id == job->job_id))
        return;
    check_report_job(check, FINDING_ARRAY_ID_MISSING, with_pending(job), job,
                     "Field %s is set, but not field %s.",
                     is_task ? "array_task_id" : "array_job_id",
                     is_task ? "array_job_id" : "array_task_id");
}

// An array's head that was cancelled task by task and then requeued rightly has none.
static void check_waiting_tasks(struct check *check, const struct job *job)
{
    if (!job->array.present || job->array_task_id != NO_VAL || job->restart_cnt ||
        job_base_state(job) != JOB_PENDING)
        return;
    const struct wire_bitmap waiting = job_waiting_tasks(job);
    if (!wire_bitmap_is_valid(&waiting) || !wire_bitmap_count(&waiting))
        check_report_job(check, FINDING_ARRAY_TASKS_MISSING, 0, job,
                         "Field array.task_ids is empty, or is no bitmap.");
}

// Of a job's lists of strings, only this one has each entry read without a test for null.
static void check_added_variables(struct check *check, const struct job *job)
{
    for (size_t i = 0; job->batch_flag && i < job->details.env_sup.count; i++) {
        if (!job->details.env_sup.items[i]) {
            check_report_job(check, FINDING_JOB_VARIABLE_MISSING, with_pending(job), job,
                             "Field details.env_sup[%zu] is null.", i);
            return;
        }
    }
}

// Values that the loader lets through, and later code trusts.
static void check_trusted(struct check *check, const struct job *job)
{
    if (job_base_state(job) == JOB_PENDING && job->state_reason >= REASON_COUNT_SINCE_24_05)
        check_report_job(check, FINDING_JOB_REASON_UNKNOWN, 0, job,
                         "Field state_reason is %" PRIu32 ".", job->state_reason);
    if (job->details.present && !job->details.orig_cpus_per_task)
        check_report_job(check, FINDING_JOB_CPUS_PER_TASK_ZERO, with_pending(job), job,
                         "Field details.orig_cpus_per_task is 0.");
    if (job->release >= R20_11 && (job->bit_flags & JOB_BIT_CRON) && !job_is_finished(job) &&
        !job->details.has_cron_entry)
        check_report_job(check, FINDING_JOB_CRON_ENTRY_MISSING, 0, job,
                         "Field bit_flags marks a scrontab job, but details.cron is absent.");
    if (job_is_active(job) && (job->job_state & JOB_FLAG_REQUEUE))
        check_report_job(check, FINDING_JOB_REQUEUE_FLAG_STALE, 0, job,
                         "The job holds its nodes, but has the flag REQUEUED.");
    const struct conf *conf = check->subject->conf;
    if ((job->job_state & JOB_FLAG_CONFIGURING) && (!job->nodes || job_has_ended(job)) && conf &&
        conf_setting(conf, "ResumeProgram"))
        check_report_job(check, FINDING_JOB_CONFIGURING_FLAG_STALE, 0, job,
                         "The job holds no nodes, but has the flag CONFIGURING.");
}

struct removed_plugin {
    uint32_t id;
    const char *name;
    slurm_version unreadable_from;
};

// In the file of a release that lacks the plugin, its id is damage, which repair may treat.
static enum finding_id plugin_finding(const struct job *job, slurm_version unreadable_from)
{
    return SLURM_VERSION(job->release, 0) >= unreadable_from ? FINDING_JOB_FIELD_INVALID
                                                             : FINDING_JOB_PLUGIN_REMOVED;
}

static bool require_plugin(struct check *check, const struct job *job, uint32_t id,
                           const struct removed_plugin *removed)
{
    for (; removed->name; removed++) {
        if (removed->id == id && check->target.last >= removed->unreadable_from) {
            check_report_job(check, plugin_finding(job, removed->unreadable_from), 0, job,
                             "The record holds data of %s, which Slurm %s does not have.",
                             removed->name, release_name(check->target.release));
            return false;
        }
    }
    return true;
}

static bool require_select(struct check *check, const struct job *job, uint32_t id)
{
    static const struct removed_plugin selects[] = {
        {SELECT_ALPS, "select/alps", SLURM_VERSION(R19_05, 0)},
        {SELECT_SERIAL, "select/serial", SLURM_VERSION(R19_05, 0)},
        {SELECT_CRAY_CONS_RES, "select/cray_aries", SLURM_VERSION(R24_05, 0)},
        {SELECT_CRAY_LINEAR, "select/cray_aries", SLURM_VERSION(R24_05, 0)},
        {SELECT_CRAY_CONS_TRES, "select/cray_aries", SLURM_VERSION(R24_05, 0)},
        {0},
    };
    if (id != SELECT_CONS_RES)
        return require_plugin(check, job, id, selects);
    // Later versions take cons_res's id for cons_tres's, but only in the files of older releases.
    const bool is_converted =
        job->release < R23_11 && check->target.first != SLURM_VERSION(R23_11, 0);
    if (is_converted || check->target.release < R23_11 || check->target.release > R24_11)
        return true;
    check_report_job(check, plugin_finding(job, SLURM_VERSION(R23_11, 0)), 0, job,
                     "The record holds data of select/cons_res, which Slurm reads from 23.11.1, "
                     "and only in state from before 23.11.");
    return false;
}

static void check_plugins(struct check *check, const struct job *job)
{
    static const struct removed_plugin switches[] = {
        {SWITCH_NRT, "switch/nrt", SLURM_VERSION(R19_05, 0)},
        {SWITCH_GENERIC, "switch/generic", SLURM_VERSION(R20_11, 0)},
        {SWITCH_CRAY, "switch/cray_aries", SLURM_VERSION(R24_05, 0)},
        {0},
    };
    bool is_readable = require_select(check, job, job->select_plugin);
    for (size_t i = 0; is_readable && i < job->steps.count; i++)
        is_readable = require_select(check, job, job->steps.items[i].select_plugin) &&
                      require_plugin(check, job, job->steps.items[i].switch_plugin, switches);
}

// A job speaks the protocol of the release that submitted it, or of its oldest slurmd.
static void check_start_protocol(struct check *check, const struct job *job)
{
    const enum release oldest = release_oldest_loaded(check->target.release);
    if (job_has_ended(job) || job->release < oldest)
        return; // a file that is too old has a finding of its own
    enum release started_by = release_from_protocol(job->start_protocol_ver);
    for (size_t i = 0; i < job->steps.count; i++)
        if (step_has_started(&job->steps.items[i], job->release))
            started_by =
                MIN(started_by, release_from_protocol(job->steps.items[i].start_protocol_ver));
    if (started_by < oldest)
        check_report_job(
            check, FINDING_JOB_PROTOCOL_TOO_OLD, 0, job,
            "The job speaks the protocol of Slurm %s; Slurm %s speaks those back to %s.",
            release_name(started_by), release_name(check->target.release), release_name(oldest));
}

void check_job_fields(struct check *check, const struct job *job)
{
    check_ranges(check, job);
    check_arbitrary_distribution(check, job);
    check_array_ids(check, job);
    check_waiting_tasks(check, job);
    check_added_variables(check, job);
    check_trusted(check, job);
    check_plugins(check, job);
    check_start_protocol(check, job);
}
