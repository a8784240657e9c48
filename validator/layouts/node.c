// SPDX-License-Identifier: GPL-2.0-or-later
// node_state.
#include "validator/layouts/file_layouts.h"
#include "validator/layouts/job_constants.h"

// A login node that fetches its configuration through sackd.
// Mirrors _pack_node() in sackd_mgr.c.
static const struct field sackd_node[] = {
    U16(protocol_version), TIME(last_update),        STRING(hostname),
    STRING(address),       U16(port, SINCE(R25_05)), END,
};

// Mirrors dump_all_node_state().
const struct field layout_node_header[] = {
    TIME(saved),
    STRING(suspend_exc_nodes, SINCE(R23_02)),
    STRING(suspend_exc_parts, SINCE(R23_02)),
    STRING(suspend_exc_states, SINCE(R23_02)),
    LIST(sackd_nodes, sackd_node, COUNT32, SINCE(R23_11)),
    U32(node_table_size, SINCE(R26_05)),
    END,
};

static const struct field gres_affinity[] = {
    BITMAP(cores),
    BITMAP(devices),
    BITMAP(reserved_cores, SINCE(R24_05)),
    END,
};

static const struct field gres_topology[] = {
    U16(count),
    LIST(affinity, gres_affinity, COUNTED_BY(count)),
    ARRAY64(allocated),
    ARRAY64(available),
    ARRAY32(type_ids),
    TEXTS(type_names),
    END,
};

// Mirrors one element of gres_node_state_pack(), which through 20.11 is
// gres_plugin_node_state_pack().
static const struct field gres[] = {
    U32(magic, ONE_OF(GRES_MAGIC)),
    U32(plugin_id),
    U32(config_flags, SINCE(R23_02)),
    U64(available),
    U8(has_bitmap, ONLY(R18_08)),
    U16(bitmap_size, SINCE(R19_05)),
    GROUP(topology, gres_topology, SINCE(R23_02)),
    END,
};

// Mirrors _dump_node_state() through 23.11, node_record_pack() in 24.05, and then
// node_record_pack_state().
const struct field layout_node[] = {
    U32(index, SINCE(R26_05)),
    TIME(cert_last_renewal, SINCE(R25_05)),
    TEXT(cert_token, SINCE(R24_11)),
    STRING(address),
    STRING(name),
    STRING(hostname),
    TEXT(comment, SINCE(R20_11)),
    TEXT(extra, SINCE(R21_08)),
    TEXT(reason),
    STRING(features),
    STRING(active_features),
    STRING(gres),
    TEXT(instance_id, SINCE(R23_11)),
    TEXT(instance_type, SINCE(R23_11)),
    STRING(cpu_spec_list),
    U32(next_state),
    U32(node_state),
    U32(cpu_bind),
    U32(suspend_time, SINCE(R26_05)),
    U16(cpus),
    U16(boards),
    U16(total_cores, SINCE(R25_05)),
    U16(sockets),
    U16(cores_per_socket),
    U16(core_spec_count),
    U64(mem_spec_limit, SINCE(R24_11)),
    U16(threads_per_core),
    U64(real_memory),
    U16(reserved_cores_per_gpu, SINCE(R24_05)),
    BITMAP(gpu_reserved_cores, SINCE(R24_05)),
    U32(tmp_disk),
    STRING(topology, SINCE(R25_05)),
    STRING(orig_topology, ONLY(R25_11)),
    U32(reason_uid),
    TIME(reason_time),
    TIME(resume_after, SINCE(R23_02)),
    TIME(boot_request_time),
    TIME(power_save_request_time, SINCE(R20_11)),
    TIME(last_busy, SINCE(R24_05)),
    TIME(last_response, SINCE(R19_05)),
    STRING(parameters, SINCE(R25_11)),
    U16(port, SINCE(R23_11)),
    STRING(power_action, SINCE(R26_05)),
    U16(protocol_version),
    U16(cpus_per_core, SINCE(R24_05)),
    TEXT(mcs_label),
    LIST(gres_state, gres, COUNT16),
    U32(weight, SINCE(R22_05)),
    END,
};
