// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/repair/fixes/job_fix.h"

#include "validator/layouts/facts.h"
#include "validator/repair/fixes/job_edits.h"
#include "validator/state/job_limits.h"

#define NICE_OFFSET UINT32_C(0x80000000)

const struct editor *mend_donor(struct patient *patient)
{
    if (patient->earlier_actions & (ACTION_BORROWED | ACTION_RESTORED))
        return NULL;
    const struct source *source =
        sources_find_job(&patient->repair->job_sources, patient->job->job_id);
    if (!source || source->reader.job.user_id != patient->job->user_id)
        return NULL;
    patient->source = source;
    editor_load(patient->donor, source->reader.record.bytes, source->reader.record.length);
    return patient->donor;
}

static bool borrow(struct patient *patient, const struct field_path *path)
{
    const struct editor *donor = mend_donor(patient);
    return donor && editor_copy(patient->record, path, donor);
}

// cons_tres took the place of cons_res, and neither saves any data after its id.
static bool renew_select(struct editor *record, const struct field_path *path)
{
    return record->release >= CONS_RES_REMOVED_SINCE &&
           editor_number(record, path) == SELECT_CONS_RES &&
           editor_set(record, path, SELECT_CONS_TRES);
}

static unsigned mend_ranges(struct patient *patient)
{
    const struct job *job = patient->job;
    struct editor *record = patient->record;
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
    return changed ? ACTION_MENDED : 0;
}

// A running job's end_time is its time limit's, and a finished job's is in the past.
static enum job_base_state infer_state(const struct patient *patient)
{
    const struct job *job = patient->job;
    const struct editor *record = patient->record;
    const int64_t end = (int64_t)editor_number(record, FIELD(job, end_time));
    if (end && end <= patient->repair->saved && !job->steps.count)
        return editor_number(record, FIELD(job, exit_code)) || !job->nodes ? JOB_FAILED
                                                                           : JOB_COMPLETE;
    if (!job->nodes || !job->resources.present)
        return JOB_PENDING;
    const bool is_suspended = editor_number(record, FIELD(job, suspend_time)) &&
                              !editor_number(record, FIELD(job, priority));
    return is_suspended ? JOB_SUSPENDED : JOB_RUNNING;
}

static unsigned mend_state(struct patient *patient)
{
    if (job_base_state(patient->job) < JOB_BASE_STATE_COUNT ||
        !editor_set(patient->record, FIELD(job, job_state), infer_state(patient)))
        return 0;
    return ACTION_STATE_INFERRED | job_edit_hold(patient->record);
}

static unsigned mend_partition(struct patient *patient)
{
    if (editor_number(patient->record, FIELD(job, partition)))
        return 0;
    if (borrow(patient, FIELD(job, partition)))
        return ACTION_BORROWED;
    if (!editor_set_string(patient->record, FIELD(job, partition), patient->repair->any_partition))
        return 0;
    return ACTION_PARTITION_GUESSED | job_edit_hold(patient->record);
}

static unsigned mend_fields(struct patient *patient)
{
    unsigned actions = mend_ranges(patient);
    actions |= mend_state(patient);
    return actions | mend_partition(patient);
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

static unsigned mend_details(struct patient *patient)
{
    const struct job *job = patient->job;
    const struct editor *donor = mend_donor(patient);
    if (donor && editor_number(donor, FIELD(job, details_multi_core)))
        return editor_copy(patient->record, FIELD(job, details), donor) ? ACTION_BORROWED : 0;
    if (!job->details.present && !job_is_active(job))
        return 0;
    if (!job->details.present)
        add_details(patient->record, job->resources.nhosts);
    add_multi_core(patient->record);
    return job->details.present ? ACTION_MENDED : ACTION_DETAILS_INVENTED;
}

static unsigned mend_credentials(struct patient *patient)
{
    bool changed = false;
    for (size_t i = 0; i < patient->job->steps.count; i++)
        if (patient->job->steps.items[i].layout.net_credential)
            changed |= editor_clear(patient->record, STEP_FIELD(i, layout_net_credential));
    return changed ? ACTION_MENDED : 0;
}

// Job ids are distinct by now, so it is the SLUID that two records share. slurmctld needs none.
static unsigned mend_sluid(struct patient *patient)
{
    return editor_set(patient->record, FIELD(job, sluid), 0) ? ACTION_MENDED : 0;
}

static unsigned mend_reason(struct patient *patient)
{
    return editor_clear(patient->record, FIELD(job, state_reason)) ? ACTION_MENDED : 0;
}

// The default may be fewer CPUs than the job needs, so its owner must look before it runs.
static unsigned mend_cpus_per_task(struct patient *patient)
{
    const struct field_path *path = FIELD(job, details_orig_cpus_per_task);
    if (borrow(patient, path))
        return ACTION_BORROWED;
    if (!editor_set(patient->record, path, NO_VAL16))
        return 0;
    return ACTION_MENDED | job_edit_hold(patient->record);
}

// From the end, so that each removal leaves the earlier indices as they are.
static unsigned mend_variables(struct patient *patient)
{
    bool changed = false;
    for (size_t i = patient->job->details.env_sup.count; i-- > 0;)
        if (!patient->job->details.env_sup.items[i])
            changed |=
                editor_clear(patient->record, FIELD_IN(FIELD(job, details_env_sup), i, NULL));
    return changed ? ACTION_MENDED : 0;
}

static unsigned clear_flag(struct editor *record, const struct field_path *path, uint64_t flag)
{
    return editor_set(record, path, editor_number(record, path) & ~flag) ? ACTION_MENDED : 0;
}

static unsigned mend_cron_flag(struct patient *patient)
{
    return clear_flag(patient->record, FIELD(job, bit_flags), JOB_BIT_CRON);
}

static unsigned mend_schedule(struct patient *patient)
{
    return borrow(patient, FIELD(job, details_cron)) ? ACTION_BORROWED : mend_cron_flag(patient);
}

static unsigned mend_identity(struct patient *patient)
{
    if (borrow(patient, FIELD(job, identity)))
        return ACTION_BORROWED;
    return editor_clear(patient->record, FIELD(job, identity)) ? ACTION_MENDED : 0;
}

static bool recount_ports(struct editor *record, const struct field_path *path, const char *ports)
{
    const size_t count = job_count_ports(ports);
    return count > editor_number(record, path) && count < NO_VAL16 &&
           editor_set(record, path, count);
}

static unsigned mend_port_counts(struct patient *patient)
{
    const struct job *job = patient->job;
    bool changed = recount_ports(patient->record, FIELD(job, resv_port_cnt), job->resv_ports);
    for (size_t i = 0; i < job->steps.count; i++)
        changed |= recount_ports(patient->record, STEP_FIELD(i, resv_port_cnt),
                                 job->steps.items[i].resv_ports);
    return changed ? ACTION_MENDED : 0;
}

static unsigned mend_requeue_flag(struct patient *patient)
{
    return clear_flag(patient->record, FIELD(job, job_state), JOB_FLAG_REQUEUE);
}

static unsigned mend_configuring_flag(struct patient *patient)
{
    return clear_flag(patient->record, FIELD(job, job_state), JOB_FLAG_CONFIGURING);
}

static unsigned mend_step_states(struct patient *patient)
{
    bool changed = false;
    for (size_t i = 0; i < patient->job->steps.count; i++) {
        const struct step *step = &patient->job->steps.items[i];
        if (step->layout.present && !step_has_started(step, patient->job->release) &&
            step_kind(step, patient->job->release) != STEP_PENDING)
            changed |= editor_set(patient->record, STEP_FIELD(i, step_state), JOB_RUNNING);
    }
    return changed ? ACTION_MENDED : 0;
}

// A job that has a directory of its own is no task of an array, though it may head one.
static unsigned mend_array_ids(struct patient *patient)
{
    const struct job *job = patient->job;
    struct editor *record = patient->record;
    if (!VECTOR_SEARCH(&patient->repair->directories, &job->job_id, job_ids_compare))
        return 0;
    if (job->array.present)
        return editor_set(record, FIELD(job, array_job_id), job->job_id) ? ACTION_MENDED : 0;
    bool changed = editor_set(record, FIELD(job, array_job_id), 0);
    changed |= editor_set(record, FIELD(job, array_task_id), NO_VAL);
    return changed ? ACTION_MENDED : 0;
}

unsigned mend(struct patient *patient, const struct finding *finding)
{
    static unsigned (*const mends[FINDING_COUNT])(struct patient *) = {
        [FINDING_JOB_RESOURCES_MISSING] = mend_missing_resources,
        [FINDING_JOB_RESOURCES_REJECTED] = mend_resources,
        [FINDING_JOB_RESOURCES_SHORT] = mend_resources,
        [FINDING_JOB_CPU_USE_MISSING] = mend_resources,
        [FINDING_JOB_CORES_SHORT] = mend_resources,
        [FINDING_JOB_NODE_COUNT_WRONG] = mend_resources,
        [FINDING_JOB_NODES_MALFORMED] = mend_node_list,
        [FINDING_JOB_NODES_MISSING] = mend_node_list,
        [FINDING_JOB_GRES_SHARES_MISSING] = mend_gres_shares,
        [FINDING_JOB_FIELD_INVALID] = mend_fields,
        [FINDING_JOB_DETAILS_MISSING] = mend_details,
        [FINDING_JOB_ID_DUPLICATE] = mend_sluid,
        [FINDING_JOB_REASON_UNKNOWN] = mend_reason,
        [FINDING_JOB_CRON_ENTRY_MISSING] = mend_cron_flag,
        [FINDING_JOB_SCHEDULE_INVALID] = mend_schedule,
        [FINDING_JOB_IDENTITY_INVALID] = mend_identity,
        [FINDING_JOB_PORTS_MISCOUNTED] = mend_port_counts,
        [FINDING_JOB_REQUEUE_FLAG_STALE] = mend_requeue_flag,
        [FINDING_JOB_CONFIGURING_FLAG_STALE] = mend_configuring_flag,
        [FINDING_JOB_CPUS_PER_TASK_ZERO] = mend_cpus_per_task,
        [FINDING_JOB_VARIABLE_MISSING] = mend_variables,
        [FINDING_ARRAY_ID_MISSING] = mend_array_ids,
        [FINDING_STEP_STATE_WRONG] = mend_step_states,
        [FINDING_STEP_ARRAYS_SHORT] = mend_step_arrays,
        [FINDING_STEP_CREDENTIAL_SAVED] = mend_credentials,
    };
    const size_t id = (size_t)(finding->kind - catalog);
    return mends[id] ? mends[id](patient) : 0;
}
