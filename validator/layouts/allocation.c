// SPDX-License-Identifier: GPL-2.0-or-later
// What jobs and steps hold: CPUs and memory, and generic resources.
#include "validator/layouts/job_constants.h"
#include "validator/layouts/job_layouts.h"

// clang-format off
// Mirrors pack_job_resources().
const struct field layout_job_resources[] = {
    U32(nhosts),
    U32(ncpus),
    U32(next_step_node_index, SINCE(R24_11)),
    U32(node_req),
    STRING(nodes),
    U8(whole_node),
    U16(threads_per_core, SINCE(R21_08)),
    U16(cr_type, SINCE(R21_08)),
    ARRAY32(cpu_array_reps),
    ARRAY16(cpu_array_value),
    ARRAY16(cpus),
    ARRAY16(cpus_used),
    ARRAY64(memory_allocated),
    ARRAY64(memory_used),
    ARRAY16(sockets_per_node),
    ARRAY16(cores_per_socket),
    ARRAY32(sock_core_rep_count),
    BITMAP(core_bitmap),
    BITMAP(core_bitmap_used),
    BITMAP(node_bitmap, SINCE(R24_05), THROUGH(R25_11)),
    ARRAY32(node_ranks, SINCE(R26_05)),
    END,
};

static const struct field one_count[] = {U64(), END};

// A shared resource, such as shards, is also counted for each device of a node.
static const struct field device_counts[] = {
    U8(has_counts),
    ARRAY64(counts, IF_SET(has_counts)),
    END,
};

// Mirrors one element of gres_job_state_pack(), which through 20.11 is
// gres_plugin_job_state_pack().
const struct field layout_job_gres[] = {
    U32(magic, ONE_OF(GRES_MAGIC)),
    U32(plugin_id),
    U16(cpus_per_gres),
    U16(flags, SINCE(R19_05)),
    U64(gres_per_job),
    U64(gres_per_node),
    U64(gres_per_socket),
    U64(gres_per_task),
    U64(mem_per_gres),
    U16(ntasks_per_gres, SINCE(R20_11)),
    U64(total_gres),
    STRING(type_name),
    U32(node_cnt),
    U8(has_node_counts),
    ARRAY64(node_counts, IF_SET(has_node_counts)),
    U8(has_devices),
    LIST(devices, layout_of_bitmap, COUNTED_BY(node_cnt), IF_SET(has_devices)),
    LIST(device_counts, device_counts, COUNTED_BY(node_cnt), SINCE(R23_11)),
    U8(has_step_devices),
    LIST(step_devices, layout_of_bitmap, COUNTED_BY(node_cnt), IF_SET(has_step_devices)),
    U8(has_step_counts),
    LIST(step_counts, one_count, COUNTED_BY(node_cnt), IF_SET(has_step_counts)),
    LIST(step_device_counts, device_counts, COUNTED_BY(node_cnt), SINCE(R23_11)),
    END,
};

// Mirrors one element of gres_step_state_pack(), which through 20.11 is
// gres_plugin_step_state_pack().
const struct field layout_step_gres[] = {
    U32(magic, ONE_OF(GRES_MAGIC)),
    U32(plugin_id),
    U16(cpus_per_gres),
    U16(flags, SINCE(R19_05)),
    U64(gres_per_step),
    U64(gres_per_node),
    U64(gres_per_socket),
    U64(gres_per_task),
    U64(mem_per_gres),
    U64(total_gres),
    STRING(type_name, SINCE(R24_05)),
    U32(node_cnt),
    BITMAP(nodes_in_use),
    U8(has_node_counts),
    ARRAY64(node_counts, IF_SET(has_node_counts)),
    U8(has_devices),
    LIST(devices, layout_of_bitmap, COUNTED_BY(node_cnt), IF_SET(has_devices)),
    LIST(device_counts, device_counts, COUNTED_BY(node_cnt), SINCE(R23_11)),
    END,
};
