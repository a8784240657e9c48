// SPDX-License-Identifier: GPL-2.0-or-later
// What a repair does. A job's entry is a few bytes; its record, as it was before the repair, waits
// in a journal on disk for the report and for lost+found.
#pragma once

#include <stdio.h>

#include "validator/checks/jobs/orphans.h"
#include "validator/codec/tree_diff.h"
#include "validator/findings/catalog.h"
#include "validator/state/job_reader.h"

#define PLAN_JOURNAL "journal"

// In the order in which a report tells them.
enum job_action {
    ACTION_RESTORED = 1 << 0,
    ACTION_END_LOST = 1 << 1,
    ACTION_PART_RESTORED = 1 << 2,
    ACTION_CORRECTED = 1 << 3,
    ACTION_STATE_INFERRED = 1 << 4,
    ACTION_PARTITION_GUESSED = 1 << 5,
    ACTION_DETAILS_DEFAULTED = 1 << 6,
    ACTION_COMPONENTS_REMOVED = 1 << 7,
    ACTION_STEPS_DROPPED = 1 << 8,
    ACTION_CLEARED = 1 << 9,
    ACTION_REQUEUED = 1 << 10,
    ACTION_HELD = 1 << 11,
    ACTION_ENDED = 1 << 12,
    ACTION_DROPPED = 1 << 13,
    ACTION_DUPLICATE = 1 << 14,
};

// Why a job is changed, where no finding says it.
struct cause {
    const char *code;
    const char *sentence;
};

struct planned_job {
    uint64_t record; // its offset in the journal
    uint64_t result; // the offset of its record in the repaired job_state; 0 if it has none
    const struct finding_kind *cause;
    const struct cause *other_cause; // both are null for --drop-job
    uint32_t job_id;
    uint16_t actions;
    uint16_t source; // if restored, whole or in part, its index among the sources
};

struct file_change {
    const struct state_kind *kind;
    bool is_removed;
    bool took_other_copy;
    char *description; // sentences; null for job_state, which its jobs describe
};

struct lost_bytes {
    uint64_t start;
    uint64_t end;
    uint32_t job_id; // of a record that began there and is not restored; else 0
};

// What the admin has to know or to do, beside the changes.
struct plan_note {
    const char *code;
    char *message;
    job_ids jobs;
};

struct plan {
    enum release converts_from; // RELEASE_NONE unless it is a conversion
    char *restores_from;        // the snapshot, or null
    VECTOR(struct plan_note) notes;
    VECTOR(struct planned_job) jobs;
    size_t jobs_sorted; // the first so many are in order of id
    VECTOR(struct file_change) files;
    VECTOR(struct lost_bytes) gaps;
    job_ids set_aside;         // directories that no record owns any more; sorted
    struct purged_jobs purged; // jobs that had ended, and left only a directory
    uint32_t sequence;         // the new job id sequence, if it was raised; else 0
    uint32_t earlier_sequence; // what it was then; 0 if the header was lost
    FILE *journal;             // while the plan is made
    uint64_t journal_size;
    struct state_file journal_file; // once it is finished
    struct job_reader journal_reader;
    struct state_file result_file; // the repaired job_state, likewise
    struct job_reader result_reader;
};

#define PLAN_INIT ((struct plan){.journal_file = STATE_FILE_INIT, .result_file = STATE_FILE_INIT})

// The journal is a job_state itself, so `header` is the first thing written to it.
void plan_write_journal(struct plan *plan, const void *bytes, size_t length);

// Adds an entry, which lasts until the next is added, for a job with this record.
struct planned_job *plan_add_job(struct plan *plan, uint32_t job_id, const struct record *record);

// Finds the entries that were added before the last plan_sort(), duplicates' aside.
struct planned_job *plan_find_job(const struct plan *plan, uint32_t job_id);
void plan_sort(struct plan *plan);

// Null if the plan leaves that file alone.
struct file_change *plan_find_file(const struct plan *plan, const struct state_kind *kind);
struct file_change *plan_change_file(struct plan *plan, const struct state_kind *kind);

void plan_add_note(struct plan *plan, const char *code, const char *format, ...) PRINTF_LIKE(3);

// Takes the ids over. If there are none, it adds no note.
void plan_add_job_note(struct plan *plan, const char *code, job_ids *jobs, const char *format, ...)
    PRINTF_LIKE(4);

bool plan_sets_aside(const struct plan *plan, uint32_t job_id);
bool plan_is_empty(const struct plan *plan);

// Closes the journal, and opens it and the repaired job_state for reading.
int plan_finish(struct plan *plan, int workspace_directory, struct error *error);

// The job as it was before the repair, in plan->journal_reader. Null on failure.
const struct job *plan_read_job(struct plan *plan, const struct planned_job *change,
                                struct error *error);

// After plan_read_job(): the values that the repair changes in that job. Their nodes are in the
// trees of journal_reader and result_reader. A job that is dropped has none.
int plan_read_changes(struct plan *plan, const struct planned_job *change,
                      tree_differences *changes, struct error *error);

// The code of the finding or the other cause, or null.
const char *planned_job_code(const struct planned_job *change);

// Whether the job will never run, or run to its end, unless its owner submits it again.
static inline bool planned_job_is_loss(const struct planned_job *change)
{
    return change->actions & (ACTION_ENDED | ACTION_DROPPED | ACTION_DUPLICATE);
}

void plan_free(struct plan *plan);
