// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/checks/run/run.h"

#include "lib/timestamp.h"
#include "validator/checks/accounting/accounting.h"
#include "validator/checks/config/config.h"
#include "validator/checks/files/files.h"
#include "validator/checks/files/history.h"
#include "validator/checks/files/repair_marks.h"
#include "validator/checks/host/surroundings.h"
#include "validator/checks/run/job_state.h"
#include "validator/checks/run/new_releases.h"
#include "validator/checks/run/route.h"

enum {
    ATTEMPTS_ON_STALE_FILES = 8,
    PAUSE_BETWEEN_ATTEMPTS_MS = 100
};

static enum release release_of(struct check *check, const char *name, const struct state_kind *kind)
{
    if (!name)
        return RELEASE_NONE;
    struct error error = {0};
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    const enum open_result result =
        state_file_open(&file, subject_directory(check->subject), name, kind, &error);
    check->saw_stale_file |= error.errnum == ESTALE;
    return result == OPEN_OK || (result == OPEN_OTHER_RELEASE && kind == &kind_job_state)
               ? file.release
               : RELEASE_NONE;
}

// job_state, or its older copy, says which release saved the state; else the newest other file.
static enum release find_release(struct check *check)
{
    const struct subject *subject = check->subject;
    enum release release =
        release_of(check, subject_file(subject, &kind_job_state), &kind_job_state);
    if (!release && !subject->lone_kind)
        release = release_of(check, "job_state.old", &kind_job_state);
    if (release)
        return release;
    for (const struct state_kind *const *kind = state_kinds; *kind; kind++) {
        const enum release other = *kind == &kind_job_state
                                       ? RELEASE_NONE
                                       : release_of(check, subject_file(subject, *kind), *kind);
        release = MAX(release, other);
    }
    return release;
}

static void choose_start(struct check *check)
{
    const struct subject *subject = check->subject;
    check->target = subject->target;
    if (!check->target.release)
        check->target = target_any_patch(
            release_has_layouts(check->release) ? check->release : RELEASE_NEWEST_FINAL);
    if (subject->options.ignore_errors)
        check->circumstances |= WITH_IGNORE;
    if (subject->conf && conf_has_word(subject->conf, "PreemptMode", "gang"))
        check->circumstances |= WITH_GANG;
    check->circumstances |= accounting_enforcement(subject->conf);
}

static void run_once(struct check *check, const struct subject *subject)
{
    *check = (struct check){.subject = subject};
    const bool has_state = subject->lone_kind || subject->directory >= 0;
    if (has_state)
        check->release = find_release(check);
    choose_start(check);

    if (!subject->path)
        check_skip(check, "the state, because StateSaveLocation could not be read");
    else if (!has_state)
        check_empty_state(check);
    else if (subject_file(subject, &kind_job_state))
        check_job_state(check);
    check_config(check);
    check_accounting(check);
    check_surroundings(check);
    if (has_state)
        check_files(check);
    check_repair_marks(check); // last, so that the gate's answer is as fresh as it can be
    if (!subject->conf)
        check_skip(
            check,
            "nodes, partitions and limits, because there is no slurm.conf (name one with --conf)");
}

void check_run(struct check *check, const struct subject *subject)
{
    run_once(check, subject);
    for (int attempt = 1; check->saw_stale_file && attempt < ATTEMPTS_ON_STALE_FILES; attempt++) {
        check_free(check);
        timestamp_sleep_ms(PAUSE_BETWEEN_ATTEMPTS_MS);
        run_once(check, subject);
    }
    check_limit_to_what_is_known(check);
    VECTOR_SORT(&check->findings, finding_compare);
}

void check_open_and_run(struct check *check, struct subject *subject,
                        const struct subject_request *request)
{
    struct error error;
    struct subject_request judging = *request;
    judging.judges_conf = true;
    if (subject_open(subject, &judging, &error) == 0) {
        check_run(check, subject);
        check_route(check);
        if (*subject->unknown_target.text) {
            check_report_failure(check, NULL, &subject->unknown_target);
            VECTOR_SORT(&check->findings, finding_compare);
        }
        return;
    }
    *check = (struct check){.subject = subject};
    check_report_failure(check, NULL, &error);
}
