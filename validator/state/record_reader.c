// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/state/record_reader.h"

struct record_reader record_reader_open(struct state_file *file, const struct view *view)
{
    const struct field *layout = file->kind->record;
    return (struct record_reader){
        .file = file,
        .decoder = layout ? decoder_new(layout, file->release, view) : NULL,
        .next = file->records_start,
        .result = READ_OK,
    };
}

void record_reader_close(struct record_reader *reader)
{
    decoder_release(&reader->decoder);
}

bool record_reader_next(struct record_reader *reader, void *target)
{
    struct state_file *file = reader->file;
    if (!reader->decoder || reader->next >= file->window.file_size)
        return false;
    reader->result = window_decode(&file->window, reader->decoder, reader->next, target,
                                   &reader->record, &file->fault, &reader->error);
    if (reader->result == READ_DAMAGED)
        state_file_describe(file, &file->fault, &reader->error);
    else if (reader->result == READ_FAILED)
        error_prefix(&reader->error, "%s", file->name);
    if (reader->result != READ_OK)
        return false;
    reader->next += reader->record.length;
    reader->count++;
    return true;
}

const struct tree *record_reader_tree(struct record_reader *reader)
{
    struct fault unused;
    return decoder_tree(reader->decoder, reader->record.bytes, reader->record.length, &unused);
}
