// SPDX-License-Identifier: GPL-2.0-or-later
// Writes a job_state of the records that recovery.c chose. Undamaged ones are copied byte for byte.
#include <ctype.h>
#include <time.h>

#include "lib/progress.h"
#include "validator/layouts/facts.h"
#include "validator/repair/fixes/fixes.h"
#include "validator/repair/fixes/job_edits.h"
#include "validator/repair/fixes/recovery.h"
#include "validator/state/empty_file.h"

struct rebuild {
    struct repair *repair;
    struct recovery recovery;
    struct editor record;
    VECTOR(uint64_t) tasks; // of arrays, with a record of their own: the array's id, then theirs
};

static void rebuild_free(struct rebuild *rebuild)
{
    recovery_free(&rebuild->recovery);
    editor_close(&rebuild->record);
    VECTOR_FREE(&rebuild->tasks);
}

// slurmctld ignores a sequence above MaxJobId, and an id up there did not come from it.
static uint32_t sequence_past(const struct rebuild *rebuild, uint32_t sequence, uint32_t job_id)
{
    const struct conf *conf = rebuild->repair->subject->conf;
    const uint32_t local_id = job_id & LOCAL_JOB_ID_MASK;
    if (local_id >= (conf ? conf->max_job_id : DEFAULT_MAX_JOB_ID))
        return sequence;
    return MAX(sequence, local_id + (rebuild->recovery.file.release > SEQUENCE_IS_LAST_ID_THROUGH));
}

static uint32_t choose_sequence(const struct rebuild *rebuild)
{
    const struct subject *subject = rebuild->repair->subject;
    uint32_t sequence = rebuild->recovery.sequence;
    // A sequence that can be read is not raised so: that would hide that the state went back.
    if (!rebuild->recovery.file.records_start && subject->last_save.saved > subject->fresh_start)
        sequence = MAX(sequence, subject->last_save.next_job_id);
    VECTOR_FOREACH(kept, &rebuild->recovery.records)
        sequence = sequence_past(rebuild, sequence, kept->job_id);
    VECTOR_FOREACH(id, &rebuild->repair->directories)
        sequence = sequence_past(rebuild, sequence, *id);
    return sequence;
}

static int64_t choose_time(const struct rebuild *rebuild)
{
    const struct state_file *file = &rebuild->recovery.file;
    const source_list *sources = &rebuild->repair->job_sources;
    if (file->records_start && file->saved > 0)
        return file->saved;
    if (file->window.file_size)
        return file->status.st_mtime;
    return sources->count ? sources->items->file.saved : time(NULL);
}

static int write_header(struct rebuild *rebuild, struct error *error)
{
    struct repair *repair = rebuild->repair;
    struct state_file *file = &rebuild->recovery.file;
    repair->saved = choose_time(rebuild);
    AUTO_STRBUF struct strbuf start = {0};
    empty_file_append(&start, &kind_job_state, file->release, repair->saved);
    if (repair_begin_journal(repair, &start, error) < 0)
        return -1;

    AUTO(editor_close) struct editor header;
    editor_open(&header, kind_job_state.header, file->release);
    editor_load_empty(&header);
    const size_t preamble = start.length - header.bytes.length;
    const uint8_t *bytes = (const uint8_t *)start.data;
    size_t available;
    if (file->records_start &&
        !(bytes = window_bytes(&file->window, 0, start.length, &available, error)))
        return -1;
    editor_load(&header, bytes + preamble, start.length - preamble);
    editor_set(&header, FIELD(job_header, saved), (uint64_t)repair->saved);
    repair->plan.earlier_sequence =
        (uint32_t)editor_number(&header, FIELD(job_header, job_id_sequence));
    if (editor_set(&header, FIELD(job_header, job_id_sequence), choose_sequence(rebuild)))
        repair->plan.sequence =
            (uint32_t)editor_number(&header, FIELD(job_header, job_id_sequence));
    fwrite(bytes, 1, preamble, repair->workspace.draft);
    fwrite(header.bytes.data, 1, header.bytes.length, repair->workspace.draft);
    return 0;
}

static int compare_tasks(const void *left, const void *right)
{
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

// Tasks that waited in an older copy of an array's head may have started since.
static void remove_started_tasks(struct rebuild *rebuild, uint32_t array_job_id)
{
    struct editor *record = &rebuild->record;
    AUTO_FREE char *text =
        xstrdup(tree_string(record->tree, editor_find(record, FIELD(job, array_task_ids))));
    const struct wire_bitmap waiting = wire_bitmap_from_text(
        text, (uint32_t)editor_number(record, FIELD(job, array_task_id_size)));
    if (!text || !wire_bitmap_is_valid(&waiting))
        return;
    const size_t length = strlen(text);
    for (uint64_t task = 0; task < (uint64_t)waiting.digits * 4; task++) {
        const uint64_t key = (uint64_t)array_job_id << 32 | task;
        if (!wire_bitmap_test(&waiting, task) ||
            !VECTOR_SEARCH(&rebuild->tasks, &key, compare_tasks))
            continue;
        char *digit = &text[length - 1 - task / 4];
        const int value = isdigit(*digit) ? *digit - '0' : toupper(*digit) - 'A' + 10;
        *digit = "0123456789ABCDEF"[value & ~(1 << task % 4)];
    }
    if (wire_bitmap_count(&waiting))
        editor_set_string(record, FIELD(job, array_task_ids), text);
}

static unsigned edit_record(struct rebuild *rebuild, const struct kept_record *kept)
{
    if (kept->has_lost_end)
        editor_clear(&rebuild->record, FIELD(job, identity)); // slurmctld looks the user up again
    else
        remove_started_tasks(rebuild, kept->job_id);
    return (kept->has_lost_end ? ACTION_END_LOST : ACTION_RESTORED) |
           job_edit_hold(&rebuild->record);
}

static enum finding_id cause_of_loss(const struct rebuild *rebuild)
{
    const struct state_file *file = &rebuild->recovery.file;
    if (!file->records_start)
        return file->window.file_size ? FINDING_JOB_STATE_FOREIGN : FINDING_JOB_STATE_MISSING;
    return rebuild->repair->plan.gaps.count ? FINDING_JOB_RECORD_UNREADABLE
                                            : FINDING_JOB_DIRECTORY_ORPHANED;
}

static int write_record(struct rebuild *rebuild, const struct kept_record *kept,
                        struct error *error)
{
    struct repair *repair = rebuild->repair;
    const bool is_own = kept->source == FROM_JOB_STATE;
    struct state_file *file =
        is_own ? &rebuild->recovery.file : &repair->job_sources.items[kept->source].file;
    if (is_own && !kept->has_lost_end && !kept->is_duplicate)
        return workspace_copy(&repair->workspace, file, kept->offset, kept->length, error);

    size_t available;
    const struct record record = {
        kept->offset, kept->length,
        window_bytes(&file->window, kept->offset, kept->length, &available, error)};
    if (!record.bytes)
        return error_prefix(error, "%s", file->name);
    if (!editor_load(&rebuild->record, record.bytes, record.length))
        return error_set(error, "%s changed while it was being read", file->name);
    struct planned_job *change = plan_add_job(&repair->plan, kept->job_id, &record);
    change->source = kept->source;
    change->cause =
        &catalog[kept->is_duplicate ? FINDING_JOB_ID_DUPLICATE : cause_of_loss(rebuild)];
    change->actions =
        (uint16_t)(kept->is_duplicate ? ACTION_DUPLICATE : edit_record(rebuild, kept));
    if (!kept->is_duplicate)
        fwrite(rebuild->record.bytes.data, 1, rebuild->record.bytes.length,
               repair->workspace.draft);
    return 0;
}

int fixes_rebuild_job_state(struct repair *repair, struct error *error)
{
    if (!repair->changes_jobs)
        return 0;
    AUTO(rebuild_free) struct rebuild rebuild = {.repair = repair, .recovery = RECOVERY_INIT};
    const struct recovery *recovery = &rebuild.recovery;
    if (recovery_run(&rebuild.recovery, repair, error) < 0 ||
        workspace_begin(&repair->workspace, error) < 0 || write_header(&rebuild, error) < 0)
        return -1;
    editor_open(&rebuild.record, kind_job_state.record, recovery->file.release);
    VECTOR_FOREACH(kept, &recovery->records)
        if (kept->array_job_id && kept->array_job_id != kept->job_id)
            VECTOR_PUSH(&rebuild.tasks, (uint64_t)kept->array_job_id << 32 | kept->array_task_id);
    VECTOR_SORT(&rebuild.tasks, compare_tasks);
    for (size_t i = 0; i < recovery->records.count; i++) {
        progress_show("Writing job_state", i, recovery->records.count);
        if (write_record(&rebuild, &recovery->records.items[i], error) < 0)
            return -1;
    }
    plan_sort(&repair->plan);
    return workspace_commit(&repair->workspace, &kind_job_state, error);
}
