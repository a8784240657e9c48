// SPDX-License-Identifier: GPL-2.0-or-later
// Checks of jobs against their directories. A running controller makes a directory before it saves
// the job, and removes it some time after it drops the job, so a mismatch is a fault only once it
// has outlasted a save.
#include <fcntl.h>
#include <inttypes.h>
#include <time.h>

#include "lib/number.h"
#include "lib/text.h"
#include "lib/timestamp.h"
#include "validator/checks/jobs/jobs.h"
#include "validator/checks/jobs/orphans.h"

enum {
    IDLE_SAVE_INTERVAL_SECONDS = 600, // a running controller saves at least twice in this time
    SAVE_DELAY_MS = 7000,             // and most changes within 5 seconds
    POLL_MS = 50,
    MOST_IDS_NAMED = 10,
};

// A job that will need a script or an environment that is not there.
struct lack {
    uint32_t job_id;
    uint32_t directory_id;
    const char *file; // null if the whole directory is missing
    bool is_empty;
};

struct mismatches {
    VECTOR(struct lack) lacks;
    job_ids directories;
    job_ids orphans;           // directories of jobs that were submitted before the file was saved
    struct purged_jobs purged; // among the orphans
    job_ids unsaved;           // directories of jobs submitted after that
};

static void mismatches_free(struct mismatches *found)
{
    VECTOR_FREE(&found->lacks);
    VECTOR_FREE(&found->directories);
    VECTOR_FREE(&found->orphans);
    purged_jobs_free(&found->purged);
    VECTOR_FREE(&found->unsaved);
}

static bool will_need_script(const struct job_entry *job)
{
    const bool may_launch =
        job->base_state == JOB_PENDING || (job->base_state <= JOB_SUSPENDED && job->may_requeue);
    return job->is_batch && !job->is_het_follower && may_launch;
}

// The job whose directory holds this one's script. Null for an array without its head, which has a
// finding of its own.
static const struct job_entry *script_owner(const struct job_index *index,
                                            const struct job_entry *job)
{
    return job->array_job_id ? job_index_find(index, job->array_job_id) : job;
}

static int match_directories(struct job_pass *pass, struct mismatches *found, struct error *error)
{
    if (job_directories_list(pass->check->subject->directory, &found->directories, error) < 0)
        return -1;
    VECTOR_FOREACH(id, &found->directories) {
        struct job_entry *job = job_index_find(&pass->index, *id);
        if (job)
            job->has_directory = true;
        else if (!job_reader_had_issued(&pass->reader, *id))
            VECTOR_PUSH(&found->unsaved, *id);
        else if (!pass->has_gaps)
            VECTOR_PUSH(&found->orphans, *id);
    }
    return 0;
}

static int note_lacks(struct mismatches *found, const struct job_entry *job,
                      const struct job_files *files, struct error *error)
{
    // A container brings its own environment.
    const int environment = job->has_container ? 0 : files->environment;
    const int fault = files->script ? files->script : environment;
    const char *file = files->script ? "script" : "environment";
    if (fault == ENOENT || fault == ENODATA)
        VECTOR_PUSH(&found->lacks,
                    (struct lack){job->job_id, files->job_id, file, fault == ENODATA});
    else if ((errno = fault))
        return error_sys(error, "cannot look at %s", job_directory_path(files->job_id, file).text);
    return 0;
}

static int find_lacks(struct job_pass *pass, struct mismatches *found, struct error *error)
{
    const struct job_index *index = &pass->index;
    // An array's tasks share a directory, which is looked at once. `place` counts from 1.
    AUTO_FREE uint32_t *place = xcalloc(index->entries.count, sizeof *place);
    AUTO_FREE struct job_files *files = xcalloc(index->entries.count, sizeof *files);
    uint32_t count = 0;
    VECTOR_FOREACH(job, &index->entries) {
        const struct job_entry *owner = will_need_script(job) ? script_owner(index, job) : NULL;
        if (owner && !owner->has_directory) {
            VECTOR_PUSH(&found->lacks, (struct lack){job->job_id, owner->job_id, NULL, false});
        } else if (owner && !place[owner - index->entries.items]) {
            files[count].job_id = owner->job_id;
            place[owner - index->entries.items] = ++count;
        }
    }
    job_directories_inspect(pass->check->subject->directory, files, count);
    VECTOR_FOREACH(job, &index->entries) {
        const struct job_entry *owner = will_need_script(job) ? script_owner(index, job) : NULL;
        if (owner && owner->has_directory &&
            note_lacks(found, job, &files[place[owner - index->entries.items] - 1], error) < 0)
            return -1;
    }
    return 0;
}

static bool controller_may_be_running(const struct check *check)
{
    const struct subject *subject = check->subject;
    const bool is_sole_controller = subject->is_live && subject->conf->controllers.count == 1 &&
                                    controller_index(subject->conf) == 0;
    return subject->controller.running || (!is_sole_controller && !subject->is_at_rest &&
                                           time(NULL) - check->saved < IDLE_SAVE_INTERVAL_SECONDS);
}

// Waits for a save that began after this call, and opens it. False if job_state stays as it was.
static bool await_save(const struct job_pass *pass, struct state_file *later)
{
    const int64_t now = time(NULL);
    const int64_t deadline = timestamp_monotonic_ms() + SAVE_DELAY_MS;
    const struct state_file *first = pass->reader.file;
    for (;; timestamp_sleep_ms(POLL_MS)) {
        state_file_close(later);
        const bool is_new =
            state_file_open(later, pass->check->subject->directory, first->name, first->kind,
                            NULL) == OPEN_OK &&
            (later->status.st_ino != first->status.st_ino || later->saved != first->saved);
        if ((is_new && later->saved > now) || timestamp_monotonic_ms() > deadline)
            return is_new;
    }
}

// Keeps the lacks of the jobs that `later` still has waiting or running.
static int keep_lasting_lacks(struct state_file *later, struct mismatches *found,
                              struct error *error)
{
    AUTO(job_reader_close) struct job_reader reader = {0};
    AUTO(job_index_free) struct job_index unfinished = {0};
    if (job_reader_open(&reader, later, error) < 0)
        return -1;
    for (enum job_event event; (event = job_reader_next(&reader, error)) != JOB_READ_END;) {
        if (event == JOB_READ_FAILED)
            return -1;
        if (event == JOB_READ_JOB && !job_is_finished(&reader.job) &&
            !job_index_find(&unfinished, reader.job.job_id))
            job_index_add(&unfinished, &reader.job);
    }
    size_t kept = 0;
    VECTOR_FOREACH(lack, &found->lacks)
        if (job_index_find(&unfinished, lack->job_id))
            found->lacks.items[kept++] = *lack;
    found->lacks.count = kept;
    return 0;
}

// A job that was unfinished at the save cannot be purged until MinJobAge has passed.
static bool purge_may_have_come(const struct check *check)
{
    uint64_t min_job_age = 0;
    if (check->subject->is_live &&
        number_parse(conf_value(check->subject->conf, "MinJobAge", "300"), INT32_MAX,
                     &min_job_age) &&
        !min_job_age)
        return false; // 0 means never
    return time(NULL) - check->saved >= (int64_t)min_job_age;
}

// Drops the mismatches that come only from looking while a controller works.
static int rule_out_races(struct job_pass *pass, struct mismatches *found, struct error *error)
{
    const struct subject *subject = pass->check->subject;
    if (!controller_may_be_running(pass->check))
        return 0;
    found->unsaved.count = 0;
    // A running controller writes the file anew from its memory, so no job is lost from it.
    if (subject->controller.running)
        found->orphans.count = 0;
    if (!found->orphans.count && !(found->lacks.count && purge_may_have_come(pass->check)))
        return 0;
    AUTO(state_file_close) struct state_file later = STATE_FILE_INIT;
    if (await_save(pass, &later)) {
        found->orphans.count = 0;
        return keep_lasting_lacks(&later, found, error);
    }
    if (subject->controller.running) { // cancelling a pending job does not make it save
        check_skip(pass->check,
                   "the missing files of %zu job%s, which may have been purged since the last save",
                   found->lacks.count, text_plural(found->lacks.count));
        found->lacks.count = 0;
    }
    size_t kept = 0;
    VECTOR_FOREACH(id, &found->orphans)
        if (faccessat(subject->directory, job_directory_path(*id, NULL).text, F_OK, 0) == 0)
            found->orphans.items[kept++] = *id;
    found->orphans.count = kept;
    return 0;
}

static void close_copies(job_state_copies *copies)
{
    VECTOR_FOREACH(copy, copies) {
        state_file_close(*copy);
        free(*copy);
    }
    VECTOR_FREE(copies);
}

static void add_copy(job_state_copies *copies, int directory, const char *name)
{
    struct state_file *copy = xcalloc(1, sizeof *copy);
    *copy = STATE_FILE_INIT;
    if (state_file_open(copy, directory, name, &kind_job_state, NULL) == OPEN_OK) {
        VECTOR_PUSH(copies, copy);
    } else {
        state_file_close(copy);
        free(copy);
    }
}

static int find_purged(struct job_pass *pass, struct mismatches *found, struct error *error)
{
    if (!found->orphans.count)
        return 0;
    const struct subject *subject = pass->check->subject;
    AUTO(close_copies) job_state_copies copies = {0};
    add_copy(&copies, subject->directory, "job_state.old");
    AUTO_SNAPSHOTS state_snapshots snapshots = {0};
    subject_current_snapshots(subject, &snapshots, NULL);
    VECTOR_FOREACH(snapshot, &snapshots) {
        AUTO_CLOSE int directory = open(snapshot->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (directory >= 0)
            add_copy(&copies, directory, kind_job_state.name);
    }
    const struct orphan_evidence evidence = {pass->reader.file, &found->directories, copies,
                                             subject->conf};
    return job_orphans_find_purged(&evidence, &found->purged, error);
}

// One finding for jobs that the start does not touch.
static void report_together(struct check *check, enum finding_id id, job_ids *ids, const char *what)
{
    if (!ids->count)
        return;
    job_ids_sort(ids);
    AUTO_STRBUF struct strbuf list = {0};
    for (size_t i = 0; i < MIN(ids->count, MOST_IDS_NAMED); i++)
        strbuf_printf(&list, "%s%" PRIu32, i ? "," : "", ids->items[i]);
    check_report(check, id, 0, NULL, NO_OFFSET, "%zu job%s %s: %s%s.", ids->count,
                 text_plural(ids->count), what, strbuf_text(&list),
                 ids->count > MOST_IDS_NAMED ? ",.." : "");
}

static void report(struct job_pass *pass, struct mismatches *found)
{
    struct check *check = pass->check;
    AUTO(job_ids_free) job_ids running = {0};
    VECTOR_FOREACH(lack, &found->lacks) {
        const struct job_entry *entry = job_index_find(&pass->index, lack->job_id);
        const struct job *job =
            entry->base_state == JOB_PENDING ? job_pass_reread(pass, entry->offset) : NULL;
        if (job)
            check_report_job(
                check, lack->file ? FINDING_JOB_SCRIPT_UNUSABLE : FINDING_JOB_DIRECTORY_MISSING, 0,
                job, "%s is %s.", job_directory_path(lack->directory_id, lack->file).text,
                lack->is_empty ? "empty" : "missing");
        else if (entry->base_state != JOB_PENDING)
            VECTOR_PUSH(&running, lack->job_id);
    }
    report_together(check, FINDING_RUNNING_JOB_SCRIPT_MISSING, &running,
                    "would have no script or environment if requeued");
    report_together(check, FINDING_JOB_DIRECTORY_UNSAVED, &found->unsaved,
                    "came after the last save");
    report_together(check, FINDING_JOB_DIRECTORY_LEFTOVER, &found->purged.certain,
                    "ended and left a directory behind");
    report_together(check, FINDING_JOB_DIRECTORY_UNEXPLAINED, &found->purged.likely,
                    "left a directory behind, and probably ended");
    VECTOR_FOREACH(id, &found->orphans)
        if (!purged_jobs_has(&found->purged, *id))
            check_report_job_id(check, FINDING_JOB_DIRECTORY_ORPHANED, 0,
                                job_directory_path(*id, NULL).text, NO_OFFSET, *id,
                                "Job %" PRIu32 " has a directory, but no record in %s.", *id,
                                pass->reader.file->name);
}

void check_job_files(struct job_pass *pass)
{
    struct error error;
    AUTO(mismatches_free) struct mismatches found = {0};
    if (match_directories(pass, &found, &error) < 0 || find_lacks(pass, &found, &error) < 0 ||
        rule_out_races(pass, &found, &error) < 0 || find_purged(pass, &found, &error) < 0)
        check_report_failure(pass->check, NULL, &error);
    else
        report(pass, &found);
}
