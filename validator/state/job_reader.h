// SPDX-License-Identifier: GPL-2.0-or-later
// Reads the jobs of a job_state in order, and goes on past bytes that are no record.
#pragma once

#include "validator/state/job.h"
#include "validator/state/salvage.h"

// Bytes that do not decode, up to the next true record or the end of the file. If the
// record before them turns out to have run over a true one, the gap starts with that record.
struct gap {
    uint64_t start;
    uint64_t end;
    struct fault fault;
    uint32_t job_id; // of the record that begins it, if that much could be read; else 0
};

struct job_reader {
    struct state_file *file;
    struct decoder *decoder;
    struct salvage salvage;
    uint32_t job_id_sequence;
    uint64_t next; // the offset of the next record
    uint64_t last_offset;
    uint32_t last_job_id; // 0 unless the last thing read was a job
    // The latest record, valid until the next read.
    struct job job;
    struct record record;
    struct gap gap;
};

enum job_event {
    JOB_READ_FAILED = -1,
    JOB_READ_END,
    JOB_READ_JOB, // see `job` and `record`
    JOB_READ_GAP, // see `gap`
};

// `file` is an open job_state, and must outlive the reader. Always call job_reader_close().
int job_reader_open(struct job_reader *reader, struct state_file *file, struct error *error);
// The same for a file whose header is gone, once file->release is set. It reads from offset 0.
void job_reader_open_headless(struct job_reader *reader, struct state_file *file);
void job_reader_close(struct job_reader *reader);

enum job_event job_reader_next(struct job_reader *reader, struct error *error);

// Reads again the job that was found at `offset`. The reader's place does not change.
int job_reader_reread(struct job_reader *reader, uint64_t offset, struct error *error);

// Every field of the latest job.
const struct tree *job_reader_tree(struct job_reader *reader);

// The id that the header's sequence gives to the next job.
uint32_t job_reader_next_id(const struct job_reader *reader);

// Whether the header's sequence has passed this id, so that it was given out before the save.
bool job_reader_had_issued(const struct job_reader *reader, uint32_t job_id);
