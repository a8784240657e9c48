// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/state/job_reader.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "validator/layouts/facts.h"
#include "validator/layouts/fields.h"

// In a federation, the bits above these name the cluster.
void job_reader_open_headless(struct job_reader *reader, struct state_file *file)
{
    *reader = (struct job_reader){
        .file = file,
        .decoder = decoder_new(file->kind->record, file->release, &job_view),
    };
}

int job_reader_open(struct job_reader *reader, struct state_file *file, struct error *error)
{
    static const struct binding sequence[] = {
        BIND_VALUE(uint32_t, FIELD(job_header, job_id_sequence)), BIND_END};
    static const struct view sequence_view = {sizeof(uint32_t), sequence};
    job_reader_open_headless(reader, file);
    reader->next = file->records_start;
    return state_file_header(file, &sequence_view, &reader->job_id_sequence, error);
}

void job_reader_close(struct job_reader *reader)
{
    decoder_release(&reader->decoder);
    salvage_free(&reader->salvage);
}

const struct tree *job_reader_tree(struct job_reader *reader)
{
    struct fault unused;
    return decoder_tree(reader->decoder, reader->record.bytes, reader->record.length, &unused);
}

static enum read_result read_job(struct job_reader *reader, uint64_t offset, struct error *error)
{
    struct fault *fault = &reader->gap.fault;
    const enum read_result result = window_decode(&reader->file->window, reader->decoder, offset,
                                                  &reader->job, &reader->record, fault, error);
    if (result == READ_FAILED)
        error_prefix(error, "%s", reader->file->name);
    if (result != READ_OK)
        return result;
    job_complete(&reader->job, reader->file->name, reader->file->release, offset,
                 reader->record.length);
    if (reader->job.job_id)
        return READ_OK;
    // From 25.05 a run of zeroes has the shape of a record.
    const struct node *id = node_find(job_reader_tree(reader)->nodes.items, FIELD(job, job_id));
    *fault = (struct fault){.offset = offset + id->start, .field = "job_id", .reason = "it is 0"};
    return READ_DAMAGED;
}

// Damage can make a record run on over true ones, so the search begins within the last record.
static int measure_gap(struct job_reader *reader, struct error *error)
{
    struct gap gap = {reader->next, 0, reader->gap.fault, reader->job.job_id};
    const uint64_t from = reader->last_job_id ? reader->last_offset : gap.start;
    if (salvage_find_record(&reader->salvage, reader->file, from + 1, &gap.end, error) < 0)
        return -1;
    if (gap.end <= gap.start) {
        if (job_reader_reread(reader, gap.end, error) < 0)
            return -1;
        // One that ends where the last record does is only another reading of that record.
        if (gap.end + reader->record.length != gap.start) {
            gap.start = reader->last_offset;
            gap.job_id = reader->last_job_id;
        } else if (salvage_find_record(&reader->salvage, reader->file, gap.start + 1, &gap.end,
                                       error) < 0) {
            return -1;
        }
    }
    reader->gap = gap;
    return 0;
}

enum job_event job_reader_next(struct job_reader *reader, struct error *error)
{
    if (reader->next >= reader->file->window.file_size)
        return JOB_READ_END;
    const enum read_result result = read_job(reader, reader->next, error);
    if (result == READ_FAILED)
        return JOB_READ_FAILED;
    if (result == READ_OK) {
        reader->last_job_id = reader->job.job_id;
        reader->last_offset = reader->next;
        reader->next += reader->record.length;
        return JOB_READ_JOB;
    }
    if (measure_gap(reader, error) < 0)
        return JOB_READ_FAILED;
    reader->last_job_id = 0;
    reader->next = reader->gap.end;
    return JOB_READ_GAP;
}

int job_reader_reread(struct job_reader *reader, uint64_t offset, struct error *error)
{
    const enum read_result result = read_job(reader, offset, error);
    if (result != READ_DAMAGED)
        return result == READ_OK ? 0 : -1;
    errno = ESTALE;
    return error_sys(error, "%s changed at offset %" PRIu64, reader->file->name, offset);
}

uint32_t job_reader_next_id(const struct job_reader *reader)
{
    // The sequence is the last id given out through 20.11, and the next one from 21.08.
    return reader->job_id_sequence + (reader->file->release <= SEQUENCE_IS_LAST_ID_THROUGH);
}

bool job_reader_had_issued(const struct job_reader *reader, uint32_t job_id)
{
    return (job_id & LOCAL_JOB_ID_MASK) < job_reader_next_id(reader);
}
