// SPDX-License-Identifier: GPL-2.0-or-later
// The state against slurm.conf.
#pragma once

#include "lib/strbuf.h"
#include "validator/checks/config/pending.h"
#include "validator/checks/job_pass.h"
#include "validator/site/cluster.h"

// What does not depend on jobs: the clustername file, and faults in slurm.conf that stop the start.
void check_config(struct check *check);

// What the pass over job_state keeps for the checks of jobs against slurm.conf.
struct config_pass {
    struct check *check; // null if there is nothing to compare
    struct cluster cluster;
    struct pending_pass pending;
    const char *select_plugin;
    bool compares_cores;
    bool has_switch;
    bool may_lag; // node_state may be a moment behind job_state
    bool saw_other_select;
    bool saw_other_switch;
    uint64_t loaded_jobs;   // as MaxJobCount counts them
    uint64_t first_dropped; // the offset from which it keeps jobs out, or 0
};

void config_pass_begin(struct config_pass *pass, struct check *check);
void check_job_config(struct config_pass *pass, const struct job *job);
void check_job_limit(const struct config_pass *config, struct job_pass *pass); // after the last job
void config_pass_free(struct config_pass *pass);

// The parts of check_job_config().

// Counts the job, or reports that MaxJobCount keeps it out and returns false.
bool config_admit(struct config_pass *pass, const struct job *job);

// Whether the list has a node that the target would miss.
bool config_misses_node(struct config_pass *pass, const char *list);

// `circumstances` has WITH_SECOND_CHANCE, or nothing. The first returns whether it found a fault.
bool check_job_nodes(struct config_pass *pass, const struct job *job,
                     enum circumstances circumstances);
void check_job_down_nodes(struct config_pass *pass, const struct job *job,
                          enum circumstances circumstances);

// Puts in `missing`, as a host list, the nodes of `list` that slurmctld will not have.
void config_missing_nodes(const struct cluster *cluster, const char *list, struct strbuf *missing);
