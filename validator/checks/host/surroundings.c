// SPDX-License-Identifier: GPL-2.0-or-later
// The running controller, the clocks and MUNGE. Access and the disk have files of their own.
#include "validator/checks/host/surroundings.h"

#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "lib/timestamp.h"
#include "validator/site/munge.h"

enum {
    SAVE_INTERVAL = 300, // slurmctld saves this often even when idle; compiled in
    SKEW_ALLOWED = 120,
};

static void check_saving(struct check *check, int64_t now)
{
    const struct controller *controller = &check->subject->controller;
    // One that has just started has had no turn to save, however old the state is.
    if (!controller->running || !controller->started ||
        now - controller->started < 2 * SAVE_INTERVAL)
        return;
    if (check->saved && now - check->saved > 3 * SAVE_INTERVAL)
        check_report(check, FINDING_CONTROLLER_NOT_SAVING, 0, "job_state", NO_OFFSET,
                     "slurmctld is running, but job_state was last saved at %s.",
                     timestamp_format(check->saved).text);
}

// The header has the controller's time, and the file has the file server's. A restored file is
// later than its header, so the two are not compared with each other.
static void check_clocks(struct check *check, int64_t now)
{
    struct stat status;
    if (check->saved > now + SKEW_ALLOWED) {
        check_report(
            check, FINDING_CLOCK_SKEW, 0, "job_state", NO_OFFSET,
            "job_state was saved by a controller whose clock was at least %s ahead of this "
            "host's.",
            timestamp_duration(check->saved - now).text);
        return;
    }
    if (fstatat(check->subject->directory, "job_state", &status, 0) < 0)
        return;
    const bool is_just_saved =
        check->subject->controller.running && now - check->saved < SAVE_INTERVAL;
    if (status.st_mtime > now + SKEW_ALLOWED)
        check_report(check, FINDING_CLOCK_SKEW, 0, "job_state", NO_OFFSET,
                     "The time of the file job_state is %s ahead of this host's clock.",
                     timestamp_duration(status.st_mtime - now).text);
    else if (is_just_saved && status.st_mtime < check->saved - SKEW_ALLOWED)
        check_report(check, FINDING_CLOCK_SKEW, 0, "job_state", NO_OFFSET,
                     "The time of the file job_state is %s earlier than the time that slurmctld "
                     "wrote in it.",
                     timestamp_duration(check->saved - status.st_mtime).text);
}

static void check_versions(struct check *check)
{
    const struct subject *subject = check->subject;
    const struct startup *startup = &subject->startup;
    if (!startup->version) {
        const char *why = startup->why_absent.text;
        if (!subject->target.release)
            check_skip(check, "the installed slurmctld's version (%s); see --target",
                       *why ? why : "none was found");
        return;
    }
    if (!subject->controller.running)
        return;
    AUTO_FREE char *running = controller_version(&subject->controller);
    if (!running)
        check_skip(check,
                   "the running slurmctld's version, because only root on its host can read it");
    else if (strcmp(running, startup->version) != 0)
        check_report(check, FINDING_RUNNING_VERSION_DIFFERS, 0, NULL, NO_OFFSET,
                     "The running slurmctld is %s, but %s is %s.", running, startup->binary,
                     startup->version);
}

static void check_munge(struct check *check, const struct account *slurm_user)
{
    const struct conf *conf = check->subject->conf;
    if (strcmp(conf_plugin(conf, "AuthType", "munge"), "munge") != 0)
        return;
    struct error error;
    const enum munge_health health = munge_try(conf, slurm_user, &error);
    if (health == MUNGE_FAILS || health == MUNGE_IS_SILENT)
        check_report(check, FINDING_MUNGE_UNAVAILABLE, health == MUNGE_FAILS ? WITH_MUNGE_ERROR : 0,
                     NULL, NO_OFFSET, "MUNGE could not make and read a credential: %s.",
                     error.text);
    else if (health == MUNGE_NOT_TRIED)
        check_skip(check, "MUNGE (%s)", error.text);
}

void check_surroundings(struct check *check)
{
    const struct subject *subject = check->subject;
    if (!subject->is_live)
        return;
    check_versions(check);
    if (subject->directory >= 0) {
        const int64_t now = time(NULL);
        check_saving(check, now);
        check_clocks(check, now);
    }

    struct account slurm_user;
    struct error error;
    if (account_find(subject->conf->slurm_user, &slurm_user, &error) < 0) {
        check_report(check, FINDING_SLURM_USER_UNKNOWN, 0, subject->conf->path, NO_OFFSET,
                     "SlurmUser: %s.", error.text);
        return;
    }
    check_identity(check, &slurm_user);
    check_access(check, &slurm_user);
    check_disk(check, &slurm_user);
    check_munge(check, &slurm_user);
}
