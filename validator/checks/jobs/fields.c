// SPDX-License-Identifier: GPL-2.0-or-later
// Checks of single fields of a job: the loader's range checks, and values that later code trusts.
#include <inttypes.h>

#include "lib/slurm/hostset.h"
#include "validator/checks/jobs/circumstances.h"
#include "validator/checks/jobs/jobs.h"
#include "validator/layouts/facts.h"
#include "validator/layouts/fields.h"
#include "validator/state/job_limits.h"
#include "validator/state/job_names.h"

enum {
    NOBODY = 99, // as Slurm numbers that user and group
};

// `within` is "" for a field of the job itself.
static void require_at_most(struct check *check, const struct job *job, const char *within,
                            const struct field_path *field, uint32_t value, uint32_t most)
{
    if (value > most)
        check_report_job(check, FINDING_JOB_FIELD_INVALID, 0, job,
                         "Field %s%s is %" PRIu32 "; slurmctld accepts at most %" PRIu32 ".",
                         within, field->text, value, most);
}

static void check_limits(struct check *check, const struct job *job, const char *within,
                         const struct job_limit *limits, const void *record)
{
    for (const struct job_limit *limit = limits; limit->field; limit++)
        if (job_limit_is_tested(limit, check->target.release))
            require_at_most(check, job, within, limit->field, job_limit_value(limit, record),
                            limit->most);
}

static void check_ranges(struct check *check, const struct job *job)
{
    if (!job->partition)
        check_report_job(check, FINDING_JOB_FIELD_INVALID, 0, job, "Field partition is empty.");
    require_at_most(check, job, "", FIELD(job, job_state), job_base_state(job),
                    JOB_BASE_STATE_COUNT - 1);
    check_limits(check, job, "", job_limits, job);
    // Earlier loaders set it after the steps.
    if (job->steps.count && check->target.release >= CHECKS_NEXT_STEP_ID_SINCE)
        require_at_most(check, job, "", FIELD(job, next_step_id), job->next_step_id,
                        MOST_NEXT_STEP_ID);
    for (size_t i = 0; i < job->steps.count; i++)
        check_limits(check, job, "steps.", step_limits, &job->steps.items[i]);
}

static void check_identity(struct check *check, const struct job *job)
{
    const size_t names = job->identity.group_names.count;
    if (job->identity.uid == NOBODY || job->identity.gid == NOBODY)
        check_report_job(check, FINDING_JOB_IDENTITY_INVALID, 0, job,
                         "Field identity has the user or group id %d.", NOBODY);
    else if (names && names != job->identity.gids.count)
        check_report_job(check, FINDING_JOB_IDENTITY_INVALID, 0, job,
                         "Field identity has %zu names for %" PRIu32 " groups.", names,
                         job->identity.gids.count);
}

// With --distribution=arbitrary, the required nodes are listed once for each task.
static void check_arbitrary_distribution(struct check *check, const struct job *job)
{
    if (check->target.release < CHECKS_ARBITRARY_NODES_SINCE ||
        (job->details.task_dist & DISTRIBUTION_MASK) != DISTRIBUTION_ARBITRARY)
        return;
    AUTO(hostset_free) struct hostset nodes = {0};
    if (hostset_parse(&nodes, job->details.req_nodes, NULL) < 0)
        return;
    const bool tasks_differ =
        check->target.release >= CHECKS_ARBITRARY_TASKS_SINCE &&
        release_from_protocol(job->start_protocol_ver) >= CHECKS_ARBITRARY_TASKS_SINCE &&
        nodes.mentions != job->details.num_tasks;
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
                         "Field array.task_ids is empty, or is not a valid bitmap.");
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

static bool has_bit_within(const struct wire_bitmap *bitmap, uint32_t first, uint32_t last)
{
    for (uint32_t bit = first; bit <= last && bitmap->size > last; bit++)
        if (wire_bitmap_test(bitmap, bit))
            return true;
    return false;
}

static void check_schedule(struct check *check, const struct job *job)
{
    static const struct {
        const char *name;
        uint32_t first, last;
    } ranges[CRON_FIELD_COUNT] = {
        [CRON_MINUTE] = {"minute", 0, 59},
        [CRON_HOUR] = {"hour", 0, 23},
        [CRON_DAY_OF_MONTH] = {"day_of_month", 1, 31},
        [CRON_MONTH] = {"month", 1, 12},
        [CRON_DAY_OF_WEEK] = {"day_of_week", 0, 6},
    };
    const struct job_schedule *cron = &job->details.cron;
    if (!cron->present || !(job->bit_flags & JOB_BIT_CRON) || job_has_ended(job))
        return;
    for (size_t i = 0; i < CRON_FIELD_COUNT; i++) {
        const bool is_wild = cron->flags >> (i + 1) & 1;
        if (!is_wild && !has_bit_within(&cron->fields[i], ranges[i].first, ranges[i].last))
            check_report_job(check, FINDING_JOB_SCHEDULE_INVALID, 0, job,
                             "Field details.cron.%s is empty, or too short.", ranges[i].name);
    }
}

// `step` is null for the job's own ports.
static void check_ports(struct check *check, const struct job *job, const struct step *step)
{
    const uint16_t room = step ? step->resv_port_cnt : job->resv_port_cnt;
    const size_t ports = job_count_ports(step ? step->resv_ports : job->resv_ports);
    if (room && ports > room)
        check_report_job(check, FINDING_JOB_PORTS_MISCOUNTED, 0, job,
                         "%s%s holds %zu ports, but its resv_port_cnt is %u.",
                         step ? "Step " : "The job", step ? step_name(step, job->release).text : "",
                         ports, room);
}

static void check_all_ports(struct check *check, const struct job *job)
{
    if (job_base_state(job) == JOB_RUNNING)
        check_ports(check, job, NULL);
    for (size_t i = 0; i < job->steps.count; i++)
        check_ports(check, job, &job->steps.items[i]);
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
    if (job->release >= CRON_JOBS_SINCE && (job->bit_flags & JOB_BIT_CRON) &&
        !job_is_finished(job) && !job->details.cron.present)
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

void check_job_fields(struct check *check, const struct job *job)
{
    check_ranges(check, job);
    check_arbitrary_distribution(check, job);
    check_array_ids(check, job);
    check_waiting_tasks(check, job);
    check_added_variables(check, job);
    check_trusted(check, job);
    check_identity(check, job);
    check_schedule(check, job);
    check_all_ports(check, job);
}
