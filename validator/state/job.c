// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/state/job.h"

#include "lib/cleanup.h"
#include "lib/slurm/hostlist.h"
#include "lib/xalloc.h"
#include "validator/layouts/facts.h"
#include "validator/layouts/fields.h"

static const struct binding bitmap_bindings[] = {BIND_ELEMENT(struct wire_bitmap), BIND_END};
static const struct view bitmap_view = {sizeof(struct wire_bitmap), bitmap_bindings};

static const struct binding text_bindings[] = {BIND_ELEMENT(const char *), BIND_END};
static const struct view text_view = {sizeof(const char *), text_bindings};

static const struct binding counts_bindings[] = {
    BIND_VALUE(struct wire_array, FIELD(device_counts, counts)), BIND_END};
static const struct view counts_view = {sizeof(struct wire_array), counts_bindings};

static const struct binding job_gres_bindings[] = {
    BIND(struct gres, plugin_id, FIELD(job_gres, plugin_id)),
    BIND(struct gres, node_cnt, FIELD(job_gres, node_cnt)),
    BIND(struct gres, cpus_per_gres, FIELD(job_gres, cpus_per_gres)),
    BIND(struct gres, gres_per_job, FIELD(job_gres, gres_per_job)),
    BIND(struct gres, gres_per_node, FIELD(job_gres, gres_per_node)),
    BIND(struct gres, gres_per_socket, FIELD(job_gres, gres_per_socket)),
    BIND(struct gres, gres_per_task, FIELD(job_gres, gres_per_task)),
    BIND(struct gres, mem_per_gres, FIELD(job_gres, mem_per_gres)),
    BIND(struct gres, type_name, FIELD(job_gres, type_name)),
    BIND(struct gres, node_counts, FIELD(job_gres, node_counts)),
    BIND_LIST(struct gres, devices, FIELD(job_gres, devices), &bitmap_view),
    BIND_LIST(struct gres, device_counts, FIELD(job_gres, device_counts), &counts_view),
    BIND_LIST(struct gres, step_devices, FIELD(job_gres, step_devices), &bitmap_view),
    BIND_LIST(struct gres, step_device_counts, FIELD(job_gres, step_device_counts), &counts_view),
    BIND_END,
};
static const struct view job_gres_view = {sizeof(struct gres), job_gres_bindings};

static const struct binding step_gres_bindings[] = {
    BIND(struct gres, plugin_id, FIELD(step_gres, plugin_id)),
    BIND(struct gres, node_cnt, FIELD(step_gres, node_cnt)),
    BIND(struct gres, cpus_per_gres, FIELD(step_gres, cpus_per_gres)),
    BIND(struct gres, gres_per_node, FIELD(step_gres, gres_per_node)),
    BIND(struct gres, gres_per_socket, FIELD(step_gres, gres_per_socket)),
    BIND(struct gres, gres_per_task, FIELD(step_gres, gres_per_task)),
    BIND(struct gres, mem_per_gres, FIELD(step_gres, mem_per_gres)),
    BIND(struct gres, type_name, FIELD(step_gres, type_name)),
    BIND(struct gres, node_counts, FIELD(step_gres, node_counts)),
    BIND(struct gres, nodes_in_use, FIELD(step_gres, nodes_in_use)),
    BIND_LIST(struct gres, devices, FIELD(step_gres, devices), &bitmap_view),
    BIND_LIST(struct gres, device_counts, FIELD(step_gres, device_counts), &counts_view),
    BIND_END,
};
static const struct view step_gres_view = {sizeof(struct gres), step_gres_bindings};

static const struct binding step_bindings[] = {
    BIND(struct step, step_number, FIELD(step, step_number)),
    BIND(struct step, step_het_comp, FIELD(step, step_het_comp)),
    BIND(struct step, srun_pid, FIELD(step, srun_pid)),
    BIND(struct step, flags, FIELD(step, flags)),
    BIND(struct step, step_state, FIELD(step, step_state)),
    BIND(struct step, start_protocol_ver, FIELD(step, start_protocol_ver)),
    BIND(struct step, cyclic_alloc, FIELD(step, cyclic_alloc)),
    BIND(struct step, resv_port_cnt, FIELD(step, resv_port_cnt)),
    BIND(struct step, resv_ports, FIELD(step, resv_ports)),
    BIND(struct step, no_kill, FIELD(step, no_kill)),
    BIND(struct step, name, FIELD(step, name)),
    BIND(struct step, cpu_alloc_reps, FIELD(step, cpu_alloc_reps)),
    BIND(struct step, cpu_alloc_values, FIELD(step, cpu_alloc_values)),
    BIND(struct step, memory_allocated, FIELD(step, memory_allocated)),
    BIND(struct step, core_bitmap, FIELD(step, core_bitmap)),
    BIND(struct step, select_plugin, FIELD(step, select_plugin_id)),
    BIND(struct step, switch_plugin, FIELD(step, switch_plugin_id)),
    BIND(struct step, layout.present, FIELD(step, layout)),
    BIND(struct step, layout.node_cnt, FIELD(step, layout_node_cnt)),
    BIND(struct step, layout.node_list, FIELD(step, layout_node_list)),
    BIND(struct step, layout.net_credential, FIELD(step, layout_net_credential)),
    BIND(struct step, layout.cpus_per_task_values, FIELD(step, layout_cpus_per_task_values)),
    BIND(struct step, layout.cpus_per_task_reps, FIELD(step, layout_cpus_per_task_reps)),
    BIND_LIST(struct step, gres_allocated, FIELD(step, gres), &step_gres_view),
    BIND_LIST(struct step, gres_allocated, FIELD(step, gres_allocated), &step_gres_view),
    BIND_LIST(struct step, gres_requested, FIELD(step, gres_requested), &step_gres_view),
    BIND(struct step, tres_ids, FIELD(step, accounting_tres_ids)),
    BIND(struct step, usage[0], FIELD(step, accounting_in_max)),
    BIND(struct step, usage[1], FIELD(step, accounting_in_max_node)),
    BIND(struct step, usage[2], FIELD(step, accounting_in_max_task)),
    BIND(struct step, usage[3], FIELD(step, accounting_in_min)),
    BIND(struct step, usage[4], FIELD(step, accounting_in_min_node)),
    BIND(struct step, usage[5], FIELD(step, accounting_in_min_task)),
    BIND(struct step, usage[6], FIELD(step, accounting_in_total)),
    BIND(struct step, usage[7], FIELD(step, accounting_out_max)),
    BIND(struct step, usage[8], FIELD(step, accounting_out_max_node)),
    BIND(struct step, usage[9], FIELD(step, accounting_out_max_task)),
    BIND(struct step, usage[10], FIELD(step, accounting_out_min)),
    BIND(struct step, usage[11], FIELD(step, accounting_out_min_node)),
    BIND(struct step, usage[12], FIELD(step, accounting_out_min_task)),
    BIND(struct step, usage[13], FIELD(step, accounting_out_total)),
    BIND_END,
};
static const struct view step_view = {sizeof(struct step), step_bindings};

static const struct binding job_bindings[] = {
    BIND(struct job, sluid, FIELD(job, sluid)),
    BIND(struct job, job_id, FIELD(job, job_id)),
    BIND(struct job, user_id, FIELD(job, user_id)),
    BIND(struct job, alloc_sid, FIELD(job, alloc_sid)),
    BIND(struct job, job_state, FIELD(job, job_state)),
    BIND(struct job, state_reason, FIELD(job, state_reason)),
    BIND(struct job, bit_flags, FIELD(job, bit_flags)),
    BIND(struct job, next_step_id, FIELD(job, next_step_id)),
    BIND(struct job, select_plugin, FIELD(job, select_plugin_id)),
    BIND(struct job, batch_flag, FIELD(job, batch_flag)),
    BIND(struct job, restart_cnt, FIELD(job, restart_cnt)),
    BIND(struct job, kill_on_node_fail, FIELD(job, kill_on_node_fail)),
    BIND(struct job, start_protocol_ver, FIELD(job, start_protocol_ver)),
    BIND(struct job, resv_port_cnt, FIELD(job, resv_port_cnt)),
    BIND(struct job, resv_ports, FIELD(job, resv_ports)),
    BIND(struct job, start_time, FIELD(job, start_time)),
    BIND(struct job, name, FIELD(job, name)),
    BIND(struct job, user_name, FIELD(job, user_name)),
    BIND(struct job, account, FIELD(job, account)),
    BIND(struct job, assoc_id, FIELD(job, assoc_id)),
    BIND(struct job, db_index, FIELD(job, db_index)),
    BIND(struct job, qos_id, FIELD(job, qos_id)),
    BIND(struct job, has_admin_qos, FIELD(job, limit_set_qos)),
    BIND(struct job, details.qos_req, FIELD(job, details_qos_req)),
    BIND(struct job, alloc_partition, FIELD(job, alloc_partition)),
    BIND(struct job, partition, FIELD(job, partition)),
    BIND(struct job, licenses, FIELD(job, licenses)),
    BIND(struct job, reservation, FIELD(job, resv_name)),
    BIND(struct job, time_limit, FIELD(job, time_limit)),
    BIND(struct job, time_min, FIELD(job, time_min)),
    BIND(struct job, time_set_by, FIELD(job, limit_set_time)),
    BIND(struct job, container, FIELD(job, container)),
    BIND(struct job, nodes, FIELD(job, nodes)),
    BIND(struct job, nodes_completing, FIELD(job, nodes_completing)),
    BIND(struct job, nodes_in_prolog, FIELD(job, nodes_in_prolog)),
    BIND(struct job, nodes_resizing, FIELD(job, nodes_resizing)),

    BIND(struct job, array_job_id, FIELD(job, array_job_id)),
    BIND(struct job, array_task_id, FIELD(job, array_task_id)),
    BIND(struct job, array.present, FIELD(job, array)),
    BIND(struct job, array.task_id_size, FIELD(job, array_task_id_size)),
    BIND(struct job, array.max_run_tasks, FIELD(job, array_max_run_tasks)),
    BIND(struct job, array.task_ids, FIELD(job, array_task_ids)),
    BIND(struct job, het_job_id, FIELD(job, het_job_id)),
    BIND(struct job, het_job_offset, FIELD(job, het_job_offset)),
    BIND(struct job, het_job_id_set, FIELD(job, het_job_id_set)),

    BIND(struct job, identity.uid, FIELD(job, identity_uid)),
    BIND(struct job, identity.gid, FIELD(job, identity_gid)),
    BIND(struct job, identity.gids, FIELD(job, identity_gids)),
    BIND_LIST(struct job, identity.group_names, FIELD(job, identity_group_names), &text_view),

    BIND(struct job, resources.present, FIELD(job, resources)),
    BIND(struct job, resources.nhosts, FIELD(job, resources_nhosts)),
    BIND(struct job, resources.nodes, FIELD(job, resources_nodes)),
    BIND(struct job, resources.cpu_array_reps, FIELD(job, resources_cpu_array_reps)),
    BIND(struct job, resources.cpu_array_value, FIELD(job, resources_cpu_array_value)),
    BIND(struct job, resources.cpus, FIELD(job, resources_cpus)),
    BIND(struct job, resources.cpus_used, FIELD(job, resources_cpus_used)),
    BIND(struct job, resources.memory_allocated, FIELD(job, resources_memory_allocated)),
    BIND(struct job, resources.memory_used, FIELD(job, resources_memory_used)),
    BIND(struct job, resources.sockets_per_node, FIELD(job, resources_sockets_per_node)),
    BIND(struct job, resources.cores_per_socket, FIELD(job, resources_cores_per_socket)),
    BIND(struct job, resources.sock_core_rep_count, FIELD(job, resources_sock_core_rep_count)),
    BIND(struct job, resources.node_ranks, FIELD(job, resources_node_ranks)),
    BIND(struct job, resources.core_bitmap, FIELD(job, resources_core_bitmap)),
    BIND(struct job, resources.core_bitmap_used, FIELD(job, resources_core_bitmap_used)),

    BIND(struct job, details.present, FIELD(job, details)),
    BIND(struct job, details.has_multi_core, FIELD(job, details_multi_core)),
    BIND(struct job, details.cron.present, FIELD(job, details_cron)),
    BIND(struct job, details.cron.flags, FIELD(job, details_cron_flags)),
    BIND(struct job, details.cron.fields[CRON_MINUTE], FIELD(job, details_cron_minute)),
    BIND(struct job, details.cron.fields[CRON_HOUR], FIELD(job, details_cron_hour)),
    BIND(struct job, details.cron.fields[CRON_DAY_OF_MONTH], FIELD(job, details_cron_day_of_month)),
    BIND(struct job, details.cron.fields[CRON_MONTH], FIELD(job, details_cron_month)),
    BIND(struct job, details.cron.fields[CRON_DAY_OF_WEEK], FIELD(job, details_cron_day_of_week)),
    BIND(struct job, details.overcommit, FIELD(job, details_overcommit)),
    BIND(struct job, details.prolog_running, FIELD(job, details_prolog_running)),
    BIND(struct job, details.contiguous, FIELD(job, details_contiguous)),
    BIND(struct job, details.requeue, FIELD(job, details_requeue)),
    BIND(struct job, details.orig_cpus_per_task, FIELD(job, details_orig_cpus_per_task)),
    BIND(struct job, details.min_nodes, FIELD(job, details_min_nodes)),
    BIND(struct job, details.num_tasks, FIELD(job, details_num_tasks)),
    BIND(struct job, details.task_dist, FIELD(job, details_task_dist)),
    BIND(struct job, details.submit_time, FIELD(job, details_submit_time)),
    BIND(struct job, details.memory, FIELD(job, details_orig_pn_min_memory)),
    BIND(struct job, details.constraint, FIELD(job, details_features)),
    BIND(struct job, details.req_nodes, FIELD(job, details_req_nodes)),
    BIND(struct job, details.exc_nodes, FIELD(job, details_exc_nodes)),
    BIND_LIST(struct job, details.env_sup, FIELD(job, details_env_sup), &text_view),

    BIND_LIST(struct job, gres_allocated, FIELD(job, gres), &job_gres_view),
    BIND_LIST(struct job, gres_allocated, FIELD(job, gres_allocated), &job_gres_view),
    BIND_LIST(struct job, gres_requested, FIELD(job, gres_requested), &job_gres_view),
    BIND_LIST(struct job, steps, FIELD(job, steps), &step_view),
    BIND_END,
};
const struct view job_view = {sizeof(struct job), job_bindings};

void job_complete(struct job *job, const char *file, enum release release, uint64_t offset,
                  size_t length)
{
    job->file = file;
    job->release = release;
    job->offset = offset;
    job->length = length;
    if (release <= ONE_GRES_LIST_THROUGH) {
        job->gres_requested.items = job->gres_allocated.items;
        job->gres_requested.count = job->gres_allocated.count;
    }
}

size_t job_count_ports(const char *resv_ports)
{
    if (!resv_ports)
        return 0;
    AUTO_FREE char *list = xasprintf("[%s]", resv_ports);
    size_t count;
    return hostlist_count(list, &count, NULL) < 0 ? 0 : count;
}

struct wire_bitmap job_waiting_tasks(const struct job *job)
{
    return wire_bitmap_from_text(job->array.task_ids, job->array.task_id_size);
}

enum step_kind step_kind(const struct step *step, enum release release)
{
    const bool is_renumbered = release >= STEP_IDS_HAVE_PARTS_SINCE;
    if (step->step_number == 0xfffffffd)
        return STEP_PENDING;
    if (step->step_number == (is_renumbered ? 0xfffffffb : 0xfffffffe))
        return STEP_BATCH;
    if (step->step_number == (is_renumbered ? 0xfffffffc : 0xffffffff))
        return STEP_EXTERN;
    return is_renumbered && step->step_number == 0xfffffffa ? STEP_INTERACTIVE : STEP_ORDINARY;
}

bool step_has_started(const struct step *step, enum release release)
{
    return step->step_state != JOB_PENDING && step_kind(step, release) != STEP_PENDING;
}

bool step_uses_job_cpus(const struct step *step, enum release release)
{
    const bool is_launcher =
        release >= LAUNCHER_STEPS_SINCE && (step->flags & STEP_FLAG_EXTERNAL_LAUNCHER);
    return step_kind(step, release) == STEP_ORDINARY && !is_launcher;
}

bool step_is_charged(const struct step *step, enum release release)
{
    if (release >= OVERLAPPING_STEPS_SINCE && (step->flags & STEP_FLAG_OVERLAPS_ALL))
        return false;
    return release < STEP_CPU_COUNTS_SINCE || step_uses_job_cpus(step, release);
}
