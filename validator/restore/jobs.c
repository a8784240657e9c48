// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/restore/jobs.h"

#include "lib/progress.h"
#include "validator/layouts/facts.h"
#include "validator/repair/fixes/job_edits.h"
#include "validator/state/empty_file.h"
#include "validator/state/snapshots.h"

static const struct cause may_have_run = {"may-have-run",
                                          "The job may have run since the snapshot was taken."};
static const struct cause may_have_ended = {
    "may-have-ended", "The job was running. If it still is, it runs on. If it has ended, slurmctld "
                      "requeues it, and the hold keeps it from running twice."};
static const struct cause has_no_script = {"script-not-kept",
                                           "The snapshot does not have the job's script."};

struct job_restoration {
    struct repair *repair;
    int snapshot;
    job_ids *scripts;
    struct saved_jobs saved;
    struct editor record;
    uint32_t ended_het_job; // the latest; its components follow it
};

static void job_restoration_free(struct job_restoration *jobs)
{
    saved_jobs_close(&jobs->saved);
    editor_close(&jobs->record);
}

static int write_header(struct job_restoration *jobs, uint32_t next_job_id, struct error *error)
{
    struct repair *repair = jobs->repair;
    struct state_file *file = &jobs->saved.file;
    size_t available;
    const uint8_t *bytes = window_bytes(&file->window, 0, file->records_start, &available, error);
    AUTO(editor_close) struct editor header;
    editor_open(&header, kind_job_state.header, file->release);
    if (!bytes ||
        !editor_load(&header, bytes + file->header_start, file->records_start - file->header_start))
        return error_prefix(error, "cannot read the header of job_state");
    repair->plan.earlier_sequence = jobs->saved.reader.job_id_sequence;
    repair->plan.sequence = next_job_id - (file->release <= SEQUENCE_IS_LAST_ID_THROUGH);
    editor_set(&header, FIELD(job_header, job_id_sequence), repair->plan.sequence);

    AUTO_STRBUF struct strbuf start = {0};
    empty_file_append_preamble(&start, &kind_job_state, file->release);
    strbuf_append(&start, header.bytes.data, header.bytes.length);
    fwrite(start.data, 1, start.length, repair->workspace.draft);
    return repair_begin_journal(repair, &start, error);
}

static bool has_file(const struct job_restoration *jobs, size_t index, uint32_t job_id)
{
    const struct snapshot_job_file *file = &snapshot_job_files[index];
    return faccessat(jobs->snapshot, snapshots_job_path(file, job_id).text, F_OK, 0) == 0;
}

// Returns whether the job has what it needs to be started.
static bool find_script(struct job_restoration *jobs, const struct job *job)
{
    const uint32_t id = job->array_job_id ? job->array_job_id : job->job_id;
    const bool has_script = has_file(jobs, 0, id);
    const bool has_environment = has_file(jobs, 1, id);
    if (has_script || has_environment)
        VECTOR_PUSH(jobs->scripts, id);
    if (job->het_job_offset)
        return job->het_job_id != jobs->ended_het_job;
    return !job->batch_flag || (has_script && (has_environment || job->container));
}

static const struct cause *find_cause(struct job_restoration *jobs, const struct job *job)
{
    const bool can_start = find_script(jobs, job);
    if (job_base_state(job) != JOB_PENDING)
        return job_is_active(job) && job->batch_flag && job->details.requeue ? &may_have_ended
                                                                             : NULL;
    if (can_start)
        return &may_have_run;
    jobs->ended_het_job = job->het_job_id;
    return &has_no_script;
}

static void restore_job(struct job_restoration *jobs)
{
    struct repair *repair = jobs->repair;
    const struct job *job = &jobs->saved.reader.job;
    const struct record *record = &jobs->saved.reader.record;
    const struct cause *cause = find_cause(jobs, job);
    unsigned actions = 0;
    if (cause && editor_load(&jobs->record, record->bytes, record->length))
        actions = cause == &may_have_run     ? job_edit_hold(&jobs->record)
                  : cause == &may_have_ended ? job_edit_hold_next_run(&jobs->record)
                                             : job_edit_end(&jobs->record, repair->saved);
    if (!actions) {
        fwrite(record->bytes, 1, record->length, repair->workspace.draft);
        return;
    }
    struct planned_job *change = plan_add_job(&repair->plan, job->job_id, record);
    change->actions = (uint16_t)actions;
    change->other_cause = cause;
    fwrite(jobs->record.bytes.data, 1, jobs->record.bytes.length, repair->workspace.draft);
}

int restore_jobs(struct repair *repair, int snapshot, uint32_t next_job_id, job_ids *scripts,
                 struct error *error)
{
    AUTO(job_restoration_free)
    struct job_restoration jobs = {repair, snapshot, scripts, .saved = SAVED_JOBS_INIT};
    struct job_reader *reader = subject_open_jobs(&repair->workspace.subject, &jobs.saved);
    if (!reader)
        return error_set(error, "the snapshot has no job_state that can be read");
    repair->saved = jobs.saved.file.saved;
    editor_open(&jobs.record, kind_job_state.record, jobs.saved.file.release);
    if (workspace_begin(&repair->workspace, error) < 0 ||
        write_header(&jobs, next_job_id, error) < 0)
        return -1;
    enum job_event event;
    while ((event = job_reader_next(reader, error)) == JOB_READ_JOB) {
        progress_show("Holding jobs", reader->next, jobs.saved.file.window.file_size);
        restore_job(&jobs);
    }
    if (event == JOB_READ_GAP)
        state_file_describe(&jobs.saved.file, &reader->gap.fault, error);
    plan_sort(&repair->plan);
    job_ids_sort(scripts);
    return event == JOB_READ_END ? workspace_commit(&repair->workspace, &kind_job_state, error)
                                 : -1;
}
