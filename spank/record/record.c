// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/record/record.h"

#include <string.h>

#include "lib/timestamp.h"
#include "spank/record/fields.h"

struct record record_init(void)
{
    struct record record;
    field_init(&field_record, &record);
    record.count = 1;
    return record;
}

void record_free(struct record *record)
{
    field_free(&field_record, record);
}

void record_strings_free(struct record_strings *strings)
{
    VECTOR_FOREACH(text, strings)
        free(*text);
    VECTOR_FREE(strings);
}

void record_frames_truncate(struct record_frames *frames, size_t count)
{
    while (frames->count > count) {
        const struct record_frame *frame = &frames->items[--frames->count];
        free(frame->function);
        free(frame->module);
        free(frame->file);
        free(frame->language);
    }
}

void record_take_analysis(struct record *record, struct record *analysis)
{
    for (const struct field *field = field_record.inner; field->name; field++) {
        if (field->flags & FIELD_IDENTITY)
            continue;
        char *ours = (char *)record + field->offset;
        char *theirs = (char *)analysis + field->offset;
        for (size_t i = 0; i < field->size; i++)
            theirs[i] = TAKE(ours[i], theirs[i]);
    }
}

int record_check_identity(const struct record *record, struct error *error)
{
    const struct {
        const char *name;
        bool valid;
    } members[] = {
        {"time_us",
         record->time_us >= 0 && record->time_us / MICROSECONDS <= RECORD_LATEST_SECONDS},
        {"job_id", record->job_id > 0 && record->job_id <= UINT32_MAX},
        {"array_job_id", record->array_job_id <= UINT32_MAX},
        {"array_task_id", record->array_task_id <= UINT32_MAX},
        {"het_job_id", record->het_job_id <= UINT32_MAX},
        {"user_id", record->user_id >= 0 && record->user_id < UINT32_MAX},
        {"count", record->count > 0 && record->count <= UINT32_MAX},
        {"step_id", record->step_id != NULL},
        {"node", record->node != NULL},
    };
    for (size_t i = 0; i < ARRAY_SIZE(members); i++)
        if (!members[i].valid)
            return error_set(error, "%s is missing or out of range", members[i].name);
    return 0;
}

int64_t record_family_id(const struct record *record)
{
    if (record->array_job_id > 0)
        return record->array_job_id;
    return record->het_job_id > 0 ? record->het_job_id : record->job_id;
}

int record_compare_times(const void *left, const void *right)
{
    const struct record *a = left;
    const struct record *b = right;
    return a->time_us != b->time_us ? COMPARE(a->time_us, b->time_us) : COMPARE(a->rank, b->rank);
}

bool record_is_stand_in(const struct record *record)
{
    return record->signature && strcmp(record->signature, RECORD_STAND_IN_SIGNATURE) == 0;
}
