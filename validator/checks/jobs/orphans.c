// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/checks/jobs/orphans.h"

#include "lib/number.h"

enum {
    DEFAULT_MIN_JOB_AGE = 300,
    SECTOR_BYTES = 512, // a crash or a full disk cuts a file at a multiple of this
};

// What the newest copy that knows anything about a job says of it.
enum last_seen {
    SEEN_NEVER,
    SEEN_UNFINISHED, // or not yet submitted
    SEEN_ENDED,      // finished, or purged already
};

struct orphan {
    uint32_t job_id;
    bool has_record;
    bool is_needed; // by a task or a component, which slurmctld purges no later than this job
    bool is_array_head;
    bool is_in_a_copy;
    enum last_seen seen;
    int64_t seen_at;
};

struct search {
    const struct orphan_evidence *evidence;
    VECTOR(struct orphan) orphans; // by id
    struct job_reader reader;
    bool shows_damage;
    uint32_t highest_single_id; // of the records that are no part of an array
};

static void search_free(struct search *search)
{
    VECTOR_FREE(&search->orphans);
    job_reader_close(&search->reader);
}

static int compare_orphans(const void *left, const void *right)
{
    return COMPARE(((const struct orphan *)left)->job_id, ((const struct orphan *)right)->job_id);
}

static struct orphan *find_orphan(const struct search *search, uint32_t job_id)
{
    return VECTOR_SEARCH(&search->orphans, &(struct orphan){.job_id = job_id}, compare_orphans);
}

// A record whose id was overwritten leaves its directory without an owner too.
static void note_record(struct search *search, const struct job *job)
{
    struct orphan *own = find_orphan(search, job->job_id);
    const bool must_have_directory =
        job->batch_flag && !job->array_job_id && !job->het_job_offset && !job_is_finished(job);
    search->shows_damage |= own ? own->has_record : must_have_directory;
    if (own)
        own->has_record = true;
    struct orphan *leader =
        find_orphan(search, job->array_job_id ? job->array_job_id : job->het_job_id);
    if (leader)
        leader->is_needed = true;
    // A federation's ids have no common order.
    if (!job->array_job_id && job->job_id <= LOCAL_JOB_ID_MASK &&
        job_reader_had_issued(&search->reader, job->job_id))
        search->highest_single_id = MAX(search->highest_single_id, job->job_id);
}

// Leaves in the list only the jobs that have no record and are not newer than the file.
static int read_job_state(struct search *search, struct error *error)
{
    struct state_file *file = search->evidence->file;
    struct job_reader *reader = &search->reader;
    search->shows_damage = !file->records_start;
    if (!file->records_start)
        job_reader_open_headless(reader, file);
    else if (job_reader_open(reader, file, error) < 0)
        return -1;
    for (enum job_event event; (event = job_reader_next(reader, error)) != JOB_READ_END;) {
        if (event == JOB_READ_FAILED)
            return -1;
        if (event == JOB_READ_GAP)
            search->shows_damage = true;
        else if (!job_is_unlinked(&reader->job))
            note_record(search, &reader->job);
    }
    size_t kept = 0;
    VECTOR_FOREACH(orphan, &search->orphans)
        if (!orphan->has_record &&
            (!file->records_start || job_reader_had_issued(reader, orphan->job_id)))
            search->orphans.items[kept++] = *orphan;
    search->orphans.count = kept;
    return 0;
}

static bool is_decided(const struct orphan *orphan)
{
    return orphan->is_in_a_copy || orphan->seen == SEEN_ENDED;
}

// Only a save that came before job_state shows by a job's absence that it was purged. A copy with
// job_state's own time and size may be that same damaged file.
static bool is_earlier_save(const struct search *search, const struct job_reader *copy)
{
    const struct state_file *file = search->evidence->file;
    if (!file->records_start)
        return true;
    return copy->job_id_sequence <= search->reader.job_id_sequence &&
           (copy->file->saved < file->saved ||
            (copy->file->saved == file->saved &&
             copy->file->window.file_size != file->window.file_size));
}

static void read_copy(struct search *search, struct state_file *copy)
{
    AUTO(job_reader_close) struct job_reader reader = {0};
    if (job_reader_open(&reader, copy, NULL) < 0)
        return;
    bool is_whole = true;
    enum job_event event;
    while ((event = job_reader_next(&reader, NULL)) > JOB_READ_END) {
        is_whole &= event == JOB_READ_JOB;
        struct orphan *orphan =
            event == JOB_READ_JOB ? find_orphan(search, reader.job.job_id) : NULL;
        if (!orphan || is_decided(orphan))
            continue;
        orphan->is_in_a_copy = true;
        orphan->is_array_head = reader.job.array_job_id != 0;
        orphan->seen = job_is_finished(&reader.job) ? SEEN_ENDED : SEEN_UNFINISHED;
        orphan->seen_at = MAX(orphan->seen_at, copy->saved);
    }
    if (!is_whole || event != JOB_READ_END || !is_earlier_save(search, &reader))
        return;
    VECTOR_FOREACH(orphan, &search->orphans) {
        if (is_decided(orphan))
            continue;
        orphan->seen =
            job_reader_had_issued(&reader, orphan->job_id) ? SEEN_ENDED : SEEN_UNFINISHED;
        orphan->seen_at = MAX(orphan->seen_at, copy->saved);
    }
}

static bool has_undecided_orphan(const struct search *search)
{
    VECTOR_FOREACH(orphan, &search->orphans)
        if (!is_decided(orphan))
            return true;
    return false;
}

// slurmctld keeps a job for MinJobAge after its end, and for ever if that is 0.
static bool is_too_soon_for_purge(const struct search *search, const struct orphan *orphan)
{
    const struct orphan_evidence *evidence = search->evidence;
    uint64_t min_job_age = DEFAULT_MIN_JOB_AGE;
    if (evidence->conf)
        number_parse(conf_value(evidence->conf, "MinJobAge", ""), INT32_MAX, &min_job_age);
    return !min_job_age || (orphan->seen == SEEN_UNFINISHED &&
                            evidence->file->saved < orphan->seen_at + (int64_t)min_job_age);
}

// A cut takes the end of the file, and records are in order of submission. The exception is an
// array's head, which job_array_split() moves to the end.
static bool is_beyond_any_cut(const struct search *search, const struct orphan *orphan)
{
    return !orphan->is_array_head && orphan->job_id < search->highest_single_id;
}

enum orphan_cause {
    CAUSE_PURGED,
    CAUSE_LIKELY_PURGED,
    CAUSE_LOST,
};

static enum orphan_cause cause_of(const struct search *search, const struct orphan *orphan)
{
    const struct orphan_evidence *evidence = search->evidence;
    if (orphan->is_needed)
        return CAUSE_LOST;
    if (orphan->seen == SEEN_ENDED)
        return CAUSE_PURGED;
    if (search->shows_damage)
        return CAUSE_LOST;
    const bool is_beyond_cut = is_beyond_any_cut(search, orphan);
    if (is_too_soon_for_purge(search, orphan)) // without slurm.conf, MinJobAge is a guess
        return is_beyond_cut && !evidence->conf ? CAUSE_LIKELY_PURGED : CAUSE_LOST;
    if (is_beyond_cut)
        return orphan->seen == SEEN_NEVER ? CAUSE_LIKELY_PURGED : CAUSE_PURGED;
    // The file ends with a whole record, which about one cut in a thousand does by chance.
    return orphan->seen != SEEN_NEVER && evidence->file->window.file_size % SECTOR_BYTES
               ? CAUSE_LIKELY_PURGED
               : CAUSE_LOST;
}

int job_orphans_find_purged(const struct orphan_evidence *evidence, struct purged_jobs *purged,
                            struct error *error)
{
    AUTO(search_free) struct search search = {.evidence = evidence};
    VECTOR_FOREACH(id, evidence->directories)
        VECTOR_PUSH(&search.orphans, (struct orphan){.job_id = *id});
    VECTOR_SORT(&search.orphans, compare_orphans);
    if (read_job_state(&search, error) < 0)
        return -1;
    VECTOR_FOREACH(copy, &evidence->copies)
        if (has_undecided_orphan(&search))
            read_copy(&search, *copy);

    // One lost job shows that the file is damaged, and then no other counts as probably purged.
    bool has_loss = false;
    VECTOR_FOREACH(orphan, &search.orphans)
        has_loss |= cause_of(&search, orphan) == CAUSE_LOST;
    VECTOR_FOREACH(orphan, &search.orphans) {
        const enum orphan_cause cause = cause_of(&search, orphan);
        if (cause == CAUSE_PURGED)
            VECTOR_PUSH(&purged->certain, orphan->job_id);
        else if (cause == CAUSE_LIKELY_PURGED && !has_loss)
            VECTOR_PUSH(&purged->likely, orphan->job_id);
    }
    return 0;
}

bool purged_jobs_has(const struct purged_jobs *purged, uint32_t job_id)
{
    return VECTOR_SEARCH(&purged->certain, &job_id, job_ids_compare) ||
           VECTOR_SEARCH(&purged->likely, &job_id, job_ids_compare);
}

void purged_jobs_free(struct purged_jobs *purged)
{
    job_ids_free(&purged->certain);
    job_ids_free(&purged->likely);
}
