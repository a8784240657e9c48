// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/state/job.h"

#include "lib/cleanup.h"
#include "lib/hostlist.h"
#include "lib/xalloc.h"

static const struct binding bitmap_bindings[] = {{"", 0, sizeof(struct wire_bitmap), NULL},
                                                 BIND_END};
static const struct view bitmap_view = {sizeof(struct wire_bitmap), bitmap_bindings};

static const struct binding text_bindings[] = {{"", 0, sizeof(const char *), NULL}, BIND_END};
static const struct view text_view = {sizeof(const char *), text_bindings};

static const struct binding counts_bindings[] = {{"counts", 0, sizeof(struct wire_array), NULL},
                                                 BIND_END};
static const struct view counts_view = {sizeof(struct wire_array), counts_bindings};

static const struct binding gres_bindings[] = {
    BIND_SAME(struct gres, plugin_id),
    BIND_SAME(struct gres, node_cnt),
    BIND_SAME(struct gres, cpus_per_gres),
    BIND_SAME(struct gres, gres_per_job),
    BIND_SAME(struct gres, gres_per_node),
    BIND_SAME(struct gres, gres_per_socket),
    BIND_SAME(struct gres, gres_per_task),
    BIND_SAME(struct gres, mem_per_gres),
    BIND_SAME(struct gres, type_name),
    BIND_SAME(struct gres, node_counts),
    BIND_SAME(struct gres, nodes_in_use),
    BIND_LIST(struct gres, devices, "devices", &bitmap_view),
    BIND_LIST(struct gres, device_counts, "device_counts", &counts_view),
    BIND_LIST(struct gres, step_devices, "step_devices", &bitmap_view),
    BIND_LIST(struct gres, step_device_counts, "step_device_counts", &counts_view),
    BIND_END,
};
static const struct view gres_view = {sizeof(struct gres), gres_bindings};

static const struct binding step_bindings[] = {
    BIND_SAME(struct step, step_number),
    BIND_SAME(struct step, step_het_comp),
    BIND_SAME(struct step, flags),
    BIND_SAME(struct step, step_state),
    BIND_SAME(struct step, start_protocol_ver),
    BIND_SAME(struct step, cyclic_alloc),
    BIND_SAME(struct step, resv_port_cnt),
    BIND_SAME(struct step, resv_ports),
    BIND_SAME(struct step, no_kill),
    BIND_SAME(struct step, name),
    BIND_SAME(struct step, cpu_alloc_reps),
    BIND_SAME(struct step, cpu_alloc_values),
    BIND_SAME(struct step, memory_allocated),
    BIND_SAME(struct step, core_bitmap),
    BIND(struct step, select_plugin, "select.plugin_id"),
    BIND(struct step, switch_plugin, "switch.plugin_id"),
    BIND(struct step, layout.present, "layout"),
    BIND_SAME(struct step, layout.node_cnt),
    BIND_SAME(struct step, layout.node_list),
    BIND_SAME(struct step, layout.net_credential),
    BIND_SAME(struct step, layout.cpus_per_task_values),
    BIND_SAME(struct step, layout.cpus_per_task_reps),
    BIND_LIST(struct step, gres_allocated, "gres", &gres_view),
    BIND_LIST(struct step, gres_allocated, "gres_allocated", &gres_view),
    BIND_LIST(struct step, gres_requested, "gres_requested", &gres_view),
    BIND(struct step, tres_ids, "accounting.tres_ids"),
    BIND(struct step, usage[0], "accounting.in_max"),
    BIND(struct step, usage[1], "accounting.in_max_node"),
    BIND(struct step, usage[2], "accounting.in_max_task"),
    BIND(struct step, usage[3], "accounting.in_min"),
    BIND(struct step, usage[4], "accounting.in_min_node"),
    BIND(struct step, usage[5], "accounting.in_min_task"),
    BIND(struct step, usage[6], "accounting.in_total"),
    BIND(struct step, usage[7], "accounting.out_max"),
    BIND(struct step, usage[8], "accounting.out_max_node"),
    BIND(struct step, usage[9], "accounting.out_max_task"),
    BIND(struct step, usage[10], "accounting.out_min"),
    BIND(struct step, usage[11], "accounting.out_min_node"),
    BIND(struct step, usage[12], "accounting.out_min_task"),
    BIND(struct step, usage[13], "accounting.out_total"),
    BIND_END,
};
static const struct view step_view = {sizeof(struct step), step_bindings};

static const struct binding job_bindings[] = {
    BIND_SAME(struct job, sluid),
    BIND_SAME(struct job, job_id),
    BIND_SAME(struct job, user_id),
    BIND_SAME(struct job, job_state),
    BIND_SAME(struct job, state_reason),
    BIND_SAME(struct job, bit_flags),
    BIND_SAME(struct job, next_step_id),
    BIND(struct job, select_plugin, "select.plugin_id"),
    BIND_SAME(struct job, batch_flag),
    BIND_SAME(struct job, restart_cnt),
    BIND_SAME(struct job, kill_on_node_fail),
    BIND_SAME(struct job, start_protocol_ver),
    BIND_SAME(struct job, resv_port_cnt),
    BIND_SAME(struct job, resv_ports),
    BIND_SAME(struct job, start_time),
    BIND_SAME(struct job, name),
    BIND_SAME(struct job, user_name),
    BIND_SAME(struct job, partition),
    BIND_SAME(struct job, container),
    BIND_SAME(struct job, nodes),
    BIND_SAME(struct job, nodes_completing),
    BIND_SAME(struct job, nodes_in_prolog),
    BIND_SAME(struct job, nodes_resizing),

    BIND_SAME(struct job, array_job_id),
    BIND_SAME(struct job, array_task_id),
    BIND(struct job, array.present, "array"),
    BIND_SAME(struct job, array.task_id_size),
    BIND_SAME(struct job, array.max_run_tasks),
    BIND_SAME(struct job, array.task_ids),
    BIND_SAME(struct job, het_job_id),
    BIND_SAME(struct job, het_job_offset),
    BIND_SAME(struct job, het_job_id_set),

    BIND_SAME(struct job, identity.uid),
    BIND_SAME(struct job, identity.gid),
    BIND_SAME(struct job, identity.gids),
    BIND_LIST(struct job, identity.group_names, "identity.group_names", &text_view),

    BIND(struct job, resources.present, "resources"),
    BIND_SAME(struct job, resources.nhosts),
    BIND_SAME(struct job, resources.nodes),
    BIND_SAME(struct job, resources.cpu_array_reps),
    BIND_SAME(struct job, resources.cpu_array_value),
    BIND_SAME(struct job, resources.cpus),
    BIND_SAME(struct job, resources.cpus_used),
    BIND_SAME(struct job, resources.memory_allocated),
    BIND_SAME(struct job, resources.memory_used),
    BIND_SAME(struct job, resources.sockets_per_node),
    BIND_SAME(struct job, resources.cores_per_socket),
    BIND_SAME(struct job, resources.sock_core_rep_count),
    BIND_SAME(struct job, resources.node_ranks),
    BIND_SAME(struct job, resources.core_bitmap),
    BIND_SAME(struct job, resources.core_bitmap_used),

    BIND(struct job, details.present, "details"),
    BIND(struct job, details.has_multi_core, "details.multi_core"),
    BIND(struct job, details.cron.present, "details.cron"),
    BIND_SAME(struct job, details.cron.flags),
    BIND(struct job, details.cron.fields[CRON_MINUTE], "details.cron.minute"),
    BIND(struct job, details.cron.fields[CRON_HOUR], "details.cron.hour"),
    BIND(struct job, details.cron.fields[CRON_DAY_OF_MONTH], "details.cron.day_of_month"),
    BIND(struct job, details.cron.fields[CRON_MONTH], "details.cron.month"),
    BIND(struct job, details.cron.fields[CRON_DAY_OF_WEEK], "details.cron.day_of_week"),
    BIND_SAME(struct job, details.overcommit),
    BIND_SAME(struct job, details.prolog_running),
    BIND_SAME(struct job, details.contiguous),
    BIND_SAME(struct job, details.requeue),
    BIND_SAME(struct job, details.orig_cpus_per_task),
    BIND_SAME(struct job, details.min_nodes),
    BIND_SAME(struct job, details.num_tasks),
    BIND_SAME(struct job, details.task_dist),
    BIND_SAME(struct job, details.submit_time),
    BIND_SAME(struct job, details.req_nodes),
    BIND_SAME(struct job, details.exc_nodes),
    BIND_LIST(struct job, details.env_sup, "details.env_sup", &text_view),

    BIND_LIST(struct job, gres_allocated, "gres", &gres_view),
    BIND_LIST(struct job, gres_allocated, "gres_allocated", &gres_view),
    BIND_LIST(struct job, gres_requested, "gres_requested", &gres_view),
    BIND_LIST(struct job, steps, "steps", &step_view),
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
    if (release <= R20_11) {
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
    const bool is_renumbered = release >= R20_11;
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
    const bool is_launcher = release >= R23_11 && (step->flags & STEP_FLAG_EXTERNAL_LAUNCHER);
    return step_kind(step, release) == STEP_ORDINARY && !is_launcher;
}

bool step_is_charged(const struct step *step, enum release release)
{
    if (release >= R22_05 && (step->flags & STEP_FLAG_OVERLAPS_ALL))
        return false;
    return release < R23_11 || step_uses_job_cpus(step, release);
}
