// SPDX-License-Identifier: GPL-2.0-or-later
// Reads the records of any state file in order, as slurmctld does: up to the first that is damaged.
#pragma once

#include "validator/state/state_file.h"

struct record_reader {
    struct state_file *file;
    struct decoder *decoder; // null if the kind has no records
    struct record record;    // the latest; valid until the next read
    size_t count;            // of whole records so far
    uint64_t next;           // the end of the last whole record
    enum read_result result; // after READ_DAMAGED, see file->fault
    struct error error;      // unless the result is READ_OK
};

// `file` is open, and must outlive the reader. `view` may be null.
struct record_reader record_reader_open(struct state_file *file, const struct view *view);
void record_reader_close(struct record_reader *reader);

// Decodes the next record into `target`, a struct of the view's type. Returns false when there is
// none: `result` then says whether that is the end of the file.
bool record_reader_next(struct record_reader *reader, void *target);

// Every field of the latest record.
const struct tree *record_reader_tree(struct record_reader *reader);
