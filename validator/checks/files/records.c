// SPDX-License-Identifier: GPL-2.0-or-later
// Records that parse, but hold a value at which slurmctld's loader gives up.
#include "lib/slurm/hostlist.h"
#include "validator/checks/files/files.h"
#include "validator/state/trigger.h"

union judged_record {
    struct saved_node node;
    struct saved_partition partition;
    struct trigger trigger;
};

struct rejection {
    struct fault fault;
    enum circumstances circumstances;
};

static const struct rejection *judge_node(const union judged_record *record)
{
    static const struct rejection invalid = {
        .fault = {.field = "node_state",
                  .reason = "the node has no known state, or no CPUs, sockets, cores or threads"}};
    return saved_node_is_valid(&record->node) ? NULL : &invalid;
}

static const struct rejection *judge_partition(const union judged_record *record)
{
    static const struct rejection invalid = {
        {.field = "state_up", .reason = "the partition has no known state, or impossible flags"},
        WITH_FAULT_SURVIVED};
    return saved_partition_is_valid(&record->partition) ? NULL : &invalid;
}

static const struct rejection *judge_trigger(const union judged_record *record)
{
    static const struct rejection no_job = {
        {.field = "resource", .reason = "a trigger on a job names no job"}, WITH_FAULT_CRASHING};
    static const struct rejection no_list = {
        .fault = {.field = "resource", .reason = "the trigger's nodes are not a valid host list"}};
    const struct trigger *trigger = &record->trigger;
    size_t count;
    if (trigger->resource_type == TRIGGER_ON_JOB && !trigger->resource)
        return &no_job;
    return trigger_names_nodes(trigger) && hostlist_count(trigger->resource, &count, NULL) < 0
               ? &no_list
               : NULL;
}

static const struct judge {
    const struct state_kind *kind; // null for any other
    const struct view *view;
    const struct rejection *(*judge)(const union judged_record *record);
} judges[] = {
    {&kind_node_state, &saved_node_view, judge_node},
    {&kind_part_state, &saved_partition_view, judge_partition},
    {&kind_trigger_state, &trigger_view, judge_trigger},
    {0},
};

// Undoes the reading of the last record.
static void reject(struct record_reader *reader, const struct fault *fault)
{
    reader->count--;
    reader->next = reader->record.offset;
    reader->result = READ_DAMAGED;
    reader->file->fault = *fault;
    reader->file->fault.offset = reader->record.offset;
    state_file_describe(reader->file, &reader->file->fault, &reader->error);
}

struct verified files_verify(struct state_file *file)
{
    const struct judge *judge = judges;
    while (judge->kind && judge->kind != file->kind)
        judge++;
    struct verified verified = {.reader = record_reader_open(file, judge->view)};
    struct record_reader *reader = &verified.reader;
    union judged_record record;
    while (reader->result == READ_OK && record_reader_next(reader, &record)) {
        const struct rejection *rejection = judge->kind ? judge->judge(&record) : NULL;
        if (rejection) {
            reject(reader, &rejection->fault);
            verified.circumstances = rejection->circumstances;
        }
    }
    record_reader_close(reader);
    return verified;
}
