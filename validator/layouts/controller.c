// SPDX-License-Identifier: GPL-2.0-or-later
// The controller's small files: partitions, reservations, triggers, and those of a single record.
#include "validator/layouts/file_layouts.h"
#include "validator/layouts/job_layouts.h"

// Mirrors the start of dump_all_part_state(), trigger_state_save() and others.
const struct field layout_date_header[] = {
    TIME(saved),
    END,
};

// Mirrors _dump_part_state(), which in later releases calls part_record_pack().
const struct field layout_partition[] = {
    U32(cpu_bind),
    STRING(name),
    U32(grace_time),
    U32(max_time),
    U32(default_time),
    U32(max_cpus_per_node),
    U32(max_cpus_per_socket, SINCE(R23_02)),
    U32(max_nodes),
    U32(min_nodes),
    U16(flags, THROUGH(R23_11)),
    U32(flags, SINCE(R24_05)),
    U16(max_share),
    U16(over_time_limit),
    U16(preempt_mode),
    U16(priority_job_factor),
    U16(priority_tier),
    U16(state_up),
    U16(select_parameters),
    TEXT(allow_accounts),
    TEXT(allow_groups),
    STRING(allow_qos),
    STRING(qos),
    STRING(allow_alloc_nodes),
    STRING(alternate),
    TEXT(deny_accounts),
    STRING(deny_qos),
    STRING(nodes),
    STRING(topology, SINCE(R25_05)),
    END,
};

// Mirrors dump_all_resv_state().
const struct field layout_reservation_header[] = {
    TIME(saved),
    U32(id_sequence),
    END,
};

// Mirrors _pack_resv(), when it is called to save state.
const struct field layout_reservation[] = {
    TEXT(accounts),
    TEXT(burst_buffer),
    TEXT(comment, SINCE(R23_02)),
    U32(core_count),
    TIME(end_time),
    STRING(features),
    U64(flags),
    STRING(licenses),
    U32(max_start_delay, SINCE(R20_02)),
    STRING(name),
    U32(node_count),
    STRING(nodes),
    STRING(partition),
    U32(purge_comp_time, SINCE(R20_02)),
    U32(watts, THROUGH(R25_05)),
    TIME(first_start_time),
    STRING(tres_text),
    TEXT(users),
    TEXT(groups, SINCE(R20_11)),
    STRING(qos, SINCE(R25_11)),
    STRING(allowed_partitions, SINCE(R25_11)),
    U8(account_not, THROUGH(R20_02)),
    STRING(associations),
    U32(boot_time),
    GROUP(cores, layout_job_resources, UNLESS_NO_VAL),
    U32(duration),
    U8(full_nodes, THROUGH(R20_02)),
    U32(id),
    TIME(previous_start_time),
    TIME(start_time),
    TIME(idle_start_time, SINCE(R20_02)),
    STRING(tres),
    U8(user_not, THROUGH(R20_02)),
    U32(controller_flags, SINCE(R20_11)),
    LIST(gres, layout_job_gres, COUNT16, SINCE(R23_11)),
    END,
};

// Mirrors _dump_trigger_state().
const struct field layout_trigger[] = {
    U8(controller_failed),
    U8(backup_failed),
    U8(slurmdbd_failed),
    U8(database_failed),
    U16(flags),
    U32(id),
    U16(resource_type, ONE_OF(1, 2, 3, 4, 5, 6, 7)),
    STRING(resource),
    U32(events),
    TIME(time),
    U32(user_id),
    U32(group_id),
    TEXT(program),
    U8(progress, ONE_OF(0, 1, 2)),
    END,
};

// Mirrors dump_config_state_lite().
const struct field layout_last_config[] = {
    TIME(saved),
    STRING(accounting_storage_type),
    END,
};

// Mirrors _write_last_decay_ran() of priority/multifactor.
const struct field layout_last_decay[] = {
    TIME(last_ran),
    TIME(last_reset),
    END,
};

// From 24.11, "NAME|ID".
// Mirrors _create_clustername_file().
const struct field layout_cluster_name[] = {
    REST(name),
    END,
};

static const struct field burst_buffer[] = {
    TEXT(account),
    TIME(create_time),
    U32(id),
    TEXT(name),
    STRING(partition),
    STRING(pool),
    STRING(qos),
    U32(user_id),
    U32(group_id, SINCE(R23_02)),
    U64(size),
    END,
};

// Mirrors _save_bb_state() of burst_buffer/lua.
const struct field layout_burst_buffers[] = {
    LIST(buffers, burst_buffer, PLAIN_COUNT32),
    END,
};

static const struct field job_vni[] = {
    U32(job_id),
    U16(vni),
    END,
};

// The file has a version of its own, which 23.11 raised to 2.
// Mirrors switch_p_save() of switch/hpe_slingshot.
const struct field layout_slingshot_state[] = {
    U32(version, ONE_OF(1, 2)),
    U16(vni_min),
    U16(vni_max),
    U16(vni_last),
    BITMAP(vnis_in_use),
    LIST(job_vnis, job_vni, PLAIN_COUNT32),
    ARRAY32(jobs_with_collectives, IF_IS(version, 2)),
    END,
};

// Mirrors _heartbeat_thread().
const struct field layout_heartbeat[] = {
    TIME(saved),
    U64(controller_index),
    END,
};
