// SPDX-License-Identifier: GPL-2.0-or-later
// Writes the job_state that the survey calls for. Survivors are copied byte for byte.
#include <ctype.h>
#include <time.h>

#include "lib/progress.h"
#include "validator/layouts/facts.h"
#include "validator/repair/fixes/fixes.h"
#include "validator/repair/fixes/job_edits.h"
#include "validator/repair/fixes/recovery.h"

struct rebuild {
    struct repair *repair;
    struct survey survey;
    struct editor record;
    VECTOR(uint64_t) tasks; // of arrays, with a record of their own: the array's id, then theirs
};

static void rebuild_free(struct rebuild *rebuild)
{
    survey_free(&rebuild->survey);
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
    return MAX(sequence, local_id + (rebuild->survey.file.release > SEQUENCE_IS_LAST_ID_THROUGH));
}

static uint32_t choose_sequence(const struct rebuild *rebuild)
{
    const struct subject *subject = rebuild->repair->subject;
    uint32_t sequence = rebuild->survey.sequence;
    // A sequence that can be read is not raised so: that would hide that the state went back.
    if (!rebuild->survey.file.records_start && subject->last_save.saved > subject->fresh_start)
        sequence = MAX(sequence, subject->last_save.next_job_id);
    VECTOR_FOREACH(piece, &rebuild->survey.pieces)
        sequence = sequence_past(rebuild, sequence, piece->job_id);
    VECTOR_FOREACH(id, &rebuild->repair->directories)
        sequence = sequence_past(rebuild, sequence, *id);
    return sequence;
}

static int64_t choose_time(const struct rebuild *rebuild)
{
    const struct state_file *file = &rebuild->survey.file;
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
    struct state_file *file = &rebuild->survey.file;
    repair->saved = choose_time(rebuild);
    AUTO_STRBUF struct strbuf start = {0};
    stage_empty_header(&start, &kind_job_state, file->release, repair->saved);
    plan_write_journal(&repair->plan, start.data, start.length);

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
    if (editor_set(&header, FIELD(job_header, job_id_sequence), choose_sequence(rebuild)))
        repair->plan.sequence =
            (uint32_t)editor_number(&header, FIELD(job_header, job_id_sequence));
    fwrite(bytes, 1, preamble, repair->stage.draft);
    fwrite(header.bytes.data, 1, header.bytes.length, repair->stage.draft);
    return 0;
}

static int compare_tasks(const void *left, const void *right)
{
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

// Tasks that waited in an older copy of an array's head may have started since.
static void forget_started_tasks(struct rebuild *rebuild, uint32_t array_job_id)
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

static unsigned edit_piece(struct rebuild *rebuild, const struct piece *piece)
{
    if (piece->is_torn)
        editor_clear(&rebuild->record, FIELD(job, identity)); // slurmctld looks the user up again
    else
        forget_started_tasks(rebuild, piece->job_id);
    return (piece->is_torn ? ACTION_TORN : ACTION_RESTORED) | job_edit_hold(&rebuild->record);
}

static enum finding_id cause_of_loss(const struct rebuild *rebuild)
{
    const struct state_file *file = &rebuild->survey.file;
    if (!file->records_start)
        return file->window.file_size ? FINDING_JOB_STATE_FOREIGN : FINDING_JOB_STATE_MISSING;
    return rebuild->repair->plan.gaps.count ? FINDING_JOB_RECORD_UNREADABLE
                                            : FINDING_JOB_DIRECTORY_ORPHANED;
}

static int write_piece(struct rebuild *rebuild, const struct piece *piece, struct error *error)
{
    struct repair *repair = rebuild->repair;
    const bool is_own = piece->source == FROM_JOB_STATE;
    struct state_file *file =
        is_own ? &rebuild->survey.file : &repair->job_sources.items[piece->source].file;
    if (is_own && !piece->is_torn && !piece->is_duplicate)
        return stage_copy(&repair->stage, file, piece->offset, piece->length, error);

    size_t available;
    const struct record record = {
        piece->offset, piece->length,
        window_bytes(&file->window, piece->offset, piece->length, &available, error)};
    if (!record.bytes)
        return error_prefix(error, "%s", file->name);
    if (!editor_load(&rebuild->record, record.bytes, record.length))
        return error_set(error, "%s changed while it was being read", file->name);
    struct job_change *change = plan_add_job(&repair->plan, piece->job_id, &record);
    change->source = piece->source;
    change->cause =
        &catalog[piece->is_duplicate ? FINDING_JOB_ID_DUPLICATE : cause_of_loss(rebuild)];
    change->actions =
        (uint16_t)(piece->is_duplicate ? ACTION_DUPLICATE : edit_piece(rebuild, piece));
    if (!piece->is_duplicate)
        fwrite(rebuild->record.bytes.data, 1, rebuild->record.bytes.length, repair->stage.draft);
    return 0;
}

int fixes_rebuild_job_state(struct repair *repair, struct error *error)
{
    if (!repair->changes_jobs)
        return 0;
    AUTO(rebuild_free) struct rebuild rebuild = {.repair = repair, .survey = SURVEY_INIT};
    const struct survey *survey = &rebuild.survey;
    if (survey_run(&rebuild.survey, repair, error) < 0 ||
        !(repair->plan.journal = stage_create(&repair->stage, PLAN_JOURNAL, error)) ||
        stage_begin(&repair->stage, error) < 0 || write_header(&rebuild, error) < 0)
        return -1;
    editor_open(&rebuild.record, kind_job_state.record, survey->file.release);
    VECTOR_FOREACH(piece, &survey->pieces)
        if (piece->array_job_id && piece->array_job_id != piece->job_id)
            VECTOR_PUSH(&rebuild.tasks, (uint64_t)piece->array_job_id << 32 | piece->array_task_id);
    VECTOR_SORT(&rebuild.tasks, compare_tasks);
    for (size_t i = 0; i < survey->pieces.count; i++) {
        progress_show("Writing job_state", i, survey->pieces.count);
        if (write_piece(&rebuild, &survey->pieces.items[i], error) < 0)
            return -1;
    }
    plan_sort(&repair->plan);
    return stage_commit(&repair->stage, &kind_job_state, error);
}
