// SPDX-License-Identifier: GPL-2.0-or-later
// One round over job_state. A job with findings gets the mildest treatment that changes anything: a
// fix; then, only for a critical finding, the loss of faulty steps, of its allocation, of its
// chance to run, and last of its record. The next round's check says whether that was enough, so a
// finding needs no code here to be treated safely.
#include "lib/number.h"
#include "lib/progress.h"
#include "lib/slurm/hostlist.h"
#include "validator/checks/jobs/jobs.h"
#include "validator/repair/fixes/fixes.h"
#include "validator/repair/fixes/job_edits.h"
#include "validator/repair/fixes/job_ladder.h"

struct job_finding {
    uint32_t job_id;
    const struct finding *finding;
};

struct round {
    struct repair *repair;
    VECTOR(struct job_finding) findings; // by job, worst first
    struct state_file file;
    struct job_reader reader;
    struct editor record;
    struct editor other_copy;
    int changes;
};

static void round_free(struct round *round)
{
    VECTOR_FREE(&round->findings);
    job_reader_close(&round->reader);
    state_file_close(&round->file);
    editor_close(&round->record);
    editor_close(&round->other_copy);
}

static int compare_by_job(const void *left, const void *right)
{
    return COMPARE(((const struct job_finding *)left)->job_id,
                   ((const struct job_finding *)right)->job_id);
}

static int compare_findings(const void *left, const void *right)
{
    const int order = compare_by_job(left, right);
    return order ? order
                 : finding_compare(((const struct job_finding *)left)->finding,
                                   ((const struct job_finding *)right)->finding);
}

static const struct job_finding *first_finding(const struct round *round, uint32_t job_id)
{
    const struct job_finding *found =
        VECTOR_SEARCH(&round->findings, &(struct job_finding){.job_id = job_id}, compare_by_job);
    while (found && found > round->findings.items && found[-1].job_id == job_id)
        found--;
    return found;
}

static const struct job_finding *next_finding(const struct round *round,
                                              const struct job_finding *entry)
{
    const bool is_last = entry + 1 == round->findings.items + round->findings.count;
    return is_last || entry[1].job_id != entry->job_id ? NULL : entry + 1;
}

static bool is_in_broken_het_job(const struct round *round, uint32_t job_id)
{
    for (const struct job_finding *c = first_finding(round, job_id); c; c = next_finding(round, c))
        if (c->finding->kind == &catalog[FINDING_HET_JOB_BROKEN])
            return true;
    return false;
}

struct components {
    const struct round *round;
    struct strbuf ids;
};

static bool keep_if_present(const char *id_text, void *context)
{
    struct components *components = context;
    uint64_t id;
    if (number_parse(id_text, UINT32_MAX, &id) &&
        is_in_broken_het_job(components->round, (uint32_t)id)) {
        strbuf_separate(&components->ids, ",");
        strbuf_puts(&components->ids, id_text);
    }
    return true;
}

// A leader that runs goes on with the components that are left, or as an ordinary job.
static unsigned remove_lost_components(struct round *round, const struct job *job)
{
    if (job->het_job_offset || !job_is_active(job) || !is_in_broken_het_job(round, job->job_id))
        return 0;
    struct components left = {.round = round};
    AUTO_FREE char *listed = xasprintf("[%s]", job->het_job_id_set ? job->het_job_id_set : "");
    hostlist_each(listed, keep_if_present, &left, NULL);
    const bool is_alone = !strchr(strbuf_text(&left.ids), ',');
    bool changed = editor_set_string(&round->record, FIELD(job, het_job_id_set),
                                     is_alone ? NULL : left.ids.data);
    changed |= is_alone && editor_set(&round->record, FIELD(job, het_job_id), 0);
    strbuf_free(&left.ids);
    return changed ? ACTION_COMPONENTS_REMOVED : 0;
}

static unsigned treat(struct round *round, struct job_fix *fix, const struct job_finding *worst)
{
    const struct job *job = fix->job;
    unsigned actions = 0;
    for (const struct job_finding *c = worst; c && !actions; c = next_finding(round, c))
        actions = job_fix_apply(fix, c->finding);
    if (!actions)
        actions = remove_lost_components(round, job);
    // The leader, which has the lowest id, is treated first: that may be enough for the rest.
    const bool awaits_leader = job->het_job_offset && job->het_job_id < job->job_id &&
                               is_in_broken_het_job(round, job->het_job_id);
    if (actions || awaits_leader)
        return actions;
    if (effect_verdict(worst->finding->rule->effect) == VERDICT_CRITICAL)
        return job_ladder_remove_least(fix);
    // What a job that has ended keeps of its run is of use to nobody.
    return job_has_ended(job) ? job_edit_clear(fix->record, fix->repair->saved) : 0;
}

static int refuse_to_drop_other_tasks(const job_selection *selection, const struct job *job,
                                      struct error *error)
{
    const struct wire_bitmap waiting = job_waiting_tasks(job);
    const struct job_selector *task = NULL;
    VECTOR_FOREACH(selector, selection) {
        if (selector->id == job->job_id && !selector->kind)
            return 0;
        if (selector->id == job->job_id && selector->kind == '_')
            task = selector;
    }
    if (!task || wire_bitmap_count(&waiting) <= 1)
        return 0;
    return error_set(
        error,
        "--drop-job: task %s waits in one record with other tasks, so it cannot be dropped alone. "
        "Drop the whole array, or cancel the task with scancel once slurmctld is up",
        task->text);
}

static const struct cure *find_cure(const struct repair *repair, uint32_t job_id)
{
    VECTOR_FOREACH(cure, &repair->cures)
        if (cure->job_id == job_id)
            return cure;
    return NULL;
}

static int visit(struct round *round, struct error *error)
{
    struct repair *repair = round->repair;
    const struct job *job = &round->reader.job;
    const struct record *record = &round->reader.record;
    const struct job_finding *worst = first_finding(round, job->job_id);
    struct planned_job *change = plan_find_job(&repair->plan, job->job_id);
    struct job_fix fix = {repair, job, &round->record, change ? change->actions : 0,
                          .other_copy = &round->other_copy};
    const struct cure *cure = find_cure(repair, job->job_id);
    unsigned actions = 0;
    if (job_selection_matches(&repair->jobs_to_drop, job)) {
        if (refuse_to_drop_other_tasks(&repair->jobs_to_drop, job, error) < 0)
            return -1;
        actions = ACTION_DROPPED;
        worst = NULL;
    } else if (cure && editor_load(&round->record, record->bytes, record->length)) {
        actions = job_ladder_apply(&fix, cure->rung);
    } else if (worst && editor_load(&round->record, record->bytes, record->length)) {
        actions = treat(round, &fix, worst);
    }
    if (!actions) {
        fwrite(record->bytes, 1, record->length, repair->workspace.draft);
        return 0;
    }
    if (!(actions & ACTION_DROPPED))
        fwrite(round->record.bytes.data, 1, round->record.bytes.length, repair->workspace.draft);
    change = change ? change : plan_add_job(&repair->plan, job->job_id, record);
    change->actions |= (uint16_t)actions;
    change->other_cause = NULL;
    change->cause = cure    ? &catalog[FINDING_REHEARSAL_CULPRIT]
                    : worst ? worst->finding->kind
                            : NULL;
    if (actions & ACTION_PART_RESTORED)
        change->source = (uint16_t)(fix.source - repair->job_sources.items);
    round->changes++;
    return 0;
}

static int rewrite_jobs(struct round *round, struct error *error)
{
    struct workspace *workspace = &round->repair->workspace;
    struct state_file *file = &round->file;
    if (state_file_open(file, workspace->directory, kind_job_state.name, &kind_job_state, error) !=
            OPEN_OK ||
        job_reader_open(&round->reader, file, error) < 0 || workspace_begin(workspace, error) < 0 ||
        workspace_copy(workspace, file, 0, file->records_start, error) < 0)
        return -1;
    editor_open(&round->record, kind_job_state.record, file->release);
    editor_open(&round->other_copy, kind_job_state.record, file->release);
    enum job_event event;
    while ((event = job_reader_next(&round->reader, error)) == JOB_READ_JOB) {
        progress_show("Repairing jobs", round->reader.next, file->window.file_size);
        if (visit(round, error) < 0)
            return -1;
    }
    if (event == JOB_READ_GAP)
        state_file_describe(file, &round->reader.gap.fault, error);
    plan_sort(&round->repair->plan);
    return event == JOB_READ_END ? workspace_commit(workspace, &kind_job_state, error) : -1;
}

int treat_jobs(struct repair *repair, struct error *error)
{
    AUTO(round_free) struct round round = {.repair = repair, .file = STATE_FILE_INIT};
    VECTOR_FOREACH(finding, &repair->check.findings)
        if (repair_treats(finding) && finding->job.display_id)
            VECTOR_PUSH(&round.findings, (struct job_finding){finding->job.job_id, finding});
    VECTOR_SORT(&round.findings, compare_findings);
    if (!round.findings.count && !repair->jobs_to_drop.count && !repair->cures.count)
        return 0;
    if (rewrite_jobs(&round, error) < 0)
        return -1;
    VECTOR_FOREACH(selector, &repair->jobs_to_drop)
        if (!selector->has_matched)
            return error_set(error, "--drop-job: there is no job %s", selector->text);
    job_selection_free(&repair->jobs_to_drop);
    repair->cures.count = 0;
    return round.changes;
}
