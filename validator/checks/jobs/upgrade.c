// SPDX-License-Identifier: GPL-2.0-or-later
// What a job needs, and a later release no longer has: a plugin, or an old protocol.
#include "validator/checks/jobs/jobs.h"
#include "validator/layouts/facts.h"
#include "validator/layouts/plugin_releases.h"

// In the file of a release that lacks the plugin, its id is damage, which repair may treat.
static enum finding_id plugin_finding(const struct job *job, slurm_version unreadable_from)
{
    return SLURM_VERSION(job->release, 0) >= unreadable_from ? FINDING_JOB_FIELD_INVALID
                                                             : FINDING_JOB_PLUGIN_REMOVED;
}

static bool require_plugin(struct check *check, const struct job *job, uint32_t id,
                           const struct removed_plugin *removed)
{
    for (; removed->name; removed++) {
        if (removed->id == id && check->target.last >= removed->unreadable_from) {
            check_report_job(check, plugin_finding(job, removed->unreadable_from), 0, job,
                             "The record holds data of %s, which Slurm %s does not have.",
                             removed->name, release_name(check->target.release));
            return false;
        }
    }
    return true;
}

static bool require_select(struct check *check, const struct job *job, uint32_t id)
{
    if (id != SELECT_CONS_RES)
        return require_plugin(check, job, id, removed_select_plugins);
    // Later versions take cons_res's id for cons_tres's, but only in the files of older releases.
    const bool is_converted = job->release < CONS_RES_REMOVED_SINCE &&
                              check->target.first != SLURM_VERSION(CONS_RES_REMOVED_SINCE, 0);
    if (is_converted || check->target.release < CONS_RES_REMOVED_SINCE ||
        check->target.release > READS_SELECT_ID_THROUGH)
        return true;
    check_report_job(
        check, plugin_finding(job, SLURM_VERSION(CONS_RES_REMOVED_SINCE, 0)), 0, job,
        "The record holds data of select/cons_res, which was removed in 23.11. Slurm 23.11.1 and "
        "later convert such data, but only in state that an older release saved.");
    return false;
}

static void check_plugins(struct check *check, const struct job *job)
{
    bool is_readable = require_select(check, job, job->select_plugin);
    for (size_t i = 0; is_readable && i < job->steps.count; i++)
        is_readable =
            require_select(check, job, job->steps.items[i].select_plugin) &&
            require_plugin(check, job, job->steps.items[i].switch_plugin, removed_switch_plugins);
}

// A job speaks the protocol of the release that submitted it, or of its oldest slurmd.
static void check_start_protocol(struct check *check, const struct job *job)
{
    const enum release oldest = release_oldest_loaded(check->target.release);
    if (job_has_ended(job))
        return;
    // From 23.11.5 the loader renews the job's own protocol, but not those of its steps.
    enum release started_by = check->target.first >= RENEWS_JOB_PROTOCOL_SINCE
                                  ? check->target.release
                                  : release_from_protocol(job->start_protocol_ver);
    for (size_t i = 0; i < job->steps.count; i++)
        if (step_has_started(&job->steps.items[i], job->release))
            started_by =
                MIN(started_by, release_from_protocol(job->steps.items[i].start_protocol_ver));
    if (started_by < oldest)
        check_report_job(check, FINDING_JOB_PROTOCOL_TOO_OLD, 0, job,
                         "The job uses the protocol of Slurm %s. Slurm %s supports only the "
                         "protocols of %s and later.",
                         release_name(started_by), release_name(check->target.release),
                         release_name(oldest));
}

void check_job_upgrade(struct check *check, const struct job *job)
{
    check_plugins(check, job);
    check_start_protocol(check, job);
}
