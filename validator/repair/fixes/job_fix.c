// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/repair/fixes/job_fix.h"

#include "validator/layouts/facts.h"
#include "validator/repair/fixes/job_edits.h"
#include "validator/state/job_limits.h"

#define NICE_OFFSET UINT32_C(0x80000000)

const struct editor *job_fix_other_copy(struct job_fix *fix)
{
    if (fix->earlier_actions & (ACTION_PART_RESTORED | ACTION_RESTORED))
        return NULL;
    const struct source *source = sources_find_job(&fix->repair->job_sources, fix->job->job_id);
    if (!source || source->reader.job.user_id != fix->job->user_id)
        return NULL;
    fix->source = source;
    editor_load(fix->other_copy, source->reader.record.bytes, source->reader.record.length);
    return fix->other_copy;
}

static bool restore_field(struct job_fix *fix, const struct field_path *path)
{
    const struct editor *other_copy = job_fix_other_copy(fix);
    return other_copy && editor_copy(fix->record, path, other_copy);
}

// cons_tres took the place of cons_res, and neither saves any data after its id.
static bool renew_select(struct editor *record, const struct field_path *path)
{
    return record->release >= CONS_RES_REMOVED_SINCE &&
           editor_number(record, path) == SELECT_CONS_RES &&
           editor_set(record, path, SELECT_CONS_TRES);
}

static unsigned fix_ranges(struct job_fix *fix)
{
    const struct job *job = fix->job;
    struct editor *record = fix->record;
    bool changed = renew_select(record, FIELD(job, select_plugin_id));
    for (const struct job_limit *limit = job_limits; limit->field; limit++)
        if (job_limit_value(limit, job) > limit->most)
            changed |= editor_set(record, limit->field, limit->replacement);
    uint32_t next_step = 0;
    for (size_t i = 0; i < job->steps.count; i++) {
        const struct step *step = &job->steps.items[i];
        changed |= renew_select(record, STEP_FIELD(i, select_plugin_id));
        for (const struct job_limit *limit = step_limits; limit->field; limit++)
            if (job_limit_value(limit, step) > limit->most)
                changed |= editor_set(record, FIELD_IN(FIELD(job, steps), i, limit->field),
                                      limit->replacement);
        if (step->step_number < MOST_NEXT_STEP_ID)
            next_step = MAX(next_step, step->step_number + 1);
    }
    if (job->next_step_id > MOST_NEXT_STEP_ID)
        changed |= editor_set(record, FIELD(job, next_step_id), next_step);
    return changed ? ACTION_CORRECTED : 0;
}

// A running job's end_time is its time limit's, and a finished job's is in the past.
static enum job_base_state infer_state(const struct job_fix *fix)
{
    const struct job *job = fix->job;
    const struct editor *record = fix->record;
    const int64_t end = (int64_t)editor_number(record, FIELD(job, end_time));
    if (end && end <= fix->repair->saved && !job->steps.count)
        return editor_number(record, FIELD(job, exit_code)) || !job->nodes ? JOB_FAILED
                                                                           : JOB_COMPLETE;
    if (!job->nodes || !job->resources.present)
        return JOB_PENDING;
    const bool is_suspended = editor_number(record, FIELD(job, suspend_time)) &&
                              !editor_number(record, FIELD(job, priority));
    return is_suspended ? JOB_SUSPENDED : JOB_RUNNING;
}

static unsigned fix_state(struct job_fix *fix)
{
    if (job_base_state(fix->job) < JOB_BASE_STATE_COUNT ||
        !editor_set(fix->record, FIELD(job, job_state), infer_state(fix)))
        return 0;
    return ACTION_STATE_INFERRED | job_edit_hold(fix->record);
}

static unsigned fix_partition(struct job_fix *fix)
{
    if (editor_number(fix->record, FIELD(job, partition)))
        return 0;
    if (restore_field(fix, FIELD(job, partition)))
        return ACTION_PART_RESTORED;
    if (!editor_set_string(fix->record, FIELD(job, partition), fix->repair->any_partition))
        return 0;
    return ACTION_PARTITION_GUESSED | job_edit_hold(fix->record);
}

static unsigned fix_fields(struct job_fix *fix)
{
    unsigned actions = fix_ranges(fix);
    actions |= fix_state(fix);
    return actions | fix_partition(fix);
}

static void add_multi_core(struct editor *record)
{
    editor_add(record, FIELD(job, details_multi_core));
    editor_set(record, FIELD(job, details_multi_core_boards_per_node), NO_VAL16);
    editor_set(record, FIELD(job, details_multi_core_sockets_per_board), NO_VAL16);
    editor_set(record, FIELD(job, details_multi_core_sockets_per_node), NO_VAL16);
    editor_set(record, FIELD(job, details_multi_core_cores_per_socket), NO_VAL16);
    editor_set(record, FIELD(job, details_multi_core_threads_per_core), NO_VAL16);
    editor_set(record, FIELD(job, details_multi_core_ntasks_per_board), UINT16_MAX);
    editor_set(record, FIELD(job, details_multi_core_ntasks_per_socket), UINT16_MAX);
    editor_set(record, FIELD(job, details_multi_core_ntasks_per_core), UINT16_MAX);
}

// Enough for a job that has its nodes to run to its end. It may not be requeued.
static void add_details(struct editor *record, uint32_t nodes)
{
    editor_add(record, FIELD(job, details));
    editor_set(record, FIELD(job, details_min_nodes), nodes);
    editor_set(record, FIELD(job, details_orig_min_cpus), nodes);
    editor_set(record, FIELD(job, details_orig_max_cpus), NO_VAL);
    editor_set(record, FIELD(job, details_orig_cpus_per_task), 1);
    editor_set(record, FIELD(job, details_cpus_per_task), 1);
    editor_set(record, FIELD(job, details_core_spec), NO_VAL16);
    editor_set(record, FIELD(job, details_nice), NICE_OFFSET);
    editor_set(record, FIELD(job, details_submit_time),
               editor_number(record, FIELD(job, start_time)));
}

static unsigned fix_details(struct job_fix *fix)
{
    const struct job *job = fix->job;
    const struct editor *other_copy = job_fix_other_copy(fix);
    if (other_copy && editor_number(other_copy, FIELD(job, details_multi_core)))
        return editor_copy(fix->record, FIELD(job, details), other_copy) ? ACTION_PART_RESTORED : 0;
    if (!job->details.present && !job_is_active(job))
        return 0;
    if (!job->details.present)
        add_details(fix->record, job->resources.nhosts);
    add_multi_core(fix->record);
    return job->details.present ? ACTION_CORRECTED : ACTION_DETAILS_DEFAULTED;
}

static unsigned fix_credentials(struct job_fix *fix)
{
    bool changed = false;
    for (size_t i = 0; i < fix->job->steps.count; i++)
        if (fix->job->steps.items[i].layout.net_credential)
            changed |= editor_clear(fix->record, STEP_FIELD(i, layout_net_credential));
    return changed ? ACTION_CORRECTED : 0;
}

// Job ids are distinct by now, so it is the SLUID that two records share. slurmctld needs none.
static unsigned fix_sluid(struct job_fix *fix)
{
    return editor_set(fix->record, FIELD(job, sluid), 0) ? ACTION_CORRECTED : 0;
}

static unsigned fix_reason(struct job_fix *fix)
{
    return editor_clear(fix->record, FIELD(job, state_reason)) ? ACTION_CORRECTED : 0;
}

// The default may be fewer CPUs than the job needs, so its owner must look before it runs.
static unsigned fix_cpus_per_task(struct job_fix *fix)
{
    const struct field_path *path = FIELD(job, details_orig_cpus_per_task);
    if (restore_field(fix, path))
        return ACTION_PART_RESTORED;
    if (!editor_set(fix->record, path, NO_VAL16))
        return 0;
    return ACTION_CORRECTED | job_edit_hold(fix->record);
}

// From the end, so that each removal leaves the earlier indices as they are.
static unsigned fix_variables(struct job_fix *fix)
{
    bool changed = false;
    for (size_t i = fix->job->details.env_sup.count; i-- > 0;)
        if (!fix->job->details.env_sup.items[i])
            changed |= editor_clear(fix->record, FIELD_IN(FIELD(job, details_env_sup), i, NULL));
    return changed ? ACTION_CORRECTED : 0;
}

static unsigned clear_flag(struct editor *record, const struct field_path *path, uint64_t flag)
{
    return editor_set(record, path, editor_number(record, path) & ~flag) ? ACTION_CORRECTED : 0;
}

static unsigned fix_cron_flag(struct job_fix *fix)
{
    return clear_flag(fix->record, FIELD(job, bit_flags), JOB_BIT_CRON);
}

static unsigned fix_schedule(struct job_fix *fix)
{
    return restore_field(fix, FIELD(job, details_cron)) ? ACTION_PART_RESTORED : fix_cron_flag(fix);
}

static unsigned fix_identity(struct job_fix *fix)
{
    if (restore_field(fix, FIELD(job, identity)))
        return ACTION_PART_RESTORED;
    return editor_clear(fix->record, FIELD(job, identity)) ? ACTION_CORRECTED : 0;
}

static bool recount_ports(struct editor *record, const struct field_path *path, const char *ports)
{
    const size_t count = job_count_ports(ports);
    return count > editor_number(record, path) && count < NO_VAL16 &&
           editor_set(record, path, count);
}

static unsigned fix_port_counts(struct job_fix *fix)
{
    const struct job *job = fix->job;
    bool changed = recount_ports(fix->record, FIELD(job, resv_port_cnt), job->resv_ports);
    for (size_t i = 0; i < job->steps.count; i++)
        changed |= recount_ports(fix->record, STEP_FIELD(i, resv_port_cnt),
                                 job->steps.items[i].resv_ports);
    return changed ? ACTION_CORRECTED : 0;
}

static unsigned fix_requeue_flag(struct job_fix *fix)
{
    return clear_flag(fix->record, FIELD(job, job_state), JOB_FLAG_REQUEUE);
}

static unsigned fix_configuring_flag(struct job_fix *fix)
{
    return clear_flag(fix->record, FIELD(job, job_state), JOB_FLAG_CONFIGURING);
}

static unsigned fix_step_states(struct job_fix *fix)
{
    bool changed = false;
    for (size_t i = 0; i < fix->job->steps.count; i++) {
        const struct step *step = &fix->job->steps.items[i];
        if (step->layout.present && !step_has_started(step, fix->job->release) &&
            step_kind(step, fix->job->release) != STEP_PENDING)
            changed |= editor_set(fix->record, STEP_FIELD(i, step_state), JOB_RUNNING);
    }
    return changed ? ACTION_CORRECTED : 0;
}

// A job that has a directory of its own is no task of an array, though it may head one.
static unsigned fix_array_ids(struct job_fix *fix)
{
    const struct job *job = fix->job;
    struct editor *record = fix->record;
    if (!VECTOR_SEARCH(&fix->repair->directories, &job->job_id, job_ids_compare))
        return 0;
    if (job->array.present)
        return editor_set(record, FIELD(job, array_job_id), job->job_id) ? ACTION_CORRECTED : 0;
    bool changed = editor_set(record, FIELD(job, array_job_id), 0);
    changed |= editor_set(record, FIELD(job, array_task_id), NO_VAL);
    return changed ? ACTION_CORRECTED : 0;
}

unsigned job_fix_apply(struct job_fix *fix, const struct finding *finding)
{
    static unsigned (*const fixes[FINDING_COUNT])(struct job_fix *) = {
        [FINDING_JOB_RESOURCES_MISSING] = job_fix_missing_resources,
        [FINDING_JOB_RESOURCES_REJECTED] = job_fix_resources,
        [FINDING_JOB_RESOURCES_SHORT] = job_fix_resources,
        [FINDING_JOB_CPU_USE_MISSING] = job_fix_resources,
        [FINDING_JOB_CORES_SHORT] = job_fix_resources,
        [FINDING_JOB_NODE_COUNT_WRONG] = job_fix_resources,
        [FINDING_JOB_NODES_MALFORMED] = job_fix_node_list,
        [FINDING_JOB_NODES_MISSING] = job_fix_node_list,
        [FINDING_JOB_GRES_SHARES_MISSING] = job_fix_gres_shares,
        [FINDING_JOB_FIELD_INVALID] = fix_fields,
        [FINDING_JOB_DETAILS_MISSING] = fix_details,
        [FINDING_JOB_ID_DUPLICATE] = fix_sluid,
        [FINDING_JOB_REASON_UNKNOWN] = fix_reason,
        [FINDING_JOB_CRON_ENTRY_MISSING] = fix_cron_flag,
        [FINDING_JOB_SCHEDULE_INVALID] = fix_schedule,
        [FINDING_JOB_IDENTITY_INVALID] = fix_identity,
        [FINDING_JOB_PORTS_MISCOUNTED] = fix_port_counts,
        [FINDING_JOB_REQUEUE_FLAG_STALE] = fix_requeue_flag,
        [FINDING_JOB_CONFIGURING_FLAG_STALE] = fix_configuring_flag,
        [FINDING_JOB_CPUS_PER_TASK_ZERO] = fix_cpus_per_task,
        [FINDING_JOB_VARIABLE_MISSING] = fix_variables,
        [FINDING_ARRAY_ID_MISSING] = fix_array_ids,
        [FINDING_STEP_STATE_WRONG] = fix_step_states,
        [FINDING_STEP_ARRAYS_SHORT] = job_fix_step_arrays,
        [FINDING_STEP_CREDENTIAL_SAVED] = fix_credentials,
    };
    const size_t id = (size_t)(finding->kind - catalog);
    return fixes[id] ? fixes[id](fix) : 0;
}

static unsigned fix_any_resources(struct job_fix *fix)
{
    return fix->job->resources.present ? job_fix_resources(fix) : 0;
}

static unsigned fix_absent_resources(struct job_fix *fix)
{
    return fix->job->resources.present || !job_is_active(fix->job) ? 0
                                                                   : job_fix_missing_resources(fix);
}

static unsigned fix_absent_details(struct job_fix *fix)
{
    return fix->job->details.has_multi_core ? 0 : fix_details(fix);
}

static unsigned fix_idle_configuring_flag(struct job_fix *fix)
{
    return fix->job->nodes ? 0 : fix_configuring_flag(fix);
}

unsigned job_fix_blindly(struct job_fix *fix, unsigned index)
{
    static unsigned (*const fixes[])(struct job_fix *) = {
        fix_any_resources, fix_absent_resources, fix_absent_details,  fix_fields,
        job_fix_node_list, job_fix_gres_shares,  job_fix_step_arrays, fix_step_states,
        fix_port_counts,   fix_variables,        fix_credentials,     fix_idle_configuring_flag,
    };
    _Static_assert(ARRAY_SIZE(fixes) == JOB_FIX_BLIND_COUNT, "the ladder counts these");
    return fixes[index](fix);
}
