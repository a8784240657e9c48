// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/repair/rehearsed.h"

#include <inttypes.h>
#include <string.h>

#include "lib/cleanup.h"
#include "lib/progress.h"
#include "validator/rehearsal/rehearse.h"
#include "validator/repair/fixes/fixes.h"
#include "validator/repair/fixes/job_ladder.h"
#include "validator/repair/summary.h"
#include "validator/state/job_index.h"

enum {
    MOST_ROUNDS = 8
};

// One round's search for the mildest cure of each culprit.
struct round {
    struct repair *repair;
    struct trials *trials;
    const struct rehearsal *failure;
    // At first a rung is tried without the bystanders, which is quick at any size. If that has
    // misled, it is tried with them.
    bool with_bystanders;

    struct state_file file;
    struct job_reader reader;
    struct job_index index;
    job_ids bystanders;
    struct editor record, other_copy;
};

static void round_free(struct round *round)
{
    job_reader_close(&round->reader);
    state_file_close(&round->file);
    job_index_free(&round->index);
    job_ids_free(&round->bystanders);
    editor_close(&round->record);
    editor_close(&round->other_copy);
}

static int open_round(struct round *round, struct error *error)
{
    if (state_file_open(&round->file, round->repair->workspace.directory, kind_job_state.name,
                        &kind_job_state, error) != OPEN_OK ||
        job_reader_open(&round->reader, &round->file, error) < 0)
        return -1;
    editor_open(&round->record, kind_job_state.record, round->file.release);
    editor_open(&round->other_copy, kind_job_state.record, round->file.release);
    const struct job *job = &round->reader.job;
    enum job_event event;
    while ((event = job_reader_next(&round->reader, error)) == JOB_READ_JOB) {
        if (!VECTOR_SEARCH(&round->failure->culprits, &job->job_id, job_ids_compare)) {
            if (round->with_bystanders ||
                VECTOR_SEARCH(&round->failure->partners, &job->job_id, job_ids_compare))
                VECTOR_PUSH(&round->bystanders, job->job_id);
        } else if (!job_index_find(&round->index, job->job_id)) {
            job_index_add(&round->index, job);
        }
    }
    return event == JOB_READ_FAILED ? -1 : 0;
}

// Null if the rules' repair has removed it.
static const struct job *read_culprit(struct round *round, uint32_t job_id)
{
    const struct job_entry *entry = job_index_find(&round->index, job_id);
    return entry && job_reader_reread(&round->reader, entry->offset, NULL) == 0 ? &round->reader.job
                                                                                : NULL;
}

// The culprits that can be loaded only together: a heterogeneous job, or else one job.
static void list_group(struct round *round, uint32_t job_id, job_ids *group)
{
    const struct job *job = read_culprit(round, job_id);
    const uint32_t leader = job ? job->het_job_id : 0;
    VECTOR_FOREACH(id, &round->failure->culprits)
        if ((job = read_culprit(round, *id)) &&
            (*id == job_id || (leader && job->het_job_id == leader)))
            VECTOR_PUSH(group, *id);
}

static char *describe_trial(uint32_t job_id, unsigned actions)
{
    struct strbuf what = {0};
    strbuf_printf(&what, "with job %" PRIu32 " changed", job_id);
    const char *separator = " (";
    for (const struct action_words *words = summary_actions; words->action; words++)
        if (actions & words->action)
            strbuf_printf(&what, "%s%s", TAKE(separator, ", "), words->name);
    strbuf_puts(&what, ")");
    return strbuf_take(&what);
}

// Returns as trials_pass() does.
static int try_rung(struct round *round, const job_ids *kept, uint32_t job_id, unsigned rung,
                    struct error *error)
{
    const struct job *job = read_culprit(round, job_id);
    const struct record *record = &round->reader.record;
    if (!job || !editor_load(&round->record, record->bytes, record->length))
        return 0;
    const struct planned_job *earlier = plan_find_job(&round->repair->plan, job_id);
    struct job_fix fix = {round->repair, job, &round->record, earlier ? earlier->actions : 0,
                          .other_copy = &round->other_copy};
    const unsigned actions = job_ladder_apply(&fix, rung);
    if (!actions)
        return 0;
    struct trial trial = round->trials->model;
    trial.source.edits.kept_jobs = kept;
    trial.source.edits.replaced_job = job_id;
    trial.source.edits.replacement = &round->record.bytes;
    trial.source.edits.emptied = kind_set_of(&kind_trigger_state); // its jobs may be left out
    AUTO_FREE char *what = describe_trial(job_id, actions);
    return trials_pass(round->trials, &trial, what, error);
}

static int choose_cure(struct round *round, const job_ids *group, struct error *error)
{
    AUTO(job_ids_free) job_ids kept = {0};
    VECTOR_FOREACH(id, group)
        VECTOR_PUSH(&kept, *id);
    VECTOR_FOREACH(id, &round->bystanders)
        VECTOR_PUSH(&kept, *id);
    job_ids_sort(&kept);
    for (unsigned rung = 0; rung < RUNG_DROP; rung++) {
        VECTOR_FOREACH(id, group) {
            const int result = try_rung(round, &kept, *id, rung, error);
            if (result > 0)
                VECTOR_PUSH(&round->repair->cures, (struct cure){*id, rung});
            if (result)
                return result;
        }
    }
    VECTOR_FOREACH(id, group)
        VECTOR_PUSH(&round->repair->cures, (struct cure){*id, RUNG_DROP});
    return 0;
}

// Returns how many jobs it changed, or -1.
static int cure_jobs(struct round *round, struct error *error)
{
    if (open_round(round, error) < 0)
        return -1;
    VECTOR_FOREACH(id, &round->failure->culprits) {
        AUTO(job_ids_free) job_ids group = {0};
        list_group(round, *id, &group);
        if (group.count && group.items[0] == *id && choose_cure(round, &group, error) < 0)
            return -1;
    }
    return treat_jobs(round->repair, error);
}

static int explain_failure(const struct rehearsal *rehearsal, const char *why, struct error *error)
{
    const char *last = strrchr(rehearsal->message, '\n');
    const char *fatal = strstr(rehearsal->message, "fatal: ");
    const char *words = fatal ? fatal : last ? last + 1 : rehearsal->message;
    return error_set(error, "slurmctld fails %s, and %s. It said: %.*s", rehearsal->when, why,
                     (int)strcspn(words, "\n"), *words ? words : "nothing");
}

// Otherwise good records would be given up for a mistake in slurm.conf, or for a wrong version.
static const struct finding *find_other_remedy(const struct repair *repair)
{
    VECTOR_FOREACH(finding, &repair->check.findings)
        if (!finding->is_ignored && finding->kind->treatment == TREATMENT_NONE &&
            finding->rule->effect >= EFFECT_REFUSES)
            return finding;
    return NULL;
}

static int require_culprits(const struct repair *repair, const struct rehearsal *rehearsal,
                            struct error *error)
{
    const struct finding *other = find_other_remedy(repair);
    AUTO_FREE char *why =
        other ? xasprintf("repair cannot remove the finding %s: follow its remedy first",
                          other->kind->code)
        : rehearsal->cause == CAUSE_NOT_STATE
            ? xstrdup("the cause is not in the state: look at the configuration")
        : rehearsal->cause == CAUSE_NOT_FOUND
            ? xasprintf("the culprits were not found, because %s", rehearsal->why_not_found)
            : NULL;
    return why ? explain_failure(rehearsal, why, error) : 0;
}

// Returns how many things it changed, or -1.
static int treat_culprits(struct round *round, struct error *error)
{
    struct repair *repair = round->repair;
    const struct rehearsal *failure = round->failure;
    int changes = 0;
    bool is_in_jobs = failure->culprits.count;
    VECTOR_FOREACH(kind, &failure->culprit_files) {
        is_in_jobs |= *kind == &kind_job_state;
        const int changed = *kind == &kind_job_state ? 0 : treat_culprit_file(repair, *kind, error);
        if (changed < 0)
            return -1;
        changes += changed;
    }
    if (is_in_jobs && !repair->changes_jobs) {
        repair->changes_jobs = true;
        if (fixes_rebuild_job_state(repair, error) < 0)
            return -1;
        changes++;
    }
    // A job's trials would show nothing while a file's treatment is unproven.
    if (failure->culprit_files.count || !failure->culprits.count)
        return changes;
    return cure_jobs(round, error);
}

// Once it is open. The seal has a working directory of its own, so *path is made absolute.
static void use_workspace(const struct repair *repair, struct trials *trials, char **path)
{
    if (repair->workspace.path && !*path)
        *path = launch_absolute_path(repair->workspace.path);
    trials->model.source.edits.repaired = *path;
}

int rehearsed_repair(struct repair *repair, struct trials *trials, workspace_opener *open_workspace,
                     void *context, struct check *passed, struct error *error)
{
    AUTO_FREE char *workspace = NULL;
    use_workspace(repair, trials, &workspace);
    bool has_cured_jobs = false;
    for (int count = 0; count < MOST_ROUNDS; count++) {
        const struct check *rules = &repair->check;
        check_free(passed);
        *passed = (struct check){repair->subject, rules->target, rules->circumstances,
                                 .release = rules->release};
        progress_clear();
        if (rehearse_with(passed, trials, error) < 0)
            return error_prefix(error, "the rehearsal could not be made");
        const struct rehearsal *rehearsal = passed->rehearsal;
        if (rehearsal->outcome == REHEARSAL_STARTS)
            return 0;
        if (require_culprits(repair, rehearsal, error) < 0 || open_workspace(context, error) < 0)
            return -1;
        use_workspace(repair, trials, &workspace);
        AUTO(round_free)
        struct round round = {repair, trials, rehearsal, has_cured_jobs, .file = STATE_FILE_INIT};
        const int changes = treat_culprits(&round, error);
        has_cured_jobs |= round.index.entries.count > 0;
        if (changes == 0)
            return explain_failure(rehearsal, "repair has no further treatment", error);
        if (changes < 0 || fixes_treat_findings(repair, error) < 0)
            return -1;
    }
    return error_set(error, "slurmctld still fails after %d rounds of repair", MOST_ROUNDS);
}
