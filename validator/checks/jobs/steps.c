// SPDX-License-Identifier: GPL-2.0-or-later
// Checks of a job's steps, each against itself and against its job.
#include <inttypes.h>

#include "lib/slurm/hostset.h"
#include "validator/checks/jobs/circumstances.h"
#include "validator/checks/jobs/jobs.h"
#include "validator/layouts/facts.h"
#include "validator/state/job_names.h"

static int compare_keys(const void *left, const void *right)
{
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static void check_duplicates(struct check *check, const struct job *job)
{
    VECTOR(uint64_t) keys = {0};
    for (size_t i = 0; i < job->steps.count; i++) {
        const struct step *step = &job->steps.items[i];
        if (step_kind(step, job->release) != STEP_PENDING)
            VECTOR_PUSH(&keys, (uint64_t)step->step_number << 32 | step->step_het_comp);
    }
    VECTOR_SORT(&keys, compare_keys);
    for (size_t i = 1; i < keys.count; i++) {
        const struct step step = {.step_number = (uint32_t)(keys.items[i] >> 32),
                                  .step_het_comp = (uint32_t)keys.items[i]};
        if (keys.items[i] == keys.items[i - 1])
            check_report_job(check, FINDING_STEP_ID_DUPLICATE, 0, job, "Two steps are numbered %s.",
                             step_name(&step, job->release).text);
    }
    VECTOR_FREE(&keys);
}

struct stray_search {
    const struct hostset *job_nodes;
    char stray[HOSTLIST_MAX_NAME + 1];
};

static bool until_stray(const char *host, void *context)
{
    struct stray_search *search = context;
    if (!hostset_has(search->job_nodes, host))
        snprintf(search->stray, sizeof search->stray, "%s", host);
    return !search->stray[0];
}

// `job_nodes` is filled when a step first needs it: most steps' lists are the job's own.
static void check_nodes(struct check *check, const struct job *job, const struct step *step,
                        struct hostset *job_nodes)
{
    const struct step_name name = step_name(step, job->release);
    size_t count;
    if (!step->layout.node_list || hostlist_count(step->layout.node_list, &count, NULL) < 0) {
        check_report_job(check, FINDING_STEP_LAYOUT_MISSING, 0, job,
                         "Step %s has no usable list of nodes.", name.text);
        return;
    }
    if (!count)
        check_report_job(check, FINDING_STEP_OUTSIDE_JOB, 0, job, "Step %s lists no nodes.",
                         name.text);
    if (!step->layout.node_cnt && step_is_charged(step, job->release))
        check_report_job(check, FINDING_STEP_ARRAYS_SHORT, 0, job,
                         "Step %s has tasks on none of its nodes.", name.text);
    const char *held = job->resources.nodes;
    if (!held || strcmp(held, step->layout.node_list) == 0)
        return;
    if (!job_nodes->count && hostset_parse(job_nodes, held, NULL) < 0)
        return;
    struct stray_search search = {.job_nodes = job_nodes};
    hostlist_each(step->layout.node_list, until_stray, &search, NULL);
    const struct conf *conf = check->subject->conf;
    const bool is_unknown = search.stray[0] && conf && !conf_node(conf, search.stray);
    // An extern step keeps its nodes when the job shrinks, and they may be dynamic ones.
    const bool is_fault = step_kind(step, job->release) == STEP_EXTERN
                              ? is_unknown && !conf_setting(conf, "MaxNodeCount")
                              : search.stray[0];
    if (is_fault)
        check_report_job(check, FINDING_STEP_OUTSIDE_JOB, is_unknown ? WITH_UNKNOWN_NODE : 0, job,
                         "Step %s runs on %s, which is not among the job's nodes.", name.text,
                         search.stray);
}

static bool has_cpus_for_each_node(const struct check *check, const struct job *job,
                                   const struct step *step)
{
    // Through 24.11, the CPUs of a step from before 23.11 are worked out without the arrays.
    const bool is_exempt =
        release_from_protocol(step->start_protocol_ver) < STEP_CPU_COUNTS_SINCE &&
        check->target.release <= DERIVES_OLD_STEP_CPUS_THROUGH;
    if (job->release < STEP_CPU_COUNTS_SINCE || is_exempt || !step_is_charged(step, job->release))
        return true;
    return wire_array_sum(&step->cpu_alloc_reps) >= step->layout.node_cnt &&
           !wire_array_has_zero(&step->cpu_alloc_reps);
}

// The field that slurmctld would read past, or null.
static const char *find_short_array(const struct check *check, const struct job *job,
                                    const struct step *step)
{
    if (step->memory_allocated.count && step->memory_allocated.count < step->layout.node_cnt)
        return "memory_allocated";
    if (step->cpu_alloc_values.count < step->cpu_alloc_reps.count)
        return "cpu_alloc_values";
    if (step->layout.present && !has_cpus_for_each_node(check, job, step))
        return "cpu_alloc_reps";
    if (step->layout.cpus_per_task_reps.count < step->layout.cpus_per_task_values.count)
        return "layout.cpus_per_task_reps";
    for (size_t i = 0; step->tres_ids.count && i < STEP_USAGE_ARRAYS; i++)
        if (step->usage[i].count < step->tres_ids.count)
            return "accounting";
    return NULL;
}

static void check_arrays(struct check *check, const struct job *job, const struct step *step)
{
    const char *field = find_short_array(check, job, step);
    if (field)
        check_report_job(check, FINDING_STEP_ARRAYS_SHORT, 0, job,
                         "In step %s, field %s is too short.", step_name(step, job->release).text,
                         field);
    check_step_gres(check, job, step);
}

static enum circumstances ending_of(const struct job *job)
{
    const bool has_failed = job->het_job_id && job_base_state(job) == JOB_NODE_FAIL;
    return (job->batch_flag ? WITH_BATCH : 0) | (has_failed ? WITH_FAILED_COMPONENT : 0);
}

static void check_started(struct check *check, const struct job *job, const struct step *step,
                          struct hostset *job_nodes)
{
    if (step->layout.present)
        check_nodes(check, job, step, job_nodes);
    else if (job->release >= SPECIAL_STEPS_HAVE_LAYOUT_SINCE ||
             step_kind(step, job->release) == STEP_ORDINARY)
        check_report_job(check, FINDING_STEP_LAYOUT_MISSING, WITH_NO_LAYOUT, job,
                         "Step %s has no layout.", step_name(step, job->release).text);
    if (job->release >= STEP_IDS_HAVE_PARTS_SINCE && step->step_number == NO_VAL)
        check_report_job(check, FINDING_STEP_ID_DUPLICATE, WITH_WILDCARD, job,
                         "A step has the reserved number that means any step.");
    if (job_has_ended(job) && job_base_state(job) < JOB_BASE_STATE_COUNT && step->layout.present)
        check_report_job(check, FINDING_STEP_OUTLIVES_JOB, ending_of(job), job,
                         "The record still has step %s.", step_name(step, job->release).text);
}

// From 26.05 a step has its number while it waits.
static bool is_wrongly_pending(const struct step *step, enum release release)
{
    return step_kind(step, release) != STEP_PENDING &&
           (step->layout.present || release < WAITING_STEPS_HAVE_NUMBERS_SINCE);
}

void check_job_steps(struct check *check, const struct job *job)
{
    if (job->steps.count > 1)
        check_duplicates(check, job);
    AUTO(hostset_free) struct hostset job_nodes = {0};
    for (size_t i = 0; i < job->steps.count; i++) {
        const struct step *step = &job->steps.items[i];
        if (step_has_started(step, job->release))
            check_started(check, job, step, &job_nodes);
        else if (is_wrongly_pending(step, job->release))
            check_report_job(check, FINDING_STEP_STATE_WRONG,
                             step_uses_job_cpus(step, job->release) ? WITH_ORDINARY_STEP : 0, job,
                             "Step %s has been given a number or nodes, but is PENDING.",
                             step_name(step, job->release).text);
        check_arrays(check, job, step);
        if (step->layout.net_credential)
            check_report_job(check, FINDING_STEP_CREDENTIAL_SAVED, 0, job,
                             "Step %s holds a network credential.",
                             step_name(step, job->release).text);
    }
}
