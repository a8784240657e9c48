// SPDX-License-Identifier: GPL-2.0-or-later
// If slurmctld fails with no jobs, the other files are searched. Then, until a whole trial passes,
// one more job is left out: the one that the crash points to, or else the last of the shortest run
// of jobs that still fails. At the end each is put back once, to see that it has to go.
#include "validator/rehearsal/culprits.h"

#include <fcntl.h>
#include <inttypes.h>

#include "validator/layouts/facts.h"
#include "validator/state/job_index.h"

enum {
    MOST_CULPRITS = 100
};

// What is left out as one. A heterogeneous job that lacks a component is a fault of its own.
struct group {
    uint32_t first_id; // of the leader, if there is one
    job_ids members;
    bool is_left_out;
    bool is_tried_alone;
    const struct group *partner; // without which it does no harm
};

struct search {
    struct trials *trials;
    struct error error;
    struct trial_result failure; // the latest of a trial with all but the culprits
    enum trial_extent extent;    // that shows this failure

    struct state_file file;
    struct job_reader reader;
    struct job_index index;
    VECTOR(struct group) groups; // in order of id
    size_t harmless_count;       // the groups up to here pass together, less those left out

    job_ids culprits;
    kind_set culprit_files;
    kind_set needless_files; // left out wherever jobs are, though they are no culprits
};

static void search_free(struct search *search)
{
    job_reader_close(&search->reader);
    state_file_close(&search->file);
    job_index_free(&search->index);
    VECTOR_FOREACH(group, &search->groups)
        job_ids_free(&group->members);
    VECTOR_FREE(&search->groups);
    job_ids_free(&search->culprits);
}

static int compare_pairs(const void *left, const void *right)
{
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static int list_groups(struct search *search, int state)
{
    if (state_file_open(&search->file, state, kind_job_state.name, &kind_job_state, NULL) !=
        OPEN_OK)
        return 0;
    if (job_reader_open(&search->reader, &search->file, &search->error) < 0)
        return -1;
    VECTOR(uint64_t) pairs = {0}; // the group's first id, then the job's
    const struct job *job = &search->reader.job;
    enum job_event event;
    while ((event = job_reader_next(&search->reader, &search->error)) > JOB_READ_END) {
        if (event == JOB_READ_GAP) {
            VECTOR_PUSH(&pairs, UNREADABLE_BYTES);
        } else if (!job_index_find(&search->index, job->job_id)) {
            job_index_add(&search->index, job);
            VECTOR_PUSH(&pairs, (uint64_t)(job->het_job_id ? job->het_job_id : job->job_id) << 32 |
                                    job->job_id);
        }
    }
    VECTOR_SORT(&pairs, compare_pairs);
    for (size_t i = 0; i < pairs.count; i++) {
        const uint32_t first_id = (uint32_t)(pairs.items[i] >> 32);
        if (!i || first_id != pairs.items[i - 1] >> 32)
            VECTOR_PUSH(&search->groups, (struct group){.first_id = first_id});
        if (!i || pairs.items[i] != pairs.items[i - 1])
            VECTOR_PUSH(&search->groups.items[search->groups.count - 1].members,
                        (uint32_t)pairs.items[i]);
    }
    VECTOR_FREE(&pairs);
    return event == JOB_READ_FAILED ? -1 : 0;
}

static void note_failure(struct search *search, const struct trial_result *failure)
{
    const enum trial_extent extent = failure->step <= TRIAL_STOP      ? TRIAL_START_AND_STOP
                                     : failure->step == TRIAL_RESTART ? TRIAL_USE_AND_RESTART
                                                                      : TRIAL_USE_ONLY;
    if (extent != search->extent)
        search->harmless_count = 0;
    search->extent = extent;
    search->failure = *failure;
}

// Each of the following functions that makes a trial returns as trials_pass() does.

static int passes(struct search *search, job_ids *kept, kind_set emptied, bool is_whole,
                  const char *what)
{
    struct trial trial = search->trials->model;
    job_ids_sort(kept);
    trial.source.edits.kept_jobs = kept;
    trial.source.edits.emptied = emptied | search->needless_files;
    trial.extent = is_whole ? TRIAL_WHOLE : search->extent;
    const int result = trials_pass(search->trials, &trial, what, &search->error);
    if (is_whole && result == 0)
        note_failure(search, &trial.result);
    return result;
}

static int passes_with_no_jobs(struct search *search, kind_set emptied, const char *what)
{
    return passes(search, &(job_ids){0}, emptied, false, what);
}

static void add_members(job_ids *ids, const struct group *group)
{
    VECTOR_FOREACH(id, &group->members)
        VECTOR_PUSH(ids, *id);
}

// With the first `count` groups that are not left out, and `extra`, which may be null.
static int passes_with_first(struct search *search, size_t count, const struct group *extra)
{
    AUTO(job_ids_free) job_ids kept = {0};
    for (size_t i = 0; i < count; i++)
        if (!search->groups.items[i].is_left_out)
            add_members(&kept, &search->groups.items[i]);
    if (extra)
        add_members(&kept, extra);
    AUTO_FREE char *what =
        count ? xasprintf("with %zu of the %zu jobs", kept.count, search->index.entries.count)
              : xasprintf("with only job %" PRIu32, extra ? extra->first_id : 0);
    return passes(search, &kept, search->culprit_files, false, what);
}

// A whole trial of all but the culprits.
static int passes_without_culprits(struct search *search)
{
    AUTO(job_ids_free) job_ids kept = {0};
    job_ids_sort(&search->culprits);
    VECTOR_FOREACH(group, &search->groups)
        VECTOR_FOREACH(id, &group->members)
            if (!VECTOR_SEARCH(&search->culprits, id, job_ids_compare))
                VECTOR_PUSH(&kept, *id);
    AUTO_STRBUF struct strbuf what = {0};
    for (const struct state_kind *const *kind = state_kinds; *kind; kind++)
        if (search->culprit_files & kind_set_of(*kind))
            strbuf_printf(&what, "%s%s", what.length ? ", " : "without ", (*kind)->name);
    VECTOR_FOREACH(id, &search->culprits) {
        strbuf_puts(&what, what.length ? ", " : "without ");
        if (*id == UNREADABLE_BYTES)
            strbuf_puts(&what, "the unreadable part of job_state");
        else
            strbuf_printf(&what, "job %" PRIu32, *id);
    }
    return passes(search, &kept, search->culprit_files, true,
                  what.length ? what.data : "with all the jobs");
}

// The last group of the shortest run that fails. The first `low` pass, and the first `high` fail.
static struct group *halve(struct search *search, size_t low, size_t high,
                           const struct group *extra)
{
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        const int result = passes_with_first(search, middle, extra);
        if (result < 0)
            return NULL;
        *(result ? &low : &high) = middle;
    }
    return &search->groups.items[high - 1];
}

static void list_culprits(struct search *search)
{
    search->culprits.count = 0;
    VECTOR_FOREACH(group, &search->groups)
        if (group->is_left_out)
            add_members(&search->culprits, group);
}

static struct group *suspected_group(const struct search *search)
{
    const struct suspect *suspect = &search->failure.suspect;
    VECTOR_FOREACH(group, &search->groups)
        VECTOR_FOREACH(id, &group->members)
            if (suspect_is_named(suspect) && *id == suspect->job_id && !group->is_left_out)
                return group->is_tried_alone ? NULL : group;
    return NULL;
}

// If several jobs do harm only beside one other, leaving that one out is the smaller loss.
static void prefer_shared_partner(struct search *search, struct group *found, struct group *partner)
{
    found->partner = partner;
    VECTOR_FOREACH(other, &search->groups) {
        if (other != found && other->is_left_out && other->partner == partner) {
            other->is_left_out = found->is_left_out = false;
            partner->is_left_out = true;
            partner->partner = found;
            search->harmless_count = 0;
        }
    }
}

static int leave_out_by_halving(struct search *search)
{
    const size_t count = search->groups.count;
    if (search->harmless_count == count)
        return error_set(&search->error, "slurmctld does not fail in the same way each time");
    struct group *found = halve(search, search->harmless_count, count, NULL);
    if (!found)
        return -1;
    const size_t position = (size_t)(found - search->groups.items);
    search->harmless_count = position + 1;
    found->is_left_out = true;
    const int is_harmless_alone = position ? passes_with_first(search, 0, found) : 0;
    if (is_harmless_alone <= 0)
        return is_harmless_alone;
    struct group *partner = halve(search, 0, position, found);
    if (partner)
        prefer_shared_partner(search, found, partner);
    return partner ? 0 : -1;
}

static int leave_out_one_more(struct search *search)
{
    struct group *suspected = suspected_group(search);
    if (suspected) {
        suspected->is_tried_alone = true;
        const int is_harmless_alone = passes_with_first(search, 0, suspected);
        suspected->is_left_out = !is_harmless_alone;
        if (is_harmless_alone <= 0)
            return is_harmless_alone;
    }
    return leave_out_by_halving(search);
}

// The trial that passes last is of the final set, so that set is confirmed.
static int put_back_needless_culprits(struct search *search)
{
    VECTOR_FOREACH(group, &search->groups) {
        if (!group->is_left_out || group->members.count == search->culprits.count)
            continue;
        group->is_left_out = false;
        list_culprits(search);
        const int result = passes_without_culprits(search);
        if (result < 0)
            return -1;
        group->is_left_out = !result;
        list_culprits(search);
    }
    job_ids_sort(&search->culprits);
    return 0;
}

static int search_jobs(struct search *search)
{
    int result = search->culprit_files ? passes_without_culprits(search) : 0;
    for (size_t round = 0; result == 0; round++) {
        if (round == MOST_CULPRITS)
            return error_set(&search->error,
                             "there are more than %d, so look for a cause that the jobs share",
                             MOST_CULPRITS);
        if (leave_out_one_more(search) < 0)
            return -1;
        list_culprits(search);
        result = passes_without_culprits(search);
    }
    return result < 0 ? -1 : put_back_needless_culprits(search);
}

// The file clustername stays: it says whose state this is, and so belongs to the configuration.
static kind_set files_in(int state, bool with_accounting_cache)
{
    kind_set files = 0;
    for (const struct state_kind *const *kind = state_kinds; *kind; kind++) {
        const bool is_cache = *kind == &kind_assoc_mgr_state || *kind == &kind_last_tres;
        if (*kind != &kind_clustername && (with_accounting_cache || !is_cache) &&
            faccessat(state, (*kind)->name, F_OK, 0) == 0)
            files |= kind_set_of(*kind);
    }
    return files;
}

// Returns 1 if some files are the cause, and 0 if slurmctld fails without them all. A start may
// need the accounting cache, so that is left out only if the rest is not enough.
static int search_files(struct search *search, int state)
{
    kind_set files = files_in(state, false);
    int result = passes_with_no_jobs(search, files, "with no jobs, nodes or other records");
    if (result == 0) {
        files = files_in(state, true);
        result = passes_with_no_jobs(search, files, "with no saved state");
    }
    for (const struct state_kind *const *kind = state_kinds; result > 0 && *kind; kind++) {
        const kind_set others = files & ~kind_set_of(*kind);
        AUTO_FREE char *what = xasprintf("with %s put back", (*kind)->name);
        const int is_harmless =
            others != files && others ? passes_with_no_jobs(search, others, what) : 0;
        if (is_harmless < 0)
            return -1;
        files = is_harmless ? others : files;
    }
    search->culprit_files = result > 0 ? files : 0;
    return result;
}

// slurmctld refuses a trigger whose job is gone, which would hide the fault that is sought.
static int rule_out_triggers(struct search *search, int state)
{
    if (faccessat(state, kind_trigger_state.name, F_OK, 0) < 0)
        return 0;
    search->culprit_files = kind_set_of(&kind_trigger_state);
    const int result = passes_without_culprits(search);
    if (result == 0)
        search->needless_files = TAKE(search->culprit_files, 0);
    return result;
}

static enum rehearsal_cause run_search(struct search *search, int state)
{
    int result = list_groups(search, state) < 0 ? -1 : rule_out_triggers(search, state);
    if (result)
        return result < 0 ? CAUSE_NOT_FOUND : CAUSE_RECORDS;
    result = passes_with_no_jobs(search, 0, "with no jobs");
    if (result == 0)
        result = search_files(search, state);
    if (result == 0)
        return CAUSE_NOT_STATE;
    return result < 0 || search_jobs(search) < 0 ? CAUSE_NOT_FOUND : CAUSE_RECORDS;
}

static void report_job(struct search *search, struct check *check, const struct group *group,
                       uint32_t job_id)
{
    const struct job_entry *entry = job_index_find(&search->index, job_id);
    if (!entry || job_reader_reread(&search->reader, entry->offset, NULL) < 0)
        return;
    VECTOR_PUSH(&check->rehearsal->culprits, job_id);
    const struct job *job = &search->reader.job;
    if (group->partner)
        add_members(&check->rehearsal->partners, group->partner);
    if (group->partner)
        check_report_job(check, FINDING_REHEARSAL_CULPRIT, 0, job,
                         "slurmctld passes with this job alone, but fails when job %" PRIu32
                         " is there too. One of the two has to go.",
                         group->partner->first_id);
    else
        check_report_job(check, FINDING_REHEARSAL_CULPRIT, 0, job,
                         "slurmctld fails as long as this job is in the state.");
}

static void report(struct search *search, struct check *check)
{
    struct rehearsal *rehearsal = check->rehearsal;
    if (VECTOR_SEARCH(&search->culprits, &(uint32_t){UNREADABLE_BYTES}, job_ids_compare))
        search->culprit_files |= kind_set_of(&kind_job_state);
    VECTOR_FOREACH(group, &search->groups)
        VECTOR_FOREACH(id, &group->members)
            if (VECTOR_SEARCH(&search->culprits, id, job_ids_compare))
                report_job(search, check, group, *id);
    job_ids_sort(&rehearsal->culprits);
    job_ids_sort(&rehearsal->partners);
    for (const struct state_kind *const *kind = state_kinds; *kind; kind++) {
        if (!(search->culprit_files & kind_set_of(*kind)))
            continue;
        VECTOR_PUSH(&rehearsal->culprit_files, *kind);
        check_report(check, FINDING_REHEARSAL_CULPRIT, 0, (*kind)->name, NO_OFFSET,
                     "slurmctld fails as long as %s%s is in the state.",
                     *kind == &kind_job_state ? "the unreadable part of " : "this ", (*kind)->name);
    }
}

void culprits_find(struct check *check, struct trials *trials, const struct trial_result *failure,
                   int scratch)
{
    AUTO(search_free) struct search search = {.trials = trials, .file = STATE_FILE_INIT};
    AUTO_CLOSE int state = openat(scratch, STATE_COPY_BEFORE, O_RDONLY | O_CLOEXEC);
    note_failure(&search, failure);
    struct rehearsal *rehearsal = check->rehearsal;
    // With a slurm.conf that cannot be read, slurmctld never came to the state.
    rehearsal->cause = trials->launch.conf ? run_search(&search, state) : CAUSE_NOT_STATE;
    if (rehearsal->cause == CAUSE_RECORDS)
        report(&search, check);
    else if (rehearsal->cause == CAUSE_NOT_FOUND)
        rehearsal->why_not_found = xstrdup(search.error.text);
}
