// SPDX-License-Identifier: GPL-2.0-or-later
// A step, stored inside its job's record.
#include "validator/layouts/job_layouts.h"

// clang-format off
static const struct field node_task_ids[] = {ARRAY32(), END};

// Which tasks run on which nodes.
// Mirrors pack_slurm_step_layout().
static const struct field task_layout[] = {
    STRING(front_end),
    STRING(node_list),
    U32(node_cnt),
    U16(start_protocol_ver),
    U32(task_cnt),
    U32(task_dist),
    LIST(task_ids, node_task_ids, COUNTED_BY(node_cnt)),
    ARRAY16(cpus_per_task_values, SINCE(R23_11)),
    ARRAY32(cpus_per_task_reps, SINCE(R23_11)),
    TEXT(net_credential, SINCE(R23_11)),
    END,
};

static const struct field launch_data_through_19_05[] = {
    GROUP(layout, task_layout, FLAG16),
    GROUP(switch, layout_step_switch_data),
    END,
};

// Mirrors slurmdb_pack_tres_rec().
const struct field layout_tres[] = {
    U64(alloc_secs),
    U64(count),
    U32(id),
    STRING(name),
    STRING(type),
    END,
};

// Mirrors jobacctinfo_pack().
static const struct field accounting[] = {
    U32(user_cpu_sec, THROUGH(R20_11)),
    U64(user_cpu_sec, SINCE(R21_08)),
    U32(user_cpu_usec),
    U32(sys_cpu_sec, THROUGH(R20_11)),
    U64(sys_cpu_sec, SINCE(R21_08)),
    U32(sys_cpu_usec),
    U32(act_cpufreq),
    U64(consumed_energy),
    ARRAY32(tres_ids),
    LIST(tres, layout_tres, COUNT32),
    ARRAY64(in_max),
    ARRAY64(in_max_node),
    ARRAY64(in_max_task),
    ARRAY64(in_min),
    ARRAY64(in_min_node),
    ARRAY64(in_min_task),
    ARRAY64(in_total),
    ARRAY64(out_max),
    ARRAY64(out_max_node),
    ARRAY64(out_max_task),
    ARRAY64(out_min),
    ARRAY64(out_min_node),
    ARRAY64(out_min_task),
    ARRAY64(out_total),
    END,
};

static const struct field opaque_switch_data[] = {BYTES(data), END};

// Mirrors dump_job_step_state() through 24.05, and then _pack_step_state().
const struct field layout_step[] = {
    U32(step_number),
    U32(step_het_comp, SINCE(R20_11)),
    U16(cyclic_alloc, THROUGH(R25_11)),
    U32(srun_pid),
    U16(port),
    U16(ckpt_interval, THROUGH(R19_05)),
    U16(cpus_per_task),
    TEXT(container, SINCE(R21_08)),
    TEXT(container_id, SINCE(R23_02)),
    TEXT(container_type, SINCE(R26_05)),
    U16(resv_port_cnt),
    U16(step_state),
    U16(start_protocol_ver),
    U8(no_kill, THROUGH(R20_02)),
    U32(flags, SINCE(R20_11)),
    ARRAY32(cpu_alloc_reps, SINCE(R23_11)),
    ARRAY16(cpu_alloc_values, SINCE(R23_11)),
    U32(cpu_count),
    U64(pn_min_memory),
    U32(exit_code),
    BITMAP(exit_node_bitmap, IF_IS_NOT(exit_code, NO_VAL)),
    BITMAP(core_bitmap),
    U32(time_limit),
    U32(cpu_freq_min),
    U32(cpu_freq_max),
    U32(cpu_freq_gov),
    TIME(start_time),
    U64(pre_sus_time),
    U64(tot_sus_time),
    TIME(ckpt_time, THROUGH(R19_05)),
    STRING(host),
    STRING(resv_ports),
    TEXT(name),
    TEXT(network),
    TEXT(ckpt_dir, THROUGH(R19_05)),
    LIST(gres, layout_step_gres, COUNT16, THROUGH(R20_11)),
    LIST(gres_requested, layout_step_gres, COUNT16, SINCE(R21_08)),
    LIST(gres_allocated, layout_step_gres, COUNT16, SINCE(R21_08)),
    U16(batch_step, THROUGH(R20_11)),
    INLINE(launch_data_through_19_05, THROUGH(R19_05), IF_IS(batch_step, 0)),
    GROUP(layout, task_layout, FLAG16, SINCE(R20_02)),
    GROUP(switch, layout_step_switch_data, FLAG8, SINCE(R20_02), THROUGH(R24_05)),
    GROUP(switch, opaque_switch_data, FLAG8, SINCE(R24_11)),
    GROUP(checkpoint, layout_checkpoint_data, THROUGH(R19_05)),
    GROUP(select, layout_select_data, THROUGH(R24_11)),
    STRING(tres_alloc),
    STRING(tres_alloc_formatted),
    STRING(cpus_per_tres),
    STRING(mem_per_tres),
    TEXT(cwd, SINCE(R25_05)),
    TEXT(std_in, SINCE(R25_05)),
    TEXT(std_err, SINCE(R25_05)),
    TEXT(std_out, SINCE(R25_05)),
    TEXT(submit_line, SINCE(R21_08)),
    TEXT(tres_bind),
    TEXT(tres_freq),
    STRING(tres_per_step),
    STRING(tres_per_node),
    STRING(tres_per_socket),
    STRING(tres_per_task),
    GROUP(accounting, accounting, FLAG8, SINCE(R20_11)),
    ARRAY64(memory_allocated, SINCE(R21_08)),
    GROUP(request, layout_step_request, FLAG8, SINCE(R26_05)),
    U8(launch_sent, SINCE(R26_11)),
    END,
};
