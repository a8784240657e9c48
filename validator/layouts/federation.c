// SPDX-License-Identifier: GPL-2.0-or-later
// fed_mgr_state.
#include "validator/layouts/file_layouts.h"
#include "validator/layouts/job_layouts.h"

// One for each possible cluster id, and one for the unused id 0.
enum {
    SIBLING_SLOTS = 64
};

// Mirrors slurmdb_pack_cluster_accounting_rec().
static const struct field period[] = {
    U64(alloc_secs), GROUP(tres, layout_tres), U64(down_secs),
    U64(idle_secs),  U64(over_secs),           U64(planned_down_secs),
    TIME(start),     U64(planned_secs),        END,
};

// Mirrors slurmdb_pack_cluster_rec().
static const struct field cluster_fields[] = {
    LIST(accounting, period, COUNT32),
    U16(classification),
    STRING(control_host),
    U32(control_port),
    U16(dimensions),
    LIST(features, layout_of_string, COUNT32),
    STRING(federation),
    U32(sibling_id),
    U32(sibling_state),
    U8(sync_received, SINCE(R19_05)),
    U8(sync_sent, SINCE(R19_05)),
    U32(flags),
    U16(id, SINCE(R24_11)),
    STRING(name),
    STRING(nodes),
    U32(select_plugin_id, THROUGH(R23_11)),
    GROUP(root_association, layout_association),
    U16(protocol_version),
    U8(receiving),
    U8(sending),
    STRING(tres),
    END,
};

static const struct field cluster[] = {
    INLINE(cluster_fields, THROUGH(R24_05)),
    INLINE(cluster_fields, FLAG8, SINCE(R24_11)),
    END,
};

// Mirrors slurmdb_pack_federation_rec().
static const struct field federation[] = {
    STRING(name),
    U32(flags),
    LIST(clusters, cluster, COUNT32),
    END,
};

// Mirrors the start of fed_mgr_state_save().
const struct field layout_federation_header[] = {
    TIME(saved),
    GROUP(federation, federation, FLAG8),
    END,
};

static const struct field update_count[] = {U32(), END};
static const struct field update_time[] = {TIME(), END};

// Mirrors _pack_fed_job_info().
static const struct field shared_job[] = {
    U32(locked_by),
    U32(job_id),
    U64(siblings_active),
    U64(siblings_viable),
    LIST(updates, update_count, FIXED(SIBLING_SLOTS)),
    LIST(update_times, update_time, FIXED(SIBLING_SLOTS)),
    END,
};

// A sibling's job that depends on jobs here.
// Mirrors _pack_remote_dep_job().
static const struct field dependent_job[] = {
    U32(array_job_id),
    U32(array_task_id),
    LIST(dependencies, layout_dependency, PLAIN_COUNT32),
    STRING(dependency),
    U8(is_array),
    U32(job_id, THROUGH(R25_05)),
    TEXT(name),
    U64(sluid, SINCE(R25_11)),
    U32(job_id, SINCE(R25_11)),
    U32(step_number, SINCE(R25_11)),
    U32(step_het_comp, SINCE(R25_11)),
    U32(user_id),
    END,
};

// This is a record and not more header because slurmctld survives a fault in it.
// Mirrors _dump_fed_job_list() and _dump_remote_dep_job_list().
const struct field layout_federation_work[] = {
    LIST(shared_jobs, shared_job, COUNT32),
    LIST(dependent_jobs, dependent_job, COUNT32, SINCE(R20_02)),
    END,
};
