// SPDX-License-Identifier: GPL-2.0-or-later
// Fixes of what a job and its steps hold. A count of what is in use that comes back too low only
// lets steps share CPUs, and makes slurmctld log an underflow.
#include "lib/slurm/hostlist.h"
#include "validator/repair/fixes/job_edits.h"
#include "validator/repair/fixes/job_fix.h"

static bool names_nodes(const char *list, uint32_t count)
{
    size_t listed;
    return count && hostlist_count(list, &listed, NULL) == 0 && listed == count;
}

// Makes an array `count` long, with the first `kept` of its values and then zeroes.
static bool resize(struct editor *record, const struct field_path *path, uint32_t kept,
                   uint32_t count)
{
    const struct wire_array array = tree_array(record->tree, editor_find(record, path));
    AUTO_FREE uint64_t *values = xcalloc(count, sizeof *values);
    for (uint32_t i = 0; i < MIN(MIN(kept, array.count), count); i++)
        values[i] = wire_array_at(&array, i);
    return editor_set_array(record, path, values, count);
}

static bool set_no_cores_used(struct editor *record, uint32_t cores)
{
    AUTO_FREE char *hex = xasprintf("0x%0*d", (int)((cores + 3) / 4), 0);
    return editor_set_bitmap(record, FIELD(job, resources_core_bitmap_used), cores, hex);
}

// The CPUs of each node are saved twice: in full, and as runs of equal values.
static bool rebuild_cpus(struct editor *record, const struct job_resources *resources)
{
    const struct wire_array *reps = &resources->cpu_array_reps;
    const bool has_runs = reps->count == resources->cpu_array_value.count &&
                          wire_array_sum(reps) == resources->nhosts &&
                          !wire_array_has_zero(&resources->cpu_array_value);
    const bool has_cpus = resources->cpus.count == resources->nhosts;
    if (has_cpus == has_runs)
        return false;
    AUTO_FREE uint64_t *values = xcalloc(resources->nhosts, sizeof *values);
    uint32_t count = 0;
    if (has_runs) {
        for (uint32_t run = 0; run < reps->count; run++)
            for (uint64_t i = 0; i < wire_array_at(reps, run); i++)
                values[count++] = wire_array_at(&resources->cpu_array_value, run);
        return editor_set_array(record, FIELD(job, resources_cpus), values, count);
    }
    for (; count < resources->nhosts; count++)
        values[count] = wire_array_at(&resources->cpus, count);
    const bool changed =
        editor_set_array(record, FIELD(job, resources_cpu_array_value), values, count);
    for (uint32_t i = 0; i < count; i++)
        values[i] = 1;
    return editor_set_array(record, FIELD(job, resources_cpu_array_reps), values, count) || changed;
}

static bool rebuild_resources(struct editor *record, const struct job *job)
{
    const struct job_resources *resources = &job->resources;
    const uint32_t nodes = resources->nhosts;
    bool changed = false;
    if (!names_nodes(resources->nodes, nodes)) {
        if (!names_nodes(job->nodes, nodes))
            return false;
        changed = editor_set_string(record, FIELD(job, resources_nodes), job->nodes);
    }
    changed |= rebuild_cpus(record, resources);
    if (resources->cpus_used.count < nodes)
        changed |= resize(record, FIELD(job, resources_cpus_used), nodes, nodes);
    if (resources->memory_used.count && resources->memory_used.count < nodes)
        changed |= resize(record, FIELD(job, resources_memory_used), nodes, nodes);
    if (resources->node_ranks.count && resources->node_ranks.count != nodes)
        changed |= editor_clear(record, FIELD(job, resources_node_ranks));
    // The digits bound the size, which may be wrong itself.
    const struct wire_bitmap *cores = &resources->core_bitmap;
    if (resources->core_bitmap_used.size < cores->size && cores->size / 4 <= cores->digits)
        changed |= set_no_cores_used(record, cores->size);
    return changed;
}

// A run's allocation does not change, but its use by steps does.
static unsigned restore_resources(struct job_fix *fix)
{
    struct editor *record = fix->record;
    const struct editor *other_copy = job_is_active(fix->job) ? job_fix_other_copy(fix) : NULL;
    if (!other_copy || !job_edit_is_same_run(record, other_copy))
        return 0;
    const struct job *older = &fix->source->reader.job;
    const struct job_resources *resources = &older->resources;
    if (!job_is_active(older) || resources->cpus.count != resources->nhosts ||
        !resources->present || !editor_copy(record, FIELD(job, resources), other_copy))
        return 0;
    if (older->next_step_id != fix->job->next_step_id ||
        older->steps.count != fix->job->steps.count) {
        resize(record, FIELD(job, resources_cpus_used), 0, resources->cpus_used.count);
        resize(record, FIELD(job, resources_memory_used), 0, resources->memory_used.count);
        if (resources->core_bitmap_used.size / 4 <= resources->core_bitmap_used.digits)
            set_no_cores_used(record, resources->core_bitmap_used.size);
    }
    return ACTION_PART_RESTORED;
}

unsigned job_fix_resources(struct job_fix *fix)
{
    const unsigned restored = restore_resources(fix);
    if (restored)
        return restored;
    return rebuild_resources(fix->record, fix->job) ? ACTION_CORRECTED : 0;
}

unsigned job_fix_missing_resources(struct job_fix *fix)
{
    return job_is_active(fix->job) ? restore_resources(fix)
                                   : job_edit_clear(fix->record, fix->repair->saved);
}

static bool clear_if_malformed(struct editor *record, const struct field_path *path,
                               const char *list)
{
    size_t count;
    return list && hostlist_count(list, &count, NULL) < 0 && editor_clear(record, path);
}

static unsigned fix_side_lists(struct editor *record, const struct job *job)
{
    bool changed = clear_if_malformed(record, FIELD(job, nodes_completing), job->nodes_completing);
    changed |= clear_if_malformed(record, FIELD(job, nodes_in_prolog), job->nodes_in_prolog);
    changed |= clear_if_malformed(record, FIELD(job, nodes_resizing), job->nodes_resizing);
    // It could now start on nodes that its owner did not choose.
    if (clear_if_malformed(record, FIELD(job, details_req_nodes), job->details.req_nodes))
        return ACTION_CORRECTED | job_edit_hold(record);
    return changed ? ACTION_CORRECTED : 0;
}

unsigned job_fix_node_list(struct job_fix *fix)
{
    const unsigned side_lists = fix_side_lists(fix->record, fix->job);
    if (side_lists)
        return side_lists;
    const struct job_resources *resources = &fix->job->resources;
    const char *nodes = names_nodes(resources->nodes, resources->nhosts) ? resources->nodes : NULL;
    if (!nodes && job_is_active(fix->job))
        return 0;
    return editor_set_string(fix->record, FIELD(job, nodes), nodes) ? ACTION_CORRECTED : 0;
}

static bool pad_usage(struct editor *record, size_t index, const struct step *step)
{
    static const struct field_path *const figures[STEP_USAGE_ARRAYS] = {
        FIELD(step, accounting_in_max),       FIELD(step, accounting_in_max_node),
        FIELD(step, accounting_in_max_task),  FIELD(step, accounting_in_min),
        FIELD(step, accounting_in_min_node),  FIELD(step, accounting_in_min_task),
        FIELD(step, accounting_in_total),     FIELD(step, accounting_out_max),
        FIELD(step, accounting_out_max_node), FIELD(step, accounting_out_max_task),
        FIELD(step, accounting_out_min),      FIELD(step, accounting_out_min_node),
        FIELD(step, accounting_out_min_task), FIELD(step, accounting_out_total)};
    const uint32_t count = step->tres_ids.count;
    bool changed = false;
    for (size_t i = 0; i < STEP_USAGE_ARRAYS; i++)
        if (step->usage[i].count < count)
            changed |= resize(record, FIELD_IN(FIELD(job, steps), index, figures[i]), count, count);
    return changed;
}

// Shares the step's CPUs out evenly.
static bool rebuild_step_cpus(struct editor *record, size_t index, const struct step *step)
{
    const uint64_t nodes = step->layout.node_cnt;
    if (!nodes || (step->cpu_alloc_values.count >= step->cpu_alloc_reps.count &&
                   wire_array_sum(&step->cpu_alloc_reps) >= nodes))
        return false;
    const uint64_t cpus = editor_number(record, STEP_FIELD(index, cpu_count));
    const uint64_t each = (cpus + nodes - 1) / nodes; // NOLINT(*.DivideZero): tested above
    bool changed = editor_set_array(record, STEP_FIELD(index, cpu_alloc_reps), &nodes, 1);
    changed |= editor_set_array(record, STEP_FIELD(index, cpu_alloc_values), &each, 1);
    return changed;
}

unsigned job_fix_step_arrays(struct job_fix *fix)
{
    struct editor *record = fix->record;
    bool changed = false;
    for (size_t i = 0; i < fix->job->steps.count; i++) {
        const struct step *step = &fix->job->steps.items[i];
        const uint32_t nodes = step->layout.node_cnt;
        changed |= pad_usage(record, i, step);
        if (step->memory_allocated.count && step->memory_allocated.count < nodes)
            changed |= resize(record, STEP_FIELD(i, memory_allocated), nodes, nodes);
        if (step_uses_job_cpus(step, fix->job->release))
            changed |= rebuild_step_cpus(record, i, step);
    }
    return changed ? ACTION_CORRECTED : 0;
}
