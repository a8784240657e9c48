// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/checks/files/history.h"

#include <inttypes.h>
#include <time.h>

#include "lib/file.h"
#include "lib/timestamp.h"
#include "validator/site/controller_port.h"
#include "validator/state/state_directory.h"

enum {
    FIRST_SAVE_SECONDS = 600, // twice the time in which an idle controller saves
    FIRST_FILE_SECONDS = 3,   // a controller writes clustername as soon as it has started
    FRESH_HEARTBEAT_SECONDS = 60,
    POLL_MS = 50,
};

static char *describe_last_save(const struct subject *subject)
{
    const struct last_save *last = &subject->last_save;
    return xasprintf("%s %s, saved at %s, with %" PRIu32 " as the next job id.",
                     subject->last_save_source, last->directory, timestamp_format(last->saved).text,
                     last->next_job_id);
}

// The directory is opened anew, since a controller that has just started may make it.
static bool stays_unused(const struct subject *subject)
{
    AUTO_FREE char *name = xasprintf("%s/%s", subject->path, kind_clustername.name);
    const int64_t started = MIN(subject->controller.started, time(NULL));
    while (access(name, F_OK) < 0) {
        if (time(NULL) > started + FIRST_FILE_SECONDS)
            return true;
        timestamp_sleep_ms(POLL_MS);
    }
    return false;
}

static bool has_run_past_first_save(const struct controller *controller)
{
    return controller->running && controller->started &&
           time(NULL) - controller->started > FIRST_SAVE_SECONDS;
}

// A sentence on a controller that would have written to this directory, or null. A standby writes
// nothing, so only the hosts that come before this one count.
static char *describe_active_controller(const struct subject *subject, bool is_unused)
{
    if (!subject->is_live)
        return NULL;
    const struct conf *conf = subject->conf;
    const int index = controller_index(conf);
    if (index <= 0 && subject->controller.running &&
        (has_run_past_first_save(&subject->controller) || (is_unused && stays_unused(subject))))
        return xstrdup("slurmctld is running on this host, so it should have written files there.");
    for (int i = 0; is_unused && i < index; i++)
        if (controller_port_probe(conf, &conf->controllers.items[i], NULL) == PORT_ANSWERED &&
            stays_unused(subject))
            return xasprintf("The controller on %s is running, so the two hosts do not share this "
                             "directory.",
                             conf->controllers.items[i].host);
    return NULL;
}

// A controller saves its nodes at once, but job_state only with the first job or after five
// minutes.
static bool awaits_first_save(const struct subject *subject)
{
    const int64_t now = time(NULL);
    return subject->controller.running ||
           (now - subject_file_time(subject, kind_heartbeat.name) < FRESH_HEARTBEAT_SECONDS &&
            now - subject_file_time(subject, kind_clustername.name) < FIRST_SAVE_SECONDS);
}

void check_empty_state(struct check *check)
{
    const struct subject *subject = check->subject;
    const struct state_contents contents = state_directory_contents(subject->directory);
    AUTO_FREE char *evidence = subject->last_save.saved
                                   ? describe_last_save(subject)
                                   : describe_active_controller(subject, !contents.has_any);
    if (evidence) {
        check_report(check, FINDING_STATE_VANISHED, 0, subject->path, NO_OFFSET, "%s %s. %s",
                     subject->path, subject->directory < 0 ? "does not exist" : "has no job_state",
                     evidence);
    } else if (contents.has_job_directories ||
               (contents.has_saved_files && !awaits_first_save(subject))) {
        check_report(check, FINDING_JOB_STATE_NOT_FOUND, 0, kind_job_state.name, NO_OFFSET,
                     "%s has other state files, but no job_state and no job_state.old.",
                     subject->path);
    } else if (subject->history_error.text[0]) {
        check_skip(check, "whether this cluster had state before (%s)",
                   subject->history_error.text);
    }
    check->has_no_state = true;
}

// At MaxJobId, get_next_job_id() starts again from FirstJobId.
static bool may_have_wrapped(const struct check *check)
{
    const struct subject *subject = check->subject;
    const struct last_save *last = &subject->last_save;
    const int64_t max_job_id = subject->conf ? subject->conf->max_job_id : DEFAULT_MAX_JOB_ID;
    const int64_t ids_left = max_job_id - last->next_job_id;
    if (ids_left < 0)
        return true; // MaxJobId was lowered, and slurmctld then ignores the saved sequence
    const bool began_anew = subject_file_time(subject, kind_clustername.name) > last->saved;
    return check->saved >= last->saved && !began_anew &&
           ids_left / MOST_JOBS_A_SECOND <= check->saved - last->saved;
}

void check_job_id_sequence(struct check *check)
{
    const struct subject *subject = check->subject;
    if (check->next_job_id >= subject->last_save.next_job_id ||
        subject->fresh_start >= subject->last_save.saved || may_have_wrapped(check))
        return;
    AUTO_FREE char *evidence = describe_last_save(subject);
    check_report(check, FINDING_JOB_IDS_WENT_BACK, 0, subject->path, NO_OFFSET,
                 "The next job id in this state is %" PRIu32 ". %s", check->next_job_id, evidence);
}

bool history_shows_loss(const struct check *check)
{
    VECTOR_FOREACH(finding, &check->findings)
        if (finding->kind == &catalog[FINDING_STATE_VANISHED] ||
            finding->kind == &catalog[FINDING_JOB_IDS_WENT_BACK])
            return true;
    return false;
}
