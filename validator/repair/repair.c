// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/repair/repair.h"

#include <fcntl.h>

#include "lib/copy.h"
#include "lib/progress.h"
#include "validator/checks/run/run.h"
#include "validator/repair/commit/lost_found.h"
#include "validator/repair/fixes/fixes.h"
#include "validator/repair/rehearsed.h"

static int open_state(struct repair_session *session, struct error *error)
{
    struct repair_request *request = &session->request;
    struct subject *subject = &session->subject;
    if (subject_open(subject, &request->subject, error) < 0)
        return -1;
    if (!subject->lone_kind && subject->directory < 0)
        return error_set(error, "%s does not exist", subject->path);
    if (subject->lone_kind && subject->lone_kind != &kind_job_state && request->jobs_to_drop.count)
        return error_set(error, "--drop-job: %s is not a job_state file", subject->path);
    if (request->lost_found && copy_path_is_within(request->lost_found, subject->directory))
        return error_set(
            error, "--lost-found: %s is within the state directory. Name a directory outside it",
            request->lost_found);
    subject->is_at_rest = !subject->is_live || request->in_place;
    session->repair.subject = subject;
    session->repair.jobs_to_drop = TAKE(request->jobs_to_drop, (job_selection){0});
    return 0;
}

static int find_other_copies(struct repair_session *session, struct error *error)
{
    path_list *copies = &session->repair.other_copies;
    VECTOR_FOREACH(path, &session->request.other_copies) {
        AUTO_FREE char *real = realpath(*path, NULL);
        if (!real || access(real, R_OK) < 0)
            return error_sys(error, "--from: cannot open %s", *path);
        VECTOR_PUSH(copies, TAKE(real, NULL));
    }
    AUTO_SNAPSHOTS state_snapshots snapshots = {0};
    if (subject_current_snapshots(&session->subject, &snapshots, error) < 0)
        VECTOR_PUSH(&session->warnings, xasprintf("the snapshots cannot be used: %s", error->text));
    VECTOR_FOREACH(snapshot, &snapshots)
        VECTOR_PUSH(copies, xstrdup(snapshot->path));
    return 0;
}

// In place, this takes the lock, and takes back an earlier repair that was interrupted.
static int open_destination(struct repair_session *session, struct error *error)
{
    const struct repair_request *request = &session->request;
    if (request->output)
        return output_open(&session->output, request->output, &session->subject, error);
    if (!request->in_place)
        return 0;
    if (in_place_open(&session->place, &session->subject, request->backup_dir,
                      request->controllers_stopped, error) < 0)
        return -1;
    const int recovered = in_place_recover(&session->place, error);
    if (recovered > 0)
        VECTOR_PUSH(&session->warnings,
                    xstrdup("an earlier repair or undo was interrupted. The state was first put "
                            "back as it was before that repair"));
    return recovered < 0 ? -1 : 0;
}

// It lies beside the backup or in the output, where there has to be room for the result anyway.
int repair_open_workspace(struct repair_session *session, struct error *error)
{
    if (session->repair.workspace.path)
        return 0;
    const char *parent = getenv("TMPDIR");
    if (session->request.in_place) {
        if (backup_store_create(&session->place.store, error) < 0)
            return -1;
        parent = session->place.store.path;
    } else if (session->request.output) {
        parent = session->request.output;
    }
    return workspace_open(&session->repair.workspace, &session->subject,
                          parent && *parent ? parent : "/var/tmp", error);
}

static int open_workspace(void *session, struct error *error)
{
    return repair_open_workspace(session, error);
}

static bool changes_state_itself(const struct repair_session *session)
{
    return session->request.in_place && !plan_is_empty(&session->repair.plan);
}

static int write_backup(struct repair_session *session, struct error *error)
{
    struct in_place *place = &session->place;
    if (!changes_state_itself(session))
        return 0;
    if (backup_write(&place->backup, &place->store, &session->repair, error) < 0)
        return -1;
    session->backup = xasprintf("%s/%s", place->store.path, place->backup.name);
    return 0;
}

static int save_lost_jobs(struct repair_session *session, struct error *error)
{
    const struct repair_request *request = &session->request;
    struct repair *repair = &session->repair;
    if (!lost_found_is_needed(&repair->plan) || (!request->output && !session->backup))
        return 0;
    if (request->lost_found) {
        session->lost_found = xstrdup(request->lost_found);
    } else if (request->output) {
        AUTO_FREE char *real = realpath(request->output, NULL);
        session->lost_found = xasprintf("%s.lost+found", real ? real : request->output);
    } else {
        // The backup does not have its name yet.
        session->lost_found = xasprintf("%s/lost+found", session->backup);
        return lost_found_write(repair, session->place.backup.directory, "lost+found", error);
    }
    return lost_found_write(repair, AT_FDCWD, session->lost_found, error);
}

static int write_result(struct repair_session *session, struct error *error)
{
    if (session->request.output)
        return output_write(&session->output, &session->repair, error);
    return changes_state_itself(session) ? in_place_apply(&session->place, error) : 0;
}

// The check must name the state or the output, and not the workspace in which it may have been
// made.
static void check_result(struct repair_session *session)
{
    struct check *check = &session->repair.check;
    if (changes_state_itself(session)) {
        progress_show("Checking", 0, 0);
        check_free(check);
        check_run(check, &session->subject);
    }
    session->result_subject = session->subject;
    session->result_subject.is_planned = !session->request.output && !session->request.in_place &&
                                         !plan_is_empty(&session->repair.plan);
    if (session->request.output) {
        session->result_subject.path = session->output.path;
        session->result_subject.is_live = false;
    }
    check->subject = &session->result_subject;
    check_take_over(check, &session->rehearsed);
}

static int make_plan(struct repair_session *session, struct error *error)
{
    struct repair *repair = &session->repair;
    const bool rehearses = session->request.rehearses;
    AUTO(trials_close) struct trials trials = {0};
    if (fixes_find_work(repair, error) < 0)
        return -1;
    if (rehearses && trials_open(&trials, &repair->check, &session->request.rehearsal, error) < 0)
        return error_prefix(error, "the rehearsal could not be made");
    if (repair->has_work &&
        (open_workspace(session, error) < 0 || fixes_rebuild_job_state(repair, error) < 0 ||
         fixes_treat_findings(repair, error) < 0))
        return -1;
    if (rehearses &&
        rehearsed_repair(repair, &trials, open_workspace, session, &session->rehearsed, error) < 0)
        return -1;
    if (!repair->workspace.path)
        return 0;
    return fixes_finish_plan(repair, error) < 0 ? -1 : fixes_require_success(repair, error);
}

const struct operation operation_repair = {
    .verb = "repair",
    .noun = "repair",
    .done = "Repaired ",
    .before_release = "A held job may have run already. Check that with sacct.",
    .plan = make_plan,
};

int repair_run(struct repair_session *session, struct error *error)
{
    // clang-format off
    if (open_state(session, error) < 0 ||
        find_other_copies(session, error) < 0 ||
        open_destination(session, error) < 0 ||
        session->operation->plan(session, error) < 0)
        return -1;
    if (write_backup(session, error) < 0 ||
        save_lost_jobs(session, error) < 0 ||
        write_result(session, error) < 0)
        return -1;
    // clang-format on

    check_result(session);
    return 0;
}

void repair_session_free(struct repair_session *session)
{
    repair_free(&session->repair);
    check_free(&session->rehearsed);
    in_place_close(&session->place);
    output_close(&session->output);
    subject_close(&session->subject);
    job_selection_free(&session->request.jobs_to_drop);
    path_list_free(&session->request.other_copies);
    VECTOR_FOREACH(warning, &session->warnings)
        free(*warning);
    VECTOR_FREE(&session->warnings);
    free(session->backup);
    free(session->lost_found);
}
