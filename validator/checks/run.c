// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/checks/run.h"

#include "lib/timestamp.h"
#include "validator/checks/config.h"
#include "validator/checks/job_state.h"
#include "validator/checks/surroundings.h"

enum {
    ATTEMPTS_ON_STALE_FILES = 8,
    PAUSE_BETWEEN_ATTEMPTS_MS = 100
};

// job_state says which release saved the state. Without it, the newest of the others does.
static void find_release(struct check *check)
{
    for (const struct state_kind *const *kind = state_kinds; *kind; kind++) {
        const char *name = subject_file(check->subject, *kind);
        if (!name)
            continue;
        AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
        const enum open_result result =
            state_file_open(&file, subject_directory(check->subject), name, *kind, NULL);
        if (result == OPEN_OK || (result == OPEN_OTHER_RELEASE && *kind == &kind_job_state))
            check->release = MAX(check->release, file.release);
        if (*kind == &kind_job_state && check->release)
            return;
    }
}

static void choose_start(struct check *check)
{
    const struct subject *subject = check->subject;
    check->target = subject->target;
    if (!check->target.release)
        check->target =
            target_any_patch(release_has_layouts(check->release) ? check->release : RELEASE_NEWEST);
    if (subject->options.ignore_errors)
        check->circumstances |= WITH_IGNORE;
    if (subject->conf && conf_has_word(subject->conf, "PreemptMode", "gang"))
        check->circumstances |= WITH_GANG;
}

static void run_once(struct check *check, const struct subject *subject)
{
    *check = (struct check){.subject = subject};
    const bool has_state = subject->lone_kind || subject->directory >= 0;
    if (has_state)
        find_release(check);
    choose_start(check);

    if (has_state && subject_file(subject, &kind_job_state))
        check_job_state(check);
    check_config(check);
    check_surroundings(check);
    if (!subject->conf)
        check_skip(check, "nodes, partitions and limits, for want of a slurm.conf (see --conf)");
}

void check_run(struct check *check, const struct subject *subject)
{
    run_once(check, subject);
    for (int attempt = 1; check->saw_stale_file && attempt < ATTEMPTS_ON_STALE_FILES; attempt++) {
        check_free(check);
        timestamp_sleep_ms(PAUSE_BETWEEN_ATTEMPTS_MS);
        run_once(check, subject);
    }
    VECTOR_SORT(&check->findings, finding_compare);
}

void check_open_and_run(struct check *check, struct subject *subject,
                        const struct subject_request *request)
{
    struct error error;
    if (subject_open(subject, request, &error) == 0) {
        check_run(check, subject);
        return;
    }
    *check = (struct check){.subject = subject};
    check_report_failure(check, NULL, &error);
}
