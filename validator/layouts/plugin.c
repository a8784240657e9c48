// SPDX-License-Identifier: GPL-2.0-or-later
// Plugins' data in jobs and steps. Select data, and switch data through 24.05, has no length: it
// can be passed only by knowing the plugin that its id names.
#include "validator/layouts/job_constants.h"
#include "validator/layouts/job_layouts.h"

// What a switch plugin writes in place of its data when it has none.
#define SWITCH_DATA_ABSENT 0xdeafdeaf

// The adapter types of IBM's Network Resource Table library.
enum {
    NRT_INFINIBAND,
    NRT_HFI,
    NRT_IP_ONLY,
    NRT_HPCE,
    NRT_KMUX
};

// clang-format off
// Mirrors slurm_ckpt_pack_job() of the checkpoint plugins.
const struct field layout_checkpoint_data[] = {
    U16(plugin_id),
    BYTES(data),
    END,
};

// Mirrors select_p_select_jobinfo_pack() of select/alps.
static const struct field alps_select[] = {
    U8(confirmed),
    U32(reservation_id),
    U64(confirm_cookie),
    END,
};

// Mirrors _select_jobinfo_pack() of select/cray, later select/cray_aries.
static const struct field cray_select[] = {
    BITMAP(blade_map),
    U16(cleaning),
    U8(network_performance_counters),
    BITMAP(used_blades),
    END,
};

// Mirrors select_g_select_jobinfo_pack().
const struct field layout_select_data[] = {
    U32(plugin_id, ONE_OF(SELECT_CONS_RES, SELECT_LINEAR, SELECT_ALPS, SELECT_SERIAL,
                          SELECT_CRAY_LINEAR, SELECT_CRAY_CONS_RES, SELECT_CONS_TRES,
                          SELECT_CRAY_CONS_TRES)),
    INLINE(alps_select, ONLY(R18_08), IF_IS(plugin_id, SELECT_ALPS)),
    INLINE(cray_select, THROUGH(R23_11),
           IF_IS(plugin_id, SELECT_CRAY_LINEAR, SELECT_CRAY_CONS_RES, SELECT_CRAY_CONS_TRES)),
    END,
};

static const struct field generic_interface[] = {STRING(address), STRING(family), STRING(name), END};

// Mirrors the loop in switch_p_pack_jobinfo() of switch/generic.
static const struct field generic_node[] = {
    STRING(name),
    LIST(interfaces, generic_interface, COUNT16),
    END,
};

static const struct field cray_cookies[] = {
    U32(cookie_count),
    TEXTS(cookies),
    ARRAY32(cookie_ids),
    U64(apid),
    U16(access, SINCE(R23_02)),
    END,
};

// Mirrors switch_p_pack_jobinfo() of switch/cray, later switch/cray_aries.
static const struct field cray_switch[] = {
    U32(magic),
    INLINE(cray_cookies, IF_IS_NOT(magic, SWITCH_DATA_ABSENT)),
    END,
};

static const struct field nrt_infiniband_task[] = {
    BYTES(device_name),
    U32(base_lid),
    U8(lmc),
    U32(node_number),
    U8(port_id),
    U32(task_id),
    U16(window_id),
    END,
};

static const struct field nrt_ip_task[] = {
    BYTES(address, IF_SET(is_ipv4)),
    U64(address_high, IF_IS(is_ipv4, 0)),
    U64(address_low, IF_IS(is_ipv4, 0)),
    U32(node_number),
    U16(reserved),
    U32(task_id),
    END,
};

static const struct field nrt_hfi_task[] = {U32(task_id), U16(lid), U8(lpar_id), U8(window_id), END};

static const struct field nrt_hpce_task[] = {
    U32(task_id),
    U16(window_id),
    U32(node_number),
    BYTES(device_name),
    END,
};

static const struct field nrt_user_space_tasks[] = {
    LIST(tasks, nrt_infiniband_task, COUNTED_BY(length), IF_IS(adapter_type, NRT_INFINIBAND)),
    LIST(tasks, nrt_ip_task, COUNTED_BY(length), IF_IS(adapter_type, NRT_IP_ONLY)),
    LIST(tasks, nrt_hfi_task, COUNTED_BY(length), IF_IS(adapter_type, NRT_HFI)),
    LIST(tasks, nrt_hpce_task, COUNTED_BY(length), IF_IS(adapter_type, NRT_HPCE, NRT_KMUX)),
    END,
};

// Mirrors _pack_tableinfo() of switch/nrt.
static const struct field nrt_table[] = {
    BYTES(adapter_name),
    U32(adapter_type),
    U16(context_id),
    U32(instance),
    U64(network_id),
    BYTES(protocol_name),
    U16(table_id),
    U32(length),
    LIST(tasks, nrt_ip_task, COUNTED_BY(length), IF_IS(is_user_space, 0)),
    INLINE(nrt_user_space_tasks, IF_SET(is_user_space)),
    END,
};

static const struct field nrt_tables[] = {
    U32(job_key),
    U8(bulk_transfer),
    U32(bulk_transfer_resources),
    U16(cau_indexes),
    U16(immediate_slots),
    U8(is_ipv4),
    U8(is_user_space),
    U16(tables_per_task),
    U32(num_tasks),
    LIST(tables, nrt_table, COUNTED_BY(tables_per_task)),
    END,
};

// Mirrors nrt_pack_jobinfo().
static const struct field nrt_switch[] = {
    U32(magic),
    INLINE(nrt_tables, IF_IS_NOT(magic, SWITCH_DATA_ABSENT)),
    END,
};

// Mirrors _pack_slingshot_limits().
static const struct field slingshot_limit[] = {U16(max), U16(reserved), U16(default), END};

// Mirrors _pack_comm_profile().
static const struct field slingshot_profile[] = {
    U32(service_id),
    U16(vni0),
    U16(vni1),
    U16(vni2),
    U16(vni3),
    U32(traffic_classes),
    STRING(device_name),
    END,
};

// Mirrors _pack_hsn_nic().
static const struct field slingshot_nic[] = {
    U32(node_index),
    U32(address_type),
    STRING(address),
    U16(numa_node),
    STRING(device_name),
    END,
};

// Mirrors _pack_hwcoll().
static const struct field slingshot_collectives[] = {
    U32(job_id),
    U32(step_number),
    TEXT(multicast_token),
    TEXT(fabric_manager_url),
    U32(addresses_per_job),
    U32(num_nodes),
    END,
};

static const struct field slingshot_network[] = {
    ARRAY16(vnis),
    U32(traffic_classes),
    GROUP(txqs, slingshot_limit),
    GROUP(tgqs, slingshot_limit),
    GROUP(eqs, slingshot_limit),
    GROUP(cts, slingshot_limit),
    GROUP(tles, slingshot_limit),
    GROUP(ptes, slingshot_limit),
    GROUP(les, slingshot_limit),
    GROUP(acs, slingshot_limit),
    U32(depth),
    LIST(profiles, slingshot_profile, PLAIN_COUNT32),
    BITMAP(vni_pids, ONLY(R23_02)),
    U32(flags, SINCE(R23_02)),
    LIST(nics, slingshot_nic, PLAIN_COUNT32, SINCE(R23_02)),
    GROUP(collectives, slingshot_collectives, FLAG8, SINCE(R23_11)),
    END,
};

// Mirrors switch_p_pack_jobinfo() of switch/hpe_slingshot, which in 24.05 is
// switch_p_pack_stepinfo().
static const struct field slingshot_switch[] = {
    U32(version),
    INLINE(slingshot_network, IF_IS_NOT(version, SWITCH_DATA_ABSENT)),
    END,
};

// Mirrors switch_g_pack_jobinfo(), which in 24.05 is switch_g_pack_stepinfo().
const struct field layout_step_switch_data[] = {
    U32(plugin_id, ONE_OF(SWITCH_NONE, SWITCH_GENERIC, SWITCH_CRAY, SWITCH_NRT, SWITCH_SLINGSHOT,
                          SWITCH_NVIDIA_IMEX)),
    LIST(nodes, generic_node, PLAIN_COUNT32, THROUGH(R20_02), IF_IS(plugin_id, SWITCH_GENERIC)),
    INLINE(cray_switch, THROUGH(R23_11), IF_IS(plugin_id, SWITCH_CRAY)),
    INLINE(nrt_switch, ONLY(R18_08), IF_IS(plugin_id, SWITCH_NRT)),
    INLINE(slingshot_switch, SINCE(R22_05), IF_IS(plugin_id, SWITCH_SLINGSHOT)),
    U32(channel, SINCE(R24_05), IF_IS(plugin_id, SWITCH_NVIDIA_IMEX)),
    END,
};
