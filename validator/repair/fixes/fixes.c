// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/repair/fixes/fixes.h"

#include "lib/copy.h"
#include "lib/progress.h"
#include "lib/text.h"
#include "validator/checks/run/run.h"

// A round takes a job one step nearer to being dropped, and a job that goes can break another.
enum {
    MOST_ROUNDS = 24
};

static bool is_about_unowned_directory(const struct finding *finding)
{
    return finding->kind->treatment == TREATMENT_JOB_DIRECTORY ||
           finding->kind == &catalog[FINDING_JOB_DIRECTORY_LEFTOVER];
}

static bool treats_as_jobs(const struct finding *finding)
{
    return repair_treats(finding) && (finding->kind->treatment == TREATMENT_JOBS ||
                                      finding->kind->treatment == TREATMENT_JOB_DIRECTORY);
}

static int run_checks(struct repair *repair, const struct subject *subject, struct error *error)
{
    progress_show("Checking", 0, 0);
    struct check *check = &repair->check;
    check_free(check);
    check_run(check, subject);
    VECTOR_FOREACH(finding, &check->findings)
        if (finding->kind == &catalog[FINDING_CHECK_FAILED])
            return error_set(error, "%s", finding->message);
    return 0;
}

// The workspace still sees the directories that will be set aside.
static void drop_directory_findings(struct check *check)
{
    size_t kept = 0;
    VECTOR_FOREACH(finding, &check->findings) {
        if (is_about_unowned_directory(finding) && !finding->is_ignored)
            finding_free(finding);
        else
            check->findings.items[kept++] = *finding;
    }
    check->findings.count = kept;
}

int fixes_find_work(struct repair *repair, struct error *error)
{
    if (run_checks(repair, repair->subject, error) < 0)
        return -1;
    repair->has_work = repair->changes_jobs = repair->jobs_to_drop.count > 0;
    VECTOR_FOREACH(finding, &repair->check.findings) {
        repair->has_work |= repair_treats(finding);
        repair->changes_jobs |= treats_as_jobs(finding);
    }
    return 0;
}

static bool needs_repair(const struct finding *finding)
{
    if (finding->kind == &catalog[FINDING_REPAIR_UNFINISHED] ||
        finding->kind == &catalog[FINDING_STATE_FILE_DAMAGED] ||
        finding->kind == &catalog[FINDING_JOB_STATE_MISSING])
        return true;
    return repair_treats(finding) && effect_verdict(finding->rule->effect) == VERDICT_CRITICAL;
}

int fixes_require_sound_state(struct repair *repair, const struct subject *subject,
                              struct error *error)
{
    struct subject own = *subject;
    own.target = (struct target){0};
    own.conf = NULL;
    own.is_live = false;
    own.options = (struct startup_options){0};
    const int status = run_checks(repair, &own, error);
    repair->check.subject = subject;
    VECTOR_FOREACH(finding, &repair->check.findings) {
        if (status < 0 || !needs_repair(finding))
            continue;
        AUTO_STRBUF struct strbuf path = {0};
        text_shell_quote(&path, subject->path);
        return error_set(error,
                         "the state needs a repair first: run `slurm-statecheck repair --target %s "
                         "%s`. It has the finding %s",
                         target_name(&repair->check.target).text, path.data, finding->kind->code);
    }
    return status;
}

int fixes_treat_findings(struct repair *repair, struct error *error)
{
    for (int round = 0; round < MOST_ROUNDS; round++) {
        if (run_checks(repair, &repair->workspace.subject, error) < 0)
            return -1;
        if (repair->changes_jobs)
            drop_directory_findings(&repair->check);
        const int jobs = repair->changes_jobs ? treat_jobs(repair, error) : 0;
        const int files = jobs < 0 ? -1 : treat_files(repair, error);
        if (files < 0 || jobs + files == 0)
            return files;
    }
    return error_set(error, "the state still has faults after %d rounds of repair", MOST_ROUNDS);
}

int fixes_locate_results(struct repair *repair, struct error *error)
{
    struct plan *plan = &repair->plan;
    if (plan_finish(plan, repair->workspace.directory, error) < 0)
        return -1;
    const struct job *job = &plan->result_reader.job;
    AUTO(job_ids_free) job_ids owners = {0};
    enum job_event event;
    while ((event = job_reader_next(&plan->result_reader, error)) > JOB_READ_END) {
        VECTOR_PUSH(&owners, job->job_id);
        struct planned_job *change = plan_find_job(plan, job->job_id);
        if (change && !job_is_unlinked(job))
            change->result = job->offset;
    }
    VECTOR_SORT(&owners, job_ids_compare);
    VECTOR_FOREACH(id, &repair->directories)
        if (!VECTOR_SEARCH(&owners, id, job_ids_compare))
            VECTOR_PUSH(&plan->set_aside, *id);
    return event == JOB_READ_FAILED ? -1 : 0;
}

int fixes_finish_plan(struct repair *repair, struct error *error)
{
    if (!repair->changes_jobs)
        return 0;
    const struct subject *subject = repair->subject;
    AUTO_FREE char *lone = subject->lone_kind ? realpath(subject->path, NULL) : NULL;
    if (!copy_is_same(subject_directory(subject), lone ? lone : kind_job_state.name,
                      repair->workspace.directory, kind_job_state.name))
        plan_change_file(&repair->plan, &kind_job_state);
    return fixes_locate_results(repair, error);
}

int fixes_require_success(const struct repair *repair, struct error *error)
{
    VECTOR_FOREACH(finding, &repair->check.findings)
        if (treats_as_jobs(finding) && effect_verdict(finding->rule->effect) == VERDICT_CRITICAL)
            return error_set(error, "repair could not remove a fault (%s): %s", finding->kind->code,
                             finding->message);
    return 0;
}
