// SPDX-License-Identifier: GPL-2.0-or-later
// A pending job's association and QOS, looked up as job_mgr_load_job_state() looks them up. A job
// that has started runs on without them.
#include <inttypes.h>

#include "lib/text.h"
#include "lib/user.h"
#include "validator/checks/accounting/accounting.h"
#include "validator/layouts/facts.h"

static const char *user_of(const struct job *job)
{
    return job->user_name ? job->user_name : user_name(job->user_id);
}

// Returns false if slurmctld will find no association for the job. A running controller that is
// told of a removal clears the id, and the next start then goes by the names.
static bool check_association(struct check *check, const struct job *job)
{
    const struct slurmdbd *slurmdbd = &check->subject->slurmdbd;
    // slurmdbd gives a new cluster an association for root.
    if (!slurmdbd->shows_every_association || (!slurmdbd->has_cluster && job->user_id == 0))
        return true;
    if (job->assoc_id
            ? slurmdbd_association(slurmdbd, job->assoc_id) != NULL
            : !job->account || slurmdbd_association_named(slurmdbd, job->account, user_of(job)))
        return true;
    AUTO_FREE char *id =
        job->assoc_id ? xasprintf(" (id %" PRIu32 ")", job->assoc_id) : xstrdup("");
    check_report_job(check, FINDING_JOB_ASSOCIATION_UNKNOWN, 0, job,
                     "slurmdbd does not have the job's association%s of user %s with account %s.%s",
                     id, user_of(job), job->account ? job->account : "(none)",
                     accounting_cluster_remark(slurmdbd));
    return false;
}

static void check_qos(struct check *check, const struct job *job)
{
    const struct slurmdbd *slurmdbd = &check->subject->slurmdbd;
    const char *requested = job->details.qos_req;
    // slurmctld lets a job keep a QOS that an administrator gave it.
    if (job->has_admin_qos || (!job->qos_id && !requested))
        return;
    const struct slurmdbd_qos *qos = slurmdbd_qos(slurmdbd, job->qos_id);
    if (!qos && requested)
        qos = slurmdbd_qos_named(slurmdbd, requested);
    const struct slurmdbd_association *association = slurmdbd_association(slurmdbd, job->assoc_id);
    if (requested && strchr(requested, ',') && !qos)
        return; // one of several may do, and slurmctld has not yet chosen
    if (!qos && requested)
        check_report_job(check, FINDING_JOB_QOS_UNKNOWN, 0, job,
                         "slurmdbd does not have the job's QOS, %s.", requested);
    else if (!qos)
        check_report_job(check, FINDING_JOB_QOS_UNKNOWN, 0, job,
                         "slurmdbd does not have the job's QOS, which had the id %" PRIu32 ".",
                         job->qos_id);
    else if (association && !text_has_word(association->qos, qos->name))
        check_report_job(check, FINDING_JOB_QOS_UNKNOWN, 0, job,
                         "User %s may no longer use QOS %s with account %s.", association->user,
                         qos->name, association->account);
}

void check_job_accounting(struct check *check, const struct job *job)
{
    if (check->subject->slurmdbd.status != SLURMDBD_ANSWERED)
        return;
    if (job->release >= DB_INDEX_IS_SLUID_SINCE &&
        sluid_time(job->db_index) >= sluid_time(check->newest_sluid))
        check->newest_sluid = job->db_index;
    if (job_base_state(job) == JOB_PENDING && (check->circumstances & WITH_ASSOCIATIONS_ENFORCED) &&
        check_association(check, job))
        check_qos(check, job);
}
