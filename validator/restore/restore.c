// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/restore/restore.h"

#include <inttypes.h>
#include <time.h>

#include "lib/copy.h"
#include "lib/file.h"
#include "lib/timestamp.h"
#include "validator/checks/files/history.h"
#include "validator/checks/run/run.h"
#include "validator/repair/fixes/fixes.h"
#include "validator/restore/jobs.h"
#include "validator/restore/write.h"
#include "validator/site/account.h"

enum {
    LEAST_SECONDS_UNSEEN = 60
};

const struct operation operation_restore = {
    .verb = "restore",
    .noun = "restore",
    .done = "Restored ",
    .before_release = "A held job may have run already. Check that with sacct.",
};

struct restoration {
    struct repair_session *session;
    struct subject snapshot;
    job_ids scripts;
    int destination; // not owned; -1 if it does not exist, or is a new copy
};

static void restoration_free(struct restoration *restoration)
{
    subject_close(&restoration->snapshot);
    job_ids_free(&restoration->scripts);
}

// A snapshot that is only planned or copied may be any cluster's, so this machine is not asked.
static int open_subject(struct repair_session *session, struct error *error)
{
    struct repair_request *request = &session->request;
    struct subject_request wanted = request->subject;
    if (request->snapshot && !request->in_place && !wanted.conf_path && !wanted.path)
        wanted.path = request->snapshot;
    if (subject_open(&session->subject, &wanted, error) < 0)
        return -1;
    session->repair.subject = &session->subject;
    if (session->subject.lone_kind)
        return error_set(error, "%s is not a directory", session->subject.path);
    return 0;
}

static int open_snapshot(struct restoration *restoration, struct error *error)
{
    struct repair_session *session = restoration->session;
    AUTO_SNAPSHOTS state_snapshots list = {0};
    const char *path = session->request.snapshot;
    if (!path &&
        subject_snapshots(&session->subject, session->subject.snapshot_dir, &list, error) < 0)
        return -1;
    if (!path && !list.count)
        return error_set(error, "there is no snapshot of this cluster. If the health check keeps "
                                "them in another place, add --snapshot-dir DIR or --from SNAPSHOT");
    path = path ? path : list.items->path;
    if (!snapshots_is_one(path))
        return error_set(
            error,
            "--from: %s is not a snapshot, whose name is snapshot-YYYYMMDDTHHMMSSZ. To "
            "put back a plain copy of the state, use `cp -a`",
            path);
    session->repair.plan.restores_from = xstrdup(path);
    if (subject_open(&restoration->snapshot, &(struct subject_request){.path = path}, error) < 0 ||
        fixes_require_sound_state(&session->repair, &restoration->snapshot, error) < 0)
        return error_prefix(error, "%s cannot be used", path);
    return 0;
}

static bool has_entry(int directory, const char *name)
{
    return faccessat(directory, name, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

// A directory that root has just made, or that is made here, must be SlurmUser's.
static int give_to_slurm_user(const struct conf *conf, int directory, struct error *error)
{
    struct account user;
    struct stat status;
    if (geteuid() || !conf || fstat(directory, &status) < 0 || status.st_uid)
        return 0;
    if (account_find(conf->slurm_user, &user, error) < 0)
        return error_prefix(error, "SlurmUser");
    if (user.uid && fchown(directory, user.uid, user.gid) < 0)
        return error_sys(error, "cannot give the directory to %s", user.name);
    return 0;
}

static int open_destination(struct restoration *restoration, struct error *error)
{
    struct repair_session *session = restoration->session;
    const struct repair_request *request = &session->request;
    struct subject *subject = &session->subject;
    if (request->output)
        return output_open(&session->output, request->output, subject, error);
    if (subject->is_snapshot)
        return request->in_place ? error_set(error, "%s is a snapshot", subject->path) : 0;
    if (has_entry(subject->directory, kind_job_state.name) ||
        has_entry(subject->directory, kind_job_state.fallback))
        return error_set(error,
                         "%s has a job_state, or an older copy of it. If that is damaged, run "
                         "`slurm-statecheck repair`. If you mean to give it up, first move the "
                         "directory's contents away",
                         subject->path);
    if (request->in_place && subject->directory < 0 &&
        (file_make_directories(subject->path, 0700, error) < 0 ||
         (subject->directory = copy_open_directory(AT_FDCWD, subject->path, error)) < 0))
        return -1;
    restoration->destination = subject->directory;
    return request->in_place
               ? in_place_open(&session->place, subject, NULL, request->controllers_stopped, error)
               : 0;
}

// Past every id that is known, and past as many as the cluster can have given out since then.
static int choose_next_job_id(struct restoration *restoration, uint32_t *next, struct error *error)
{
    struct repair *repair = &restoration->session->repair;
    const struct subject *subject = repair->subject;
    const uint32_t given = restoration->session->request.next_job_id;
    const uint32_t limit = subject->conf ? subject->conf->max_job_id : DEFAULT_MAX_JOB_ID;
    uint32_t known = MAX(repair->check.next_job_id, subject->last_save.next_job_id);
    AUTO(job_ids_free) job_ids survivors = {0};
    if (restoration->destination >= 0 &&
        job_directories_list(restoration->destination, &survivors, error) < 0)
        return -1;
    VECTOR_FOREACH(id, &survivors)
        known = MAX(known, (*id & LOCAL_JOB_ID_MASK) + 1);
    if (given && (given < known || given >= limit))
        return error_set(error,
                         "--next-job-id: it must be at least %" PRIu32
                         ", because lower ids were used, and below MaxJobId (%" PRIu32 ")",
                         known, limit);
    if ((*next = given))
        return 0;

    const int64_t seen = MAX(repair->check.saved, subject->last_save.saved);
    const int64_t possible = MAX(time(NULL) - seen, LEAST_SECONDS_UNSEEN) * MOST_JOBS_A_SECOND;
    const int64_t room = MAX((int64_t)limit - known, 0) / 2;
    *next = known + (uint32_t)MIN(possible, room);
    plan_add_note(&repair->plan, "job-ids",
                  "At %s the next job id was %" PRIu32 ". The new one leaves room for %s since "
                  "then. If sacct shows the highest id that was used, add --next-job-id.",
                  timestamp_format(seen).text, known,
                  possible <= room ? "500 jobs a second" : "only half of the ids up to MaxJobId");
    return 0;
}

static void plan_files(struct restoration *restoration)
{
    struct repair *repair = &restoration->session->repair;
    AUTO_STRBUF struct strbuf kept = {0};
    for (const struct state_kind *const *kind = state_kinds; *kind; kind++) {
        const char *name = (*kind)->name;
        // Its messages have long been sent.
        if (*kind == &kind_dbd_messages || !has_entry(restoration->snapshot.directory, name))
            continue;
        if (!has_entry(restoration->destination, name)) {
            plan_change_file(&repair->plan, *kind);
        } else {
            strbuf_separate(&kept, ", ");
            strbuf_puts(&kept, name);
        }
    }
    plan_add_note(&repair->plan, "snapshot",
                  "The state is that of %s, saved at %s, %s ago. Jobs that were submitted later "
                  "are lost, and slurmctld kills any of them that still run.",
                  repair->plan.restores_from, timestamp_format(repair->saved).text,
                  timestamp_duration(MAX(time(NULL) - repair->saved, 0)).text);
    if (kept.length)
        plan_add_note(&repair->plan, "files-kept",
                      "The directory has these files already, and they stay as they are: %s.",
                      kept.data);
}

static int make_plan(struct restoration *restoration, struct error *error)
{
    struct repair *repair = &restoration->session->repair;
    const char *parent = getenv("TMPDIR");
    uint32_t next_job_id = 0;
    if (choose_next_job_id(restoration, &next_job_id, error) < 0 ||
        workspace_open(&repair->workspace, &restoration->snapshot,
                       parent && *parent ? parent : "/var/tmp", error) < 0 ||
        restore_jobs(repair, restoration->snapshot.directory, next_job_id, &restoration->scripts,
                     error) < 0)
        return -1;
    plan_files(restoration);
    return fixes_locate_results(repair, error);
}

static int write_result(struct restoration *restoration, struct error *error)
{
    struct repair_session *session = restoration->session;
    const bool in_place = session->request.in_place;
    const int state = in_place ? session->subject.directory : session->output.directory;
    if (state < 0)
        return 0;
    if ((in_place && guard_confirm(&session->place.guard, error) < 0) ||
        give_to_slurm_user(session->subject.conf, state, error) < 0)
        return -1;
    session->place.has_changed_state = in_place;
    if (restore_write(&session->repair, restoration->snapshot.directory, &restoration->scripts,
                      state, error) < 0)
        return -1;
    session->output.is_complete = true;
    return 0;
}

static void check_result(struct repair_session *session)
{
    struct subject *result = &session->result_subject;
    *result = session->subject;
    result->is_at_rest = true;
    if (!session->request.in_place) {
        const bool is_planned = !session->request.output;
        result->path = is_planned ? session->subject.path : session->output.path;
        result->directory =
            is_planned ? session->repair.workspace.directory : session->output.directory;
        result->is_snapshot = result->is_planned = is_planned;
        result->is_live = false;
        result->controller = (struct controller){0};
    }
    check_free(&session->repair.check);
    check_run(&session->repair.check, result);
}

int restore_run(struct repair_session *session, struct error *error)
{
    AUTO(restoration_free)
    struct restoration restoration = {session, SUBJECT_INIT, .destination = -1};
    if (open_subject(session, error) < 0 || open_snapshot(&restoration, error) < 0 ||
        open_destination(&restoration, error) < 0 || make_plan(&restoration, error) < 0 ||
        write_result(&restoration, error) < 0)
        return -1;
    check_result(session);
    return 0;
}
