// SPDX-License-Identifier: GPL-2.0-or-later
// Running jobs against the nodes that will be DOWN, by slurm.conf or by node_state.
#include "lib/slurm/hostlist.h"
#include "validator/checks/config/config.h"

struct down_search {
    const struct config_pass *pass;
    size_t up_count;
    char name[HOSTLIST_MAX_NAME + 1]; // of a node that is down; best one that slurm.conf sets so
    const struct conf_place *place;
};

static bool look_at(const char *name, void *context)
{
    struct down_search *search = context;
    const struct conf_place *place;
    // A running controller saves the two files apart, and keeps no job on a node that is down.
    if (!cluster_node_is_down(&search->pass->cluster, name, &place) ||
        (!place && search->pass->check->subject->controller.running)) {
        search->up_count++;
    } else if (!search->name[0] || (place && !search->place)) {
        snprintf(search->name, sizeof search->name, "%s", name);
        search->place = place;
    }
    return true;
}

void check_job_down_nodes(struct config_pass *pass, const struct job *job,
                          enum circumstances circumstances)
{
    if (!pass->cluster.may_have_down_nodes || job_base_state(job) != JOB_RUNNING)
        return;
    struct down_search search = {.pass = pass};
    hostlist_each(job->nodes, look_at, &search, NULL);
    if (!search.name[0])
        return;
    if (!job->kill_on_node_fail && search.up_count)
        circumstances |= WITH_NODES_TO_GO_ON;
    if (search.place)
        check_report_job(pass->check, FINDING_JOB_NODE_DOWN, circumstances, job,
                         "The job runs on %s, which %s:%u sets DOWN.", search.name,
                         search.place->file, search.place->line);
    else if (job->start_time >= pass->cluster.saved.nodes_saved)
        check_report_job(pass->check, FINDING_JOB_NODE_DOWN, circumstances, job,
                         "The job runs on %s, which is DOWN in a node_state from before the job "
                         "started.",
                         search.name);
    else
        check_report_job(
            pass->check, FINDING_JOB_NODE_FAILED, 0, job,
            "The job was saved as running on %s, which by node_state has since failed.",
            search.name);
}
