// SPDX-License-Identifier: GPL-2.0-or-later
// Each job against slurm.conf, in slurmctld's order: the plugins and MaxJobCount as it loads
// the record, then partitions, GRES and nodes as it fits the job to the cluster.
#include <inttypes.h>
#include <string.h>

#include "validator/checks/config/config.h"
#include "validator/layouts/facts.h"
#include "validator/site/hardware.h"

void config_pass_begin(struct config_pass *pass, struct check *check)
{
    const struct subject *subject = check->subject;
    *pass = (struct config_pass){0};
    if (!subject->conf || subject->conf->faulty_line ||
        subject->options.recovery == RECOVER_NOTHING)
        return;
    pass->check = check;
    cluster_open(&pass->cluster, subject->conf, subject->directory, &check->target,
                 subject->options.recovery);
    pending_pass_begin(&pass->pending, subject->conf);
    pass->select_plugin = conf_select_plugin(subject->conf, check->target.release);
    pass->compares_cores =
        strcmp(pass->select_plugin, "linear") != 0 || (check->circumstances & WITH_GANG);
    pass->has_switch = !strcasestr(conf_value(subject->conf, "SwitchType", "none"), "none");
    pass->may_lag = subject->is_live && pass->cluster.dynamic_room;
}

void config_pass_free(struct config_pass *pass)
{
    pending_pass_free(&pass->pending);
    cluster_close(&pass->cluster);
}

static const char *select_name(uint32_t id)
{
    switch (id) {
    case SELECT_LINEAR:
        return "linear";
    case SELECT_CONS_RES:
        return "cons_res";
    case SELECT_CONS_TRES:
        return "cons_tres";
    case SELECT_SERIAL:
        return "serial";
    default:
        return NULL; // Cray's, which wrap another; or, from 25.05, none is saved
    }
}

// The change concerns the whole queue, so it is reported once, and of no job.
static void check_select(struct config_pass *pass, const struct job *job)
{
    const char *saved = select_name(job->select_plugin);
    if (pass->saw_other_select || !saved || !strcmp(saved, pass->select_plugin))
        return;
    pass->saw_other_select = true;
    const bool is_succession =
        !strcmp(saved, "cons_res") && !strcmp(pass->select_plugin, "cons_tres");
    check_report(pass->check, FINDING_SELECT_TYPE_CHANGED,
                 is_succession ? WITH_CONS_RES_TO_TRES : 0, job->file, job->offset,
                 "Jobs were saved under select/%s, but SelectType is %sselect/%s.", saved,
                 conf_setting(pass->cluster.conf, "SelectType") ? "" : "by default ",
                 pass->select_plugin);
}

// From 23.11 "none" is no plugin, and through 24.05 a step's switch data has no length. So with no
// plugin slurmctld cannot pass over another's data, and with one it does not know the id of none.
static void check_switch(struct config_pass *pass, const struct job *job)
{
    for (size_t i = 0; !pass->saw_other_switch && job->release <= UNSIZED_SWITCH_DATA_THROUGH &&
                       i < job->steps.count;
         i++) {
        const uint32_t saved = job->steps.items[i].switch_plugin;
        if (!saved || (saved != SWITCH_NONE) == pass->has_switch)
            continue;
        pass->saw_other_switch = true;
        check_report(pass->check, FINDING_SWITCH_TYPE_CHANGED, 0, job->file, job->offset,
                     "Steps were saved with %s switch plugin, but SwitchType names %s.",
                     pass->has_switch ? "no" : "a", pass->has_switch ? "one" : "none");
    }
}

// Returns whether the target ends the job. A job that has started lists its own partition first,
// unless it saves that apart.
static bool check_partitions(struct config_pass *pass, const struct job *job)
{
    const struct cluster *cluster = &pass->cluster;
    const char *own = job_is_active(job) ? job->alloc_partition : NULL;
    if (own && !cluster_has_partition(cluster, own)) {
        check_report_job(pass->check, FINDING_JOB_PARTITION_UNKNOWN, 0, job,
                         "The job is in partition %s, which %s does not define.", own,
                         cluster->conf->path);
        return true;
    }
    if (!job->partition || cluster_has_partition(cluster, job->partition))
        return false;
    AUTO_FREE char *list = xstrdup(job->partition);
    AUTO_STRBUF struct strbuf missing = {0};
    bool can_go_on = own != NULL;
    for (char *rest = list, *name; (name = strsep(&rest, ","));) {
        if (cluster_has_partition(cluster, name)) {
            can_go_on |= name == list || !job_is_active(job);
        } else if (*name) {
            strbuf_separate(&missing, ",");
            strbuf_puts(&missing, name);
        }
    }
    if (!missing.length && can_go_on)
        return false;
    check_report_job(pass->check, FINDING_JOB_PARTITION_UNKNOWN,
                     can_go_on ? WITH_OTHER_PARTITION : 0, job,
                     "The job %s partition %s, which %s does not define.",
                     job_is_active(job) && !can_go_on ? "is in" : "asks for", strbuf_text(&missing),
                     cluster->conf->path);
    return !can_go_on || cluster->release <= ENDS_JOB_WITH_LOST_PARTITION_THROUGH;
}

// Returns whether the target ends the job.
static bool check_gres_requests(struct config_pass *pass, const struct job *job)
{
    const char *types = conf_value(pass->cluster.conf, "GresTypes", "");
    const bool lacks_cons_tres =
        !strcmp(pass->select_plugin, "linear") || !strcmp(pass->select_plugin, "cons_res");
    for (size_t i = 0; i < job->gres_requested.count; i++) {
        const struct gres *gres = &job->gres_requested.items[i];
        AUTO_FREE char *name = hardware_gres_name(types, gres->plugin_id);
        if (!name) {
            check_report_job(pass->check, FINDING_JOB_GRES_UNKNOWN, 0, job,
                             "The job asks for a GRES, of id %" PRIu32
                             ", that is not in GresTypes=%s.",
                             gres->plugin_id, types);
        } else if (lacks_cons_tres &&
                   (gres->gres_per_job || gres->gres_per_socket || gres->gres_per_task)) {
            check_report_job(
                pass->check, FINDING_JOB_GRES_UNSUPPORTED, 0, job,
                "The job asks for %s per job, socket or task, and SelectType is select/%s.", name,
                pass->select_plugin);
            return true;
        }
    }
    return false;
}

void check_job_config(struct config_pass *pass, const struct job *job)
{
    if (!pass->check)
        return;
    check_select(pass, job);
    check_switch(pass, job);
    if (!config_admit(pass, job) || job_is_finished(job))
        return;

    // After any of these the job could never run again, so slurmctld does not requeue it.
    bool is_hopeless = check_partitions(pass, job);
    if (job->gres_requested.count)
        is_hopeless |= check_gres_requests(pass, job);
    is_hopeless |= config_misses_node(pass, job->details.req_nodes);

    const enum circumstances circumstances =
        is_hopeless ? 0 : check_second_chance(pass->check, job);
    if (check_job_nodes(pass, job, circumstances) || is_hopeless)
        return;
    check_job_down_nodes(pass, job, circumstances);
    if (job_base_state(job) == JOB_PENDING && job->details.present)
        check_pending_job(&pass->pending, pass->check, &pass->cluster, job);
}
