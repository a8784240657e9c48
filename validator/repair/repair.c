// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/repair/repair.h"

#include "validator/checks/run/run.h"
#include "validator/repair/copy.h"
#include "validator/repair/progress.h"

// A round takes a job one step nearer to being dropped, and a job that goes can break another.
enum {
    MOST_ROUNDS = 24
};

bool repair_treats(const struct finding *finding)
{
    return !finding->is_ignored && finding->kind->treatment != TREATMENT_NONE;
}

static bool is_about_spare_directory(const struct finding *finding)
{
    return finding->kind->treatment == TREATMENT_JOB_DIRECTORY ||
           finding->kind == &catalog[FINDING_JOB_DIRECTORY_LEFTOVER];
}

const struct state_kind *repair_file_of(const struct repair *repair, const struct finding *finding)
{
    if (!finding->file)
        return NULL;
    return repair->subject->lone_kind ? repair->subject->lone_kind
                                      : state_kind_from_name(finding->file);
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

// The stage still sees the directories that will be set aside.
static void forget_spare_directories(struct check *check)
{
    size_t kept = 0;
    VECTOR_FOREACH(finding, &check->findings) {
        if (is_about_spare_directory(finding) && !finding->is_ignored)
            finding_free(finding);
        else
            check->findings.items[kept++] = *finding;
    }
    check->findings.count = kept;
}

static int treat_until_done(struct repair *repair, bool with_jobs, struct error *error)
{
    for (int round = 0; round < MOST_ROUNDS; round++) {
        if (run_checks(repair, &repair->stage.subject, error) < 0)
            return -1;
        if (with_jobs)
            forget_spare_directories(&repair->check);
        const int jobs = with_jobs ? repair_treat_jobs(repair, error) : 0;
        const int files = jobs < 0 ? -1 : repair_treat_files(repair, error);
        if (files < 0 || jobs + files == 0)
            return files;
    }
    return error_set(error, "the repair does not settle");
}

static int find_spare_directories(struct repair *repair, struct error *error)
{
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    AUTO(job_reader_close) struct job_reader reader = {0};
    AUTO(job_ids_free) job_ids owners = {0};
    if (state_file_open(&file, repair->stage.directory, kind_job_state.name, &kind_job_state,
                        error) != OPEN_OK ||
        job_reader_open(&reader, &file, error) < 0)
        return -1;
    enum job_event event;
    while ((event = job_reader_next(&reader, error)) > JOB_READ_END)
        VECTOR_PUSH(&owners, reader.job.job_id);
    VECTOR_SORT(&owners, job_ids_compare);
    VECTOR_FOREACH(id, &repair->directories)
        if (!VECTOR_SEARCH(&owners, id, job_ids_compare))
            VECTOR_PUSH(&repair->plan.set_aside, *id);
    return event == JOB_READ_FAILED ? -1 : 0;
}

static int settle_jobs(struct repair *repair, struct error *error)
{
    const struct subject *subject = repair->subject;
    AUTO_FREE char *lone = subject->lone_kind ? realpath(subject->path, NULL) : NULL;
    if (!copy_is_same(subject_directory(subject), lone ? lone : kind_job_state.name,
                      repair->stage.directory, kind_job_state.name))
        plan_change_file(&repair->plan, &kind_job_state);
    if (repair->directories.count && find_spare_directories(repair, error) < 0)
        return -1;
    return plan_finish(&repair->plan, repair->stage.directory, error);
}

static int require_success(const struct repair *repair, struct error *error)
{
    VECTOR_FOREACH(finding, &repair->check.findings)
        if (treats_as_jobs(finding) && effect_verdict(finding->rule->effect) == VERDICT_CRITICAL)
            return error_set(error, "the repaired state fails its own check (%s): %s",
                             finding->kind->code, finding->message);
    return 0;
}

int repair_assess(struct repair *repair, struct error *error)
{
    if (run_checks(repair, repair->subject, error) < 0)
        return -1;
    bool has_work = repair->jobs_to_drop.count > 0;
    VECTOR_FOREACH(finding, &repair->check.findings)
        has_work |= repair_treats(finding);
    return has_work;
}

int repair_run(struct repair *repair, const char *workplace, struct error *error)
{
    bool with_jobs = repair->jobs_to_drop.count > 0;
    VECTOR_FOREACH(finding, &repair->check.findings)
        with_jobs |= treats_as_jobs(finding);
    if (stage_open(&repair->stage, repair->subject, workplace, error) < 0 ||
        (with_jobs && repair_rebuild_jobs(repair, error) < 0) ||
        treat_until_done(repair, with_jobs, error) < 0 ||
        (with_jobs && settle_jobs(repair, error) < 0))
        return -1;
    return require_success(repair, error);
}

void repair_free(struct repair *repair)
{
    job_selection_free(&repair->jobs_to_drop);
    path_list_free(&repair->other_copies);
    check_free(&repair->check);
    plan_free(&repair->plan);
    stage_close(&repair->stage);
    sources_free(&repair->job_sources);
    job_ids_free(&repair->directories);
    free(repair->any_partition);
}
