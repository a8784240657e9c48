// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/repair/fixes/recovery.h"

#include "lib/progress.h"
#include "validator/repair/fixes/job_edits.h"
#include "validator/state/salvage.h"

void recovery_free(struct recovery *recovery)
{
    job_reader_close(&recovery->reader);
    state_file_close(&recovery->file);
    VECTOR_FREE(&recovery->records);
}

// The release of a file that has lost its header: the one whose layout finds a record in it.
static int find_release(struct state_file *file, enum release likeliest, struct error *error)
{
    for (int i = (int)RELEASE_OLDEST - 1; i <= (int)RELEASE_NEWEST_FINAL; i++) {
        file->release = i < (int)RELEASE_OLDEST ? likeliest : (enum release)i;
        if (!release_has_layouts(file->release))
            continue;
        progress_show("Looking for records", 0, 0);
        AUTO(salvage_free) struct salvage salvage = {0};
        uint64_t found;
        if (salvage_find_record(&salvage, file, 0, &found, error) < 0)
            return -1;
        if (found < file->window.file_size)
            return 0;
    }
    file->release = likeliest;
    return 0;
}

static int open_job_state(struct recovery *recovery, struct repair *repair, struct error *error)
{
    struct state_file *file = &recovery->file;
    const source_list *sources = &repair->job_sources;
    const enum open_result result = state_file_open(file, repair->workspace.directory,
                                                    kind_job_state.name, &kind_job_state, error);
    if (result == OPEN_OK)
        return job_reader_open(&recovery->reader, file, error);
    if (result != OPEN_MISSING && result != OPEN_EMPTY && result != OPEN_DAMAGED)
        return -1;
    if (find_release(file, sources->count ? sources->items->file.release : repair->check.release,
                     error) < 0)
        return -1;
    if (!release_has_layouts(file->release))
        return error_set(error, "no record of job_state can be read, and no other copy was found. "
                                "If you have a copy, add --from DIR");
    file->records_start = 0;
    job_reader_open_headless(&recovery->reader, file);
    recovery->starts_with_loss = true;
    return 0;
}

static struct kept_record kept_record_of(const struct job *job, uint64_t place, uint16_t source)
{
    return (struct kept_record){place,           job->offset,       (uint32_t)job->length,
                                job->job_id,     job->array_job_id, job->array_task_id,
                                .source = source};
}

// Zeroes decode as empty fields, so a record that runs into a hole may seem whole. Every true one
// has tres_req, which is among its last fields, and only its user's identity after that.
static bool has_last_fields(const struct tree *tree)
{
    const struct node *root = tree->nodes.items;
    return node_number(root, FIELD(job, tres_req), 0) &&
           (!node_number(root, FIELD(job, identity), 0) ||
            node_number(root, FIELD(job, identity_gids), 0));
}

static int note_gap(struct recovery *recovery, struct repair *repair, struct error *error)
{
    const struct gap *gap = &recovery->reader.gap;
    struct lost_bytes lost = {gap->start, gap->end, gap->job_id};
    if (recovery->records.count &&
        recovery->records.items[recovery->records.count - 1].offset == gap->start)
        recovery->records.count--;
    for (; recovery->records.count; recovery->records.count--) {
        struct kept_record *last = &recovery->records.items[recovery->records.count - 1];
        if (last->precedes_loss)
            break;
        if (job_reader_reread(&recovery->reader, last->offset, error) < 0)
            return -1;
        last->precedes_loss = true;
        last->has_lost_end = !has_last_fields(job_reader_tree(&recovery->reader));
        if (!last->has_lost_end || recovery->reader.job.details.submit_time)
            break;
        lost.start = last->offset; // too little of it is left to be a job
        lost.job_id = last->job_id;
    }
    if (!job_reader_had_issued(&recovery->reader, lost.job_id))
        lost.job_id = 0; // it is noise
    recovery->starts_with_loss |= !recovery->records.count;
    VECTOR_PUSH(&repair->plan.gaps, lost);
    return 0;
}

static void note_partition(struct repair *repair, const char *partitions)
{
    const struct conf *conf = repair->subject->conf;
    if (!repair->any_partition && partitions && *partitions && !strchr(partitions, ',') &&
        (!conf || conf_partition(conf, partitions)))
        repair->any_partition = xstrdup(partitions);
}

static int read_whole_records(struct recovery *recovery, struct repair *repair, struct error *error)
{
    struct job_reader *reader = &recovery->reader;
    for (enum job_event event; (event = job_reader_next(reader, error)) != JOB_READ_END;) {
        progress_show("Reading job_state", reader->next, recovery->file.window.file_size);
        if (event == JOB_READ_FAILED ||
            (event == JOB_READ_GAP && note_gap(recovery, repair, error) < 0))
            return -1;
        if (event == JOB_READ_JOB) {
            VECTOR_PUSH(&recovery->records,
                        kept_record_of(&reader->job, reader->job.offset + 1, FROM_JOB_STATE));
            note_partition(repair, reader->job.partition);
        }
    }
    recovery->sequence = reader->job_id_sequence;
    return 0;
}

static int compare_ids(const void *left, const void *right)
{
    return COMPARE(((const struct kept_record *)left)->job_id,
                   ((const struct kept_record *)right)->job_id);
}

// At one place come job_state's own record, and then what follows it in each source.
static int compare_places(const void *left, const void *right)
{
    const struct kept_record *a = left;
    const struct kept_record *b = right;
    const int a_rank = a->source == FROM_JOB_STATE || a->is_replacement ? -1 : a->source;
    const int b_rank = b->source == FROM_JOB_STATE || b->is_replacement ? -1 : b->source;
    if (a->place != b->place)
        return COMPARE(a->place, b->place);
    return a_rank != b_rank ? COMPARE(a_rank, b_rank) : COMPARE(a->offset, b->offset);
}

static int compare_ids_then_places(const void *left, const void *right)
{
    const int order = compare_ids(left, right);
    return order ? order : compare_places(left, right);
}

static void sort_by_id(struct recovery *recovery)
{
    VECTOR_SORT(&recovery->records, compare_ids_then_places);
    for (size_t i = 1; i < recovery->records.count; i++) {
        struct kept_record *kept = &recovery->records.items[i];
        kept->is_duplicate = kept->job_id == kept[-1].job_id && kept->job_id != NO_VAL;
    }
}

// Looks among the first `count` records, which are sorted by id.
static struct kept_record *find_record(const struct recovery *recovery, size_t count,
                                       uint32_t job_id)
{
    const struct kept_record key = {.job_id = job_id};
    struct kept_record *kept =
        count ? bsearch(&key, recovery->records.items, count, sizeof key, compare_ids) : NULL;
    while (kept && kept->is_duplicate)
        kept--;
    return kept;
}

// The directory of a purged job does not count: it is no sign that a record is missing.
static bool has_directory(const struct repair *repair, uint32_t job_id)
{
    return VECTOR_SEARCH(&repair->directories, &job_id, job_ids_compare) &&
           !purged_jobs_has(&repair->plan.purged, job_id);
}

// A job that job_state lacks may simply have been purged. It was destroyed if its directory is
// still there, or if it would lie in a gap, since slurmctld keeps its jobs in order.
static bool was_destroyed(const struct repair *repair, const struct job *job, bool is_in_gap)
{
    if (has_directory(repair, job->job_id))
        return true;
    const bool needs_script = job->batch_flag && !job->het_job_offset && !job_is_finished(job);
    if (needs_script && repair->directories.count && !has_directory(repair, job->array_job_id))
        return false;
    return is_in_gap && !job_is_unlinked(job);
}

static void replace_if_same_run(struct recovery *recovery, struct kept_record *damaged,
                                const struct job_reader *older, uint16_t source)
{
    AUTO(editor_close) struct editor ours;
    AUTO(editor_close) struct editor theirs;
    editor_open(&ours, kind_job_state.record, recovery->file.release);
    editor_open(&theirs, kind_job_state.record, recovery->file.release);
    if (job_reader_reread(&recovery->reader, damaged->offset, NULL) < 0 ||
        !editor_load(&ours, recovery->reader.record.bytes, recovery->reader.record.length) ||
        !editor_load(&theirs, older->record.bytes, older->record.length) ||
        recovery->reader.job.job_state != older->job.job_state || !has_last_fields(theirs.tree) ||
        (job_base_state(&older->job) != JOB_PENDING && !job_edit_is_same_run(&ours, &theirs)))
        return;
    *damaged = kept_record_of(&older->job, damaged->place, source);
    damaged->precedes_loss = damaged->is_replacement = true;
}

// Returns whether the source has every job that there was at its time. With `by_place` false, only
// a directory shows that a job is missing.
static bool restore_from(struct recovery *recovery, struct repair *repair, uint16_t index,
                         bool by_place)
{
    struct source *source = &repair->job_sources.items[index];
    AUTO(job_reader_close) struct job_reader reader = {0};
    if (job_reader_open(&reader, &source->file, NULL) < 0)
        return false;
    recovery->sequence = MAX(recovery->sequence, reader.job_id_sequence);
    const size_t known = recovery->records.count;
    struct kept_record previous = {.precedes_loss = recovery->starts_with_loss};
    bool is_whole = !source->is_draft;
    enum job_event event;
    while ((event = job_reader_next(&reader, NULL)) > JOB_READ_END) {
        progress_show("Reading an older copy", reader.next, source->file.window.file_size);
        is_whole &= event == JOB_READ_JOB;
        if (event != JOB_READ_JOB)
            continue;
        struct kept_record *kept = find_record(recovery, known, reader.job.job_id);
        if (kept) {
            if (kept->has_lost_end)
                replace_if_same_run(recovery, kept, &reader, index);
            previous = *kept;
        } else if (was_destroyed(repair, &reader.job, by_place && previous.precedes_loss) &&
                   has_last_fields(job_reader_tree(&reader))) {
            struct kept_record restored = kept_record_of(&reader.job, previous.place, index);
            restored.precedes_loss = previous.precedes_loss;
            VECTOR_PUSH(&recovery->records, restored);
            note_partition(repair, reader.job.partition);
        }
    }
    sort_by_id(recovery);
    return is_whole && event == JOB_READ_END && reader.job.job_id;
}

static size_t count_unowned_directories(const struct recovery *recovery,
                                        const struct repair *repair)
{
    size_t count = 0;
    VECTOR_FOREACH(id, &repair->directories)
        count += has_directory(repair, *id) && !find_record(recovery, recovery->records.count, *id);
    return count;
}

// A file that was cut between two records shows no gap, only directories without a job.
static void suspect_cut(struct recovery *recovery, const struct repair *repair)
{
    if (repair->plan.gaps.count || !count_unowned_directories(recovery, repair))
        return;
    struct kept_record *last = NULL;
    VECTOR_FOREACH(kept, &recovery->records)
        if (!last || kept->place > last->place)
            last = kept;
    if (last)
        last->precedes_loss = true;
    recovery->starts_with_loss |= !last;
}

static int find_purged_jobs(struct recovery *recovery, struct repair *repair, struct error *error)
{
    if (!count_unowned_directories(recovery, repair))
        return 0;
    struct orphan_evidence evidence = {&recovery->file, &repair->directories,
                                       .conf = repair->subject->conf};
    VECTOR_FOREACH(source, &repair->job_sources)
        if (!source->is_draft)
            VECTOR_PUSH(&evidence.copies, &source->file);
    const int result = job_orphans_find_purged(&evidence, &repair->plan.purged, error);
    VECTOR_FREE(&evidence.copies);
    return result;
}

static void restore(struct recovery *recovery, struct repair *repair)
{
    suspect_cut(recovery, repair);
    // What one whole copy lacks had been purged, whatever a still older one says.
    bool by_place = repair->plan.gaps.count || recovery->starts_with_loss ||
                    count_unowned_directories(recovery, repair);
    for (size_t i = 0; i < repair->job_sources.count; i++)
        if (by_place || count_unowned_directories(recovery, repair))
            by_place &= !restore_from(recovery, repair, (uint16_t)i, by_place);
    VECTOR_FOREACH(lost, &repair->plan.gaps)
        if (find_record(recovery, recovery->records.count, lost->job_id))
            lost->job_id = 0;
    VECTOR_SORT(&recovery->records, compare_places);
}

int recovery_run(struct recovery *recovery, struct repair *repair, struct error *error)
{
    const struct subject *subject = repair->subject;
    if (!subject->lone_kind &&
        job_directories_list(subject->directory, &repair->directories, error) < 0)
        return -1;
    VECTOR_SORT(&repair->directories, job_ids_compare);
    sources_open(&repair->job_sources, subject, &repair->other_copies, &kind_job_state);
    if (open_job_state(recovery, repair, error) < 0 ||
        read_whole_records(recovery, repair, error) < 0)
        return -1;
    sources_keep_release(&repair->job_sources, recovery->file.release);
    sort_by_id(recovery);
    if (find_purged_jobs(recovery, repair, error) < 0)
        return -1;
    restore(recovery, repair);
    if (!repair->any_partition && subject->conf && subject->conf->partitions.count)
        repair->any_partition = xstrdup(subject->conf->partitions.items->name);
    return 0;
}
