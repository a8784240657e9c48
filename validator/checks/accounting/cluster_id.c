// SPDX-License-Identifier: GPL-2.0-or-later
// The id in the file clustername against the one in slurmdbd. No release's sacctmgr prints that id
// (its column ID is the federation's), so this reports only what proves the two to differ.
#include <inttypes.h>

#include "validator/checks/accounting/accounting.h"
#include "validator/checks/files/files.h"
#include "validator/layouts/facts.h"

// _register_ctld() adds a cluster that is missing, with a new id or with the controller's.
static bool takes_saved_id(const struct check *check)
{
    return check->target.release >= REGISTERS_CLUSTER_ID_SINCE;
}

// A job's SLUID holds the id that the controller had when it took the job. A controller with the
// wrong id does not start, so that id is slurmdbd's, unless the cluster was added later.
static bool check_against_jobs(struct check *check, uint32_t saved_id)
{
    const uint32_t job_id = sluid_cluster_id(check->newest_sluid);
    if (!job_id || job_id == saved_id)
        return false;
    int64_t added;
    if (slurmdbd_ask_cluster_added(&check->subject->slurmdbd, &added, NULL) < 0 ||
        added > sluid_time(check->newest_sluid))
        return false;
    check_report(check, FINDING_CLUSTER_ID_MISMATCH, 0, kind_clustername.name, NO_OFFSET,
                 "The file clustername has the id %" PRIu32 ", but the newest job was submitted "
                 "under the id %" PRIu32 ", when slurmdbd already had this cluster.",
                 saved_id, job_id);
    return true;
}

void check_cluster_id(struct check *check)
{
    const struct slurmdbd *slurmdbd = &check->subject->slurmdbd;
    const uint32_t saved_id = files_cluster_id(check);
    if (check->target.release < CLUSTER_ID_SINCE || !saved_id ||
        (!slurmdbd->has_cluster && takes_saved_id(check)))
        return;
    if (!slurmdbd->has_registered)
        check_report(check, FINDING_CLUSTER_ID_MISMATCH, 0, kind_clustername.name, NO_OFFSET,
                     "The file clustername has the id %" PRIu32 ", which did not come from this "
                     "slurmdbd: %s.",
                     saved_id,
                     slurmdbd->has_cluster ? "no controller of the cluster has ever connected to it"
                                           : "it has no cluster with this ClusterName");
    else if (!check_against_jobs(check, saved_id))
        check_skip(check, "the cluster's id in slurmdbd, which sacctmgr cannot show");
}
