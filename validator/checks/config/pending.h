// SPDX-License-Identifier: GPL-2.0-or-later
// Pending jobs that could run with the saved nodes and partitions, but not with slurm.conf's.
// A job that could not run before either is not the change's doing, and is not reported.
#pragma once

#include "validator/checks/check.h"
#include "validator/site/capacity.h"
#include "validator/state/qos.h"

struct partition_change;

struct pending_pass {
    bool knows_features;  // false under a plugin by which nodes report features of their own
    bool enforces_limits; // EnforcePartLimits
    VECTOR(struct partition_change) partitions; // in the order of the saved ones
    qos_ids qos_above_max_time;
    bool has_read_qos;
    void *judged_demands; // a tree of tsearch()
};

void pending_pass_begin(struct pending_pass *pass, const struct conf *conf);

void check_pending_job(struct pending_pass *pass, struct check *check,
                       const struct cluster *cluster, const struct job *job);

// The pass points into the cluster, so begin it anew when that is opened again.
void pending_pass_free(struct pending_pass *pass);
