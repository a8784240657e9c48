// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/repair/plan/plan.h"

#include "lib/cleanup.h"

void plan_write_journal(struct plan *plan, const void *bytes, size_t length)
{
    fwrite(bytes, 1, length, plan->journal);
    plan->journal_size += length;
}

struct planned_job *plan_add_job(struct plan *plan, uint32_t job_id, const struct record *record)
{
    VECTOR_PUSH(&plan->jobs, (struct planned_job){.record = plan->journal_size, .job_id = job_id});
    plan_write_journal(plan, record->bytes, record->length);
    return &plan->jobs.items[plan->jobs.count - 1];
}

static int compare_jobs(const void *left, const void *right)
{
    const struct planned_job *a = left;
    const struct planned_job *b = right;
    if (a->job_id != b->job_id)
        return COMPARE(a->job_id, b->job_id);
    return COMPARE(a->actions & ACTION_DUPLICATE, b->actions & ACTION_DUPLICATE);
}

struct planned_job *plan_find_job(const struct plan *plan, uint32_t job_id)
{
    const struct planned_job key = {.job_id = job_id};
    return plan->jobs_sorted
               ? bsearch(&key, plan->jobs.items, plan->jobs_sorted, sizeof key, compare_jobs)
               : NULL;
}

void plan_sort(struct plan *plan)
{
    VECTOR_SORT(&plan->jobs, compare_jobs);
    plan->jobs_sorted = plan->jobs.count;
}

struct file_change *plan_find_file(const struct plan *plan, const struct state_kind *kind)
{
    VECTOR_FOREACH(change, &plan->files)
        if (change->kind == kind)
            return change;
    return NULL;
}

struct file_change *plan_change_file(struct plan *plan, const struct state_kind *kind)
{
    if (!plan_find_file(plan, kind))
        VECTOR_PUSH(&plan->files, (struct file_change){.kind = kind});
    return plan_find_file(plan, kind);
}

void plan_add_note(struct plan *plan, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    VECTOR_PUSH(&plan->notes, (struct plan_note){code, .message = xvasprintf(format, arguments)});
    va_end(arguments);
}

void plan_add_job_note(struct plan *plan, const char *code, job_ids *jobs, const char *format, ...)
{
    if (!jobs->count)
        return;
    job_ids_sort(jobs);
    va_list arguments;
    va_start(arguments, format);
    VECTOR_PUSH(&plan->notes, (struct plan_note){code, xvasprintf(format, arguments), *jobs});
    va_end(arguments);
    *jobs = (job_ids){0};
}

const char *planned_job_code(const struct planned_job *change)
{
    if (change->other_cause)
        return change->other_cause->code;
    return change->cause ? change->cause->code : NULL;
}

bool plan_sets_aside(const struct plan *plan, uint32_t job_id)
{
    return VECTOR_SEARCH(&plan->set_aside, &job_id, job_ids_compare) != NULL;
}

bool plan_is_empty(const struct plan *plan)
{
    return !plan->files.count && !plan->set_aside.count;
}

int plan_finish(struct plan *plan, int workspace_directory, struct error *error)
{
    if (!plan->journal)
        return 0;
    const bool has_failed = ferror(plan->journal);
    if (fclose(TAKE(plan->journal, NULL)) != 0 || has_failed)
        return error_sys(error, "cannot write the repair's journal");
    if (state_file_open(&plan->journal_file, workspace_directory, PLAN_JOURNAL, &kind_job_state,
                        error) != OPEN_OK)
        return -1;
    if (job_reader_open(&plan->journal_reader, &plan->journal_file, error) < 0 ||
        state_file_open(&plan->result_file, workspace_directory, kind_job_state.name,
                        &kind_job_state, error) != OPEN_OK)
        return -1;
    return job_reader_open(&plan->result_reader, &plan->result_file, error);
}

const struct job *plan_read_job(struct plan *plan, const struct planned_job *change,
                                struct error *error)
{
    return job_reader_reread(&plan->journal_reader, change->record, error) < 0
               ? NULL
               : &plan->journal_reader.job;
}

int plan_read_changes(struct plan *plan, const struct planned_job *change,
                      tree_differences *changes, struct error *error)
{
    changes->count = 0;
    if (!change->result)
        return 0;
    if (job_reader_reread(&plan->result_reader, change->result, error) < 0)
        return -1;
    tree_diff(job_reader_tree(&plan->journal_reader), job_reader_tree(&plan->result_reader),
              changes);
    return 0;
}

void plan_free(struct plan *plan)
{
    cleanup_fclose(&plan->journal);
    job_reader_close(&plan->journal_reader);
    state_file_close(&plan->journal_file);
    job_reader_close(&plan->result_reader);
    state_file_close(&plan->result_file);
    VECTOR_FOREACH(change, &plan->files)
        free(change->description);
    VECTOR_FOREACH(note, &plan->notes) {
        free(note->message);
        job_ids_free(&note->jobs);
    }
    VECTOR_FREE(&plan->notes);
    free(plan->restores_from);
    VECTOR_FREE(&plan->jobs);
    VECTOR_FREE(&plan->files);
    VECTOR_FREE(&plan->gaps);
    VECTOR_FREE(&plan->set_aside);
    purged_jobs_free(&plan->purged);
}
