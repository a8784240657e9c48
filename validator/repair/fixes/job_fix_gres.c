// SPDX-License-Identifier: GPL-2.0-or-later
// Works out how much of each device a job and its steps hold, from their counts for each node.
#include "validator/repair/fixes/job_edits.h"
#include "validator/repair/fixes/job_fix.h"

// Gives all of `total` to the node's one device. How it was split between several is not known.
static bool set_share(struct editor *record, const struct field_path *list, size_t node,
                      const struct wire_bitmap *devices, uint64_t total)
{
    const struct field_path *flag = FIELD_IN(list, node, FIELD(device_counts, has_counts));
    const struct field_path *path = FIELD_IN(list, node, FIELD(device_counts, counts));
    if (!editor_find(record, flag) || editor_number(record, path) ||
        wire_bitmap_count(devices) != 1 || devices->size / 4 > devices->digits)
        return false;
    AUTO_FREE uint64_t *counts = xcalloc(devices->size, sizeof *counts);
    for (uint32_t i = 0; i < devices->size; i++)
        counts[i] = wire_bitmap_test(devices, i) ? total : 0;
    editor_set(record, flag, 1);
    return editor_set_array(record, path, counts, devices->size);
}

// A step's GRES has device_counts under the same name as a job's, and no counts for steps.
static bool set_shares(struct editor *record, const struct field_path *list, size_t index,
                       const struct gres *gres)
{
    const struct field_path *own = FIELD_IN(list, index, FIELD(job_gres, device_counts));
    const struct field_path *steps = FIELD_IN(list, index, FIELD(job_gres, step_device_counts));
    const size_t nodes = MIN(gres->devices.count, gres->node_counts.count);
    bool changed = false;
    for (size_t node = 0; gres_is_shared(gres) && node < nodes; node++) {
        const struct wire_bitmap *devices = &gres->devices.items[node];
        changed |= set_share(record, own, node, devices, wire_array_at(&gres->node_counts, node));
        if (node >= gres->step_devices.count || !gres->step_devices.items[node].hex)
            continue;
        const struct field_path *taken =
            FIELD_IN(FIELD_IN(list, index, FIELD(job_gres, step_counts)), node, NULL);
        changed |= set_share(record, steps, node, devices, editor_number(record, taken));
    }
    return changed;
}

unsigned job_fix_gres_shares(struct job_fix *fix)
{
    const struct job *job = fix->job;
    struct editor *record = fix->record;
    bool changed = false;
    for (size_t i = 0; i < job->gres_requested.count; i++)
        changed |= set_shares(record, FIELD(job, gres_requested), i, &job->gres_requested.items[i]);
    for (size_t i = 0; i < job->gres_allocated.count; i++)
        changed |= set_shares(record, FIELD(job, gres_allocated), i, &job->gres_allocated.items[i]);
    for (size_t s = 0; s < job->steps.count; s++) {
        const struct step *step = &job->steps.items[s];
        for (size_t i = 0; i < step->gres_allocated.count; i++)
            changed |= set_shares(record, STEP_FIELD(s, gres_allocated), i,
                                  &step->gres_allocated.items[i]);
    }
    return changed ? ACTION_CORRECTED : 0;
}
