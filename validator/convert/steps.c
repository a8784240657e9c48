// SPDX-License-Identifier: GPL-2.0-or-later
// Each default is what the newer slurmctld gives the field when it loads the older state.
#include "validator/convert/steps.h"

#include "validator/convert/rules.h"
#include "validator/layouts/file_layouts.h"
#include "validator/layouts/job_constants.h"
#include "validator/layouts/job_layouts.h"

// clang-format off
#define JOB(path, ...)         {layout_job, (path), __VA_ARGS__}
#define NODE(path, ...)        {layout_node, (path), __VA_ARGS__}
#define PARTITION(path, ...)   {layout_partition, (path), __VA_ARGS__}
#define RESERVATION(path, ...) {layout_reservation, (path), __VA_ARGS__}
#define CACHE(path, ...)       {layout_accounting_cache, (path), __VA_ARGS__}
#define IN(layout, path, ...)  {(layout), (path), __VA_ARGS__}
#define NO_MORE                {.layout = NULL}

#define BIT(number)     (UINT64_C(1) << (number))
#define DERIVED         .loss = LOSS_NONE
#define ASKS_FOR(words) .loss = LOSS_REQUEST, .what = (words)
#define BOTH_WAYS(rule) .up = (rule), .down = (rule)
#define RENUMBERED(...) .renumbering = (const struct renumbering[]){__VA_ARGS__, {0, 0}}

static const struct field_change to_23_02[] = {
    JOB("bit_flags", .new_bits = BIT(34) | BIT(36) | BIT(37), DERIVED),
    JOB("details.job_size_bitmap", ASKS_FOR("a list of node counts in --nodes")),
    JOB("licenses_requested", DERIVED),
    JOB("state_reason", .first_new_value = 199, .down = rule_signal_was_exit_code, DERIVED),
    JOB("state_reason_prev_db", .first_new_value = 199, DERIVED),
    NODE("gres_state.config_flags", DERIVED),
    NODE("gres_state.topology", DERIVED),
    PARTITION("flags", .new_bits = BIT(7), .what = "PowerDownOnIdle"),
    PARTITION("max_cpus_per_socket", .initial = INFINITE32),
    CACHE("resources.allocated", RENUMBERED({NO_VAL16, NO_VAL})),
    CACHE("resources.own_share.allowed", RENUMBERED({NO_VAL16, NO_VAL})),
    CACHE("resources.shares.allowed", RENUMBERED({NO_VAL16, NO_VAL})),
    IN(layout_trigger, "events", .new_bits = BIT(21) | BIT(22), .what = "--draining and --resume"),
    NO_MORE,
};

static const struct field_change to_23_11[] = {
    JOB("bit_flags", .new_bits = BIT(38), ASKS_FOR("--gres-flags=one-task-per-sharing")),
    JOB("bit_flags", .new_bits = BIT(39), .what = "--gres-flags=multiple-tasks-per-sharing"),
    JOB("bit_flags", .new_bits = BIT(40), ASKS_FOR("--gres-flags=allow-task-sharing")),
    JOB("cpus_per_tres", BOTH_WAYS(rule_respell_gres)),
    JOB("mem_per_tres", BOTH_WAYS(rule_respell_gres)),
    JOB("tres_per_job", BOTH_WAYS(rule_respell_gres)),
    JOB("tres_per_node", BOTH_WAYS(rule_respell_gres)),
    JOB("tres_per_socket", BOTH_WAYS(rule_respell_gres)),
    JOB("tres_per_task", .up = rule_respell_gres, .down = rule_respell_gres_without_cpus),
    JOB("gres_allocated.device_counts", DERIVED),
    JOB("gres_allocated.step_device_counts", DERIVED),
    JOB("gres_requested.device_counts", DERIVED),
    JOB("gres_requested.step_device_counts", DERIVED),
    JOB("identity", DERIVED),
    JOB("prolog_launch_time", DERIVED),
    JOB("select.plugin_id", .up = rule_replace_cons_res),
    JOB("state_reason", .first_new_value = 200, DERIVED),
    JOB("state_reason_prev_db", .first_new_value = 200, DERIVED),
    JOB("steps.cpu_alloc_reps", DERIVED),
    JOB("steps.cpu_alloc_values", DERIVED),
    JOB("steps.cpus_per_tres", BOTH_WAYS(rule_respell_gres)),
    JOB("steps.mem_per_tres", BOTH_WAYS(rule_respell_gres)),
    JOB("steps.tres_per_node", BOTH_WAYS(rule_respell_gres)),
    JOB("steps.tres_per_socket", BOTH_WAYS(rule_respell_gres)),
    JOB("steps.tres_per_step", BOTH_WAYS(rule_respell_gres)),
    JOB("steps.tres_per_task", BOTH_WAYS(rule_respell_gres)),
    JOB("steps.flags", .new_bits = BIT(7) | BIT(8) | BIT(9), DERIVED),
    JOB("steps.gres_allocated.device_counts", DERIVED),
    JOB("steps.gres_requested.device_counts", DERIVED),
    JOB("steps.layout.cpus_per_task_reps", DERIVED),
    JOB("steps.layout.cpus_per_task_values", DERIVED),
    JOB("steps.layout.net_credential", DERIVED),
    JOB("steps.select.plugin_id", .up = rule_replace_cons_res),
    NODE("port", .down = rule_is_lost_if_dynamic),
    RESERVATION("flags", .new_bits = BIT(37) | BIT(38), DERIVED),
    CACHE("associations.left", DERIVED),
    CACHE("associations.lineage", DERIVED),
    CACHE("associations.right", DERIVED),
    NO_MORE,
};

// --exclusive=mcs became a bit of its own, and the kinds can be combined since.
#define WHOLE_NODE RENUMBERED({3, 4}, {1, 1}, {2, 2}, {1, 3}, {1, 5}, {2, 6}, {1, 7})

static const struct field_change to_24_05[] = {
    JOB("bit_flags", .new_bits = BIT(7), DERIVED),
    JOB("bit_flags", .new_bits = BIT(41), .what = "--stepmgr"),
    JOB("details.plane_size", .down = rule_plane_size_of_multi_core, DERIVED),
    JOB("details.resv_port_cnt", .initial = NO_VAL16, ASKS_FOR("--resv-ports for a whole job")),
    JOB("details.segment_size", ASKS_FOR("--segment")),
    JOB("details.whole_node", .new_bits = BIT(3), WHOLE_NODE, ASKS_FOR("--exclusive=topo")),
    JOB("node_bitmap", DERIVED),
    JOB("node_cnt", DERIVED),
    JOB("resources.node_bitmap", DERIVED),
    JOB("resources.whole_node", .new_bits = BIT(3), WHOLE_NODE, DERIVED),
    JOB("state_reason", .first_new_value = 201, DERIVED),
    JOB("state_reason_prev_db", .first_new_value = 201, DERIVED),
    JOB("steps.gres_allocated.type_name", DERIVED),
    JOB("steps.gres_requested.type_name", DERIVED),
    NODE("cpus_per_core", DERIVED),
    NODE("last_busy", DERIVED),
    NODE("node_state", .new_bits = BIT(27), DERIVED),
    PARTITION("flags", .new_bits = BIT(16), .what = "ExclusiveTopo"),
    RESERVATION("flags", .new_bits = BIT(39), .what = "USER_DELETE"),
    IN(layout_federation_header, "federation.clusters.select_plugin_id",
       .down = rule_select_plugin, DERIVED),
    NO_MORE,
};

static const struct field_change to_24_11[] = {
    JOB("db_flags", BOTH_WAYS(rule_start_received)),
    JOB("db_index", .down = rule_index_only_if_received),
    JOB("details.ntasks_per_tres", DERIVED),
    JOB("details.oom_kill_step", .initial = NO_VAL16, ASKS_FOR("--oom-kill-step")),
    JOB("details.qos_req", .down = rule_is_lost_if_list, .what = "all but one QOS of a list"),
    JOB("resources.next_step_node_index", DERIVED),
    JOB("steps[]", .down = rule_drop_waiting_step, DERIVED), // its srun asks again
    NODE("mem_spec_limit", .down = rule_is_lost_if_dynamic),
    PARTITION("flags", .new_bits = BIT(18) | BIT(19), DERIVED),
    RESERVATION("flags", .new_bits = BIT(41), DERIVED),
    IN(layout_federation_header, "federation.clusters.id", DERIVED),
    NO_MORE,
};

// Three of these bits had another meaning in some older release.
static const struct field_change to_25_05[] = {
    JOB("bit_flags", .new_bits = BIT(24), ASKS_FOR("--external")),
    JOB("bit_flags", .new_bits = BIT(42), DERIVED),
    JOB("details.resv_req", DERIVED),
    JOB("job_state", .new_bits = BIT(9), DERIVED),
    JOB("licenses", .down = rule_is_lost_if_licenses_are_complex,
        ASKS_FOR("a choice of licenses, or a hierarchical resource")),
    JOB("licenses_allocated", DERIVED),
    JOB("select", DERIVED),
    JOB("select.plugin_id", .down = rule_select_plugin),
    JOB("steps.flags", .new_bits = BIT(10) | BIT(11), DERIVED),
    JOB("steps.select", DERIVED),
    JOB("steps.select.plugin_id", .down = rule_select_plugin),
    NODE("node_state", .new_bits = BIT(4), .what = "the state EXTERNAL"),
    NODE("total_cores", .up = rule_total_cores, DERIVED),
    RESERVATION("flags", .new_bits = BIT(42), DERIVED),
    NO_MORE,
};

static const struct field_change to_25_11[] = {
    JOB("bit_flags", .new_bits = BIT(43), ASKS_FOR("--spread-segments")),
    JOB("bit_flags", .new_bits = BIT(44), ASKS_FOR("--consolidate-segments")),
    JOB("bit_flags", .new_bits = BIT(45), ASKS_FOR("--requeue=expedite")),
    JOB("bit_flags", .new_bits = BIT(46), DERIVED),
    JOB("db_flags", .new_bits = BIT(5), DERIVED),
    JOB("details.dependencies.parsed_array_task_id", DERIVED),
    JOB("job_state", .new_bits = BIT(24), DERIVED),
    JOB("resources.cr_type", BOTH_WAYS(rule_move_linear_bit)),
    JOB("sluid", .up = rule_sluid_is_db_index, DERIVED),
    JOB("step_het_comp", .initial = NO_VAL),
    JOB("step_number", .initial = NO_VAL),
    NODE("orig_topology", DERIVED),
    RESERVATION("controller_flags", .new_bits = BIT(6) | BIT(7), DERIVED),
    RESERVATION("watts", .initial = NO_VAL),
    IN(layout_federation_work, "dependent_jobs.dependencies.parsed_array_task_id", DERIVED),
    IN(layout_federation_work, "dependent_jobs.sluid", DERIVED),
    IN(layout_federation_work, "dependent_jobs.step_het_comp", .initial = NO_VAL),
    IN(layout_federation_work, "dependent_jobs.step_number", .initial = NO_VAL),
    NO_MORE,
};

static const struct field_change to_26_05[] = {
    JOB("bit_flags", .new_bits = BIT(47) | BIT(51), DERIVED),
    JOB("container_type", ASKS_FOR("--container-type")),
    JOB("details.cpus_per_task", .up = rule_cpus_per_task_as_submitted, DERIVED),
    JOB("details.max_cpus", .up = rule_max_cpus_as_submitted, DERIVED),
    JOB("details.mem_update_delay", ASKS_FOR("--mem-update")),
    JOB("details.mem_update_margin", ASKS_FOR("--mem-update")),
    JOB("details.min_cpus", .up = rule_min_cpus_as_submitted, DERIVED),
    JOB("details.pn_min_cpus", .up = rule_node_cpus_as_submitted, DERIVED),
    JOB("details.pn_min_memory", .up = rule_memory_as_submitted, DERIVED),
    JOB("job_state", .new_bits = JOB_FLAG_RESIZING, .what = "a change of memory that is under way"),
    JOB("node_bitmap", .down = rule_bitmap_of_nodes, DERIVED),
    JOB("resources.node_bitmap", .down = rule_bitmap_of_nodes, DERIVED),
    JOB("steps.cyclic_alloc", .down = rule_is_cyclic, DERIVED),
    JOB("steps.flags", .new_bits = BIT(12), DERIVED),
    JOB("steps[]", .down = rule_drop_waiting_step, .what = "steps that had not started"),
    NODE("index", .initial = NO_VAL, DERIVED),
    NODE("orig_topology", DERIVED),
    NODE("suspend_time", .down = rule_is_lost_if_dynamic),
    IN(layout_node_header, "node_table_size", DERIVED),
    NO_MORE,
};

static const struct field_change to_26_11[] = {
    JOB("alloc_partition", .up = rule_first_partition, DERIVED),
    JOB("bit_flags", .new_bits = BIT(48) | BIT(49) | BIT(50), .up = rule_allow_overcommit, DERIVED),
    JOB("partition", .down = rule_allocated_partition_first),
    JOB("steps.launch_sent", .initial = 1),
    NO_MORE,
};

const struct field_change changes_of_any_step[] = {
    JOB("start_protocol_ver", BOTH_WAYS(rule_protocol_of_job)),
    JOB("steps.layout.start_protocol_ver", .down = rule_no_newer_protocol),
    JOB("steps.start_protocol_ver", .down = rule_no_newer_protocol),
    JOB("steps.switch", BOTH_WAYS(rule_drop_step_switch_data), .loss = LOSS_PLUGIN_DATA, .what = "switch"),
    JOB("switch_data", BOTH_WAYS(rule_drop_job_plugin_data), .loss = LOSS_PLUGIN_DATA, .what = "switch"),
    JOB("topology_data", BOTH_WAYS(rule_drop_job_plugin_data), .loss = LOSS_PLUGIN_DATA, .what = "topology"),
    NODE("protocol_version", .down = rule_no_newer_protocol),
    IN(layout_federation_header, "federation.clusters.protocol_version", .down = rule_no_newer_protocol),
    IN(layout_node_header, "sackd_nodes.protocol_version", .down = rule_no_newer_protocol),
    NO_MORE,
};
// clang-format on

const struct field_change *step_changes(enum release release)
{
    static const struct field_change *const steps[RELEASE_NEWEST + 1] = {
        [R23_02] = to_23_02, [R23_11] = to_23_11, [R24_05] = to_24_05, [R24_11] = to_24_11,
        [R25_05] = to_25_05, [R25_11] = to_25_11, [R26_05] = to_26_05, [R26_11] = to_26_11,
    };
    return steps[release];
}
