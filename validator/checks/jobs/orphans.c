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

struct inquiry {
    const struct orphan_evidence *evidence;
    VECTOR(struct orphan) orphans; // by id
    struct job_reader reader;
    bool shows_damage;
    uint32_t highest_single_id; // of the records that are no part of an array
};

static void inquiry_free(struct inquiry *inquiry)
{
    VECTOR_FREE(&inquiry->orphans);
    job_reader_close(&inquiry->reader);
}

static int compare_orphans(const void *left, const void *right)
{
    return COMPARE(((const struct orphan *)left)->job_id, ((const struct orphan *)right)->job_id);
}

static struct orphan *find_orphan(const struct inquiry *inquiry, uint32_t job_id)
{
    return VECTOR_SEARCH(&inquiry->orphans, &(struct orphan){.job_id = job_id}, compare_orphans);
}

// A record whose id was overwritten leaves its directory without an owner too.
static void note_record(struct inquiry *inquiry, const struct job *job)
{
    struct orphan *own = find_orphan(inquiry, job->job_id);
    const bool must_have_directory =
        job->batch_flag && !job->array_job_id && !job->het_job_offset && !job_is_finished(job);
    inquiry->shows_damage |= own ? own->has_record : must_have_directory;
    if (own)
        own->has_record = true;
    struct orphan *leader =
        find_orphan(inquiry, job->array_job_id ? job->array_job_id : job->het_job_id);
    if (leader)
        leader->is_needed = true;
    // A federation's ids have no common order.
    if (!job->array_job_id && job->job_id <= LOCAL_JOB_ID_MASK &&
        job_reader_had_issued(&inquiry->reader, job->job_id))
        inquiry->highest_single_id = MAX(inquiry->highest_single_id, job->job_id);
}

// Leaves in the list only the jobs that have no record and are not newer than the file.
static int read_job_state(struct inquiry *inquiry, struct error *error)
{
    struct state_file *file = inquiry->evidence->file;
    struct job_reader *reader = &inquiry->reader;
    inquiry->shows_damage = !file->records_start;
    if (!file->records_start)
        job_reader_open_headless(reader, file);
    else if (job_reader_open(reader, file, error) < 0)
        return -1;
    for (enum job_event event; (event = job_reader_next(reader, error)) != JOB_READ_END;) {
        if (event == JOB_READ_FAILED)
            return -1;
        if (event == JOB_READ_GAP)
            inquiry->shows_damage = true;
        else if (!job_is_unlinked(&reader->job))
            note_record(inquiry, &reader->job);
    }
    size_t kept = 0;
    VECTOR_FOREACH(orphan, &inquiry->orphans)
        if (!orphan->has_record &&
            (!file->records_start || job_reader_had_issued(reader, orphan->job_id)))
            inquiry->orphans.items[kept++] = *orphan;
    inquiry->orphans.count = kept;
    return 0;
}

static bool is_settled(const struct orphan *orphan)
{
    return orphan->is_in_a_copy || orphan->seen == SEEN_ENDED;
}

// Only a save that came before job_state shows by a job's absence that it was purged. A copy with
// job_state's own time and size may be that same damaged file.
static bool is_earlier_save(const struct inquiry *inquiry, const struct job_reader *copy)
{
    const struct state_file *file = inquiry->evidence->file;
    if (!file->records_start)
        return true;
    return copy->job_id_sequence <= inquiry->reader.job_id_sequence &&
           (copy->file->saved < file->saved ||
            (copy->file->saved == file->saved &&
             copy->file->window.file_size != file->window.file_size));
}

static void read_copy(struct inquiry *inquiry, struct state_file *copy)
{
    AUTO(job_reader_close) struct job_reader reader = {0};
    if (job_reader_open(&reader, copy, NULL) < 0)
        return;
    bool is_whole = true;
    enum job_event event;
    while ((event = job_reader_next(&reader, NULL)) > JOB_READ_END) {
        is_whole &= event == JOB_READ_JOB;
        struct orphan *orphan =
            event == JOB_READ_JOB ? find_orphan(inquiry, reader.job.job_id) : NULL;
        if (!orphan || is_settled(orphan))
            continue;
        orphan->is_in_a_copy = true;
        orphan->is_array_head = reader.job.array_job_id != 0;
        orphan->seen = job_is_finished(&reader.job) ? SEEN_ENDED : SEEN_UNFINISHED;
        orphan->seen_at = MAX(orphan->seen_at, copy->saved);
    }
    if (!is_whole || event != JOB_READ_END || !is_earlier_save(inquiry, &reader))
        return;
    VECTOR_FOREACH(orphan, &inquiry->orphans) {
        if (is_settled(orphan))
            continue;
        orphan->seen =
            job_reader_had_issued(&reader, orphan->job_id) ? SEEN_ENDED : SEEN_UNFINISHED;
        orphan->seen_at = MAX(orphan->seen_at, copy->saved);
    }
}

static bool has_open_question(const struct inquiry *inquiry)
{
    VECTOR_FOREACH(orphan, &inquiry->orphans)
        if (!is_settled(orphan))
            return true;
    return false;
}

// slurmctld keeps a job for MinJobAge after its end, and for ever if that is 0.
static bool is_too_soon_for_purge(const struct inquiry *inquiry, const struct orphan *orphan)
{
    const struct orphan_evidence *evidence = inquiry->evidence;
    uint64_t min_job_age = DEFAULT_MIN_JOB_AGE;
    if (evidence->conf)
        number_parse(conf_value(evidence->conf, "MinJobAge", ""), INT32_MAX, &min_job_age);
    return !min_job_age || (orphan->seen == SEEN_UNFINISHED &&
                            evidence->file->saved < orphan->seen_at + (int64_t)min_job_age);
}

// A cut takes the end of the file, and records are in order of submission. The exception is an
// array's head, which job_array_split() moves to the end.
static bool is_beyond_any_cut(const struct inquiry *inquiry, const struct orphan *orphan)
{
    return !orphan->is_array_head && orphan->job_id < inquiry->highest_single_id;
}

enum fate {
    FATE_PURGED,
    FATE_LIKELY_PURGED,
    FATE_LOST,
};

static enum fate fate_of(const struct inquiry *inquiry, const struct orphan *orphan)
{
    const struct orphan_evidence *evidence = inquiry->evidence;
    if (orphan->is_needed)
        return FATE_LOST;
    if (orphan->seen == SEEN_ENDED)
        return FATE_PURGED;
    if (inquiry->shows_damage)
        return FATE_LOST;
    const bool is_beyond_cut = is_beyond_any_cut(inquiry, orphan);
    if (is_too_soon_for_purge(inquiry, orphan)) // without slurm.conf, MinJobAge is a guess
        return is_beyond_cut && !evidence->conf ? FATE_LIKELY_PURGED : FATE_LOST;
    if (is_beyond_cut)
        return orphan->seen == SEEN_NEVER ? FATE_LIKELY_PURGED : FATE_PURGED;
    // The file ends with a whole record, which about one cut in a thousand does by chance.
    return orphan->seen != SEEN_NEVER && evidence->file->window.file_size % SECTOR_BYTES
               ? FATE_LIKELY_PURGED
               : FATE_LOST;
}

int job_orphans_find_purged(const struct orphan_evidence *evidence, struct purged_jobs *purged,
                            struct error *error)
{
    AUTO(inquiry_free) struct inquiry inquiry = {.evidence = evidence};
    VECTOR_FOREACH(id, evidence->directories)
        VECTOR_PUSH(&inquiry.orphans, (struct orphan){.job_id = *id});
    VECTOR_SORT(&inquiry.orphans, compare_orphans);
    if (read_job_state(&inquiry, error) < 0)
        return -1;
    VECTOR_FOREACH(copy, &evidence->copies)
        if (has_open_question(&inquiry))
            read_copy(&inquiry, *copy);

    // One lost job shows that the file is damaged, and then no other gets the benefit of the doubt.
    bool has_loss = false;
    VECTOR_FOREACH(orphan, &inquiry.orphans)
        has_loss |= fate_of(&inquiry, orphan) == FATE_LOST;
    VECTOR_FOREACH(orphan, &inquiry.orphans) {
        const enum fate fate = fate_of(&inquiry, orphan);
        if (fate == FATE_PURGED)
            VECTOR_PUSH(&purged->certain, orphan->job_id);
        else if (fate == FATE_LIKELY_PURGED && !has_loss)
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
