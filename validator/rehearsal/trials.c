// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/rehearsal/trials.h"

#include "validator/rehearsal/budget.h"

// A running controller removes job directories while they are listed, and the rules have waited to
// see which are really missing. A snapshot has none.
static bool lacks_no_directory(uint32_t job_id, const void *missing)
{
    return !VECTOR_SEARCH((const job_ids *)missing, &job_id, job_ids_compare);
}

static void list_missing_directories(const struct check *check, job_ids *ids)
{
    VECTOR_FOREACH(finding, &check->findings)
        if (finding->job.job_id && finding->kind == &catalog[FINDING_JOB_DIRECTORY_MISSING])
            VECTOR_PUSH(ids, finding->job.job_id);
    job_ids_sort(ids);
}

int trials_open(struct trials *trials, const struct check *check,
                const struct rehearsal_options *options, struct error *error)
{
    const struct subject *subject = check->subject;
    struct budget budget;
    trials->options = options;
    if (!check->target.release)
        return error_set(error, "there is nothing to start");
    if (launch_plan(&trials->launch, subject, options->request, error) < 0 ||
        budget_plan(&budget, check, options, error) < 0)
        return -1;
    list_missing_directories(check, &trials->missing_directories);
    const bool is_list_all = !subject->is_snapshot && !subject->controller.running;
    trials->model = (struct trial){
        .launch = &trials->launch,
        .source = {.path = trials->launch.state_path,
                   .is_live = subject->is_live,
                   .is_job_directory_assumed = is_list_all ? NULL : lacks_no_directory,
                   .context = &trials->missing_directories,
                   .edits.release = check->release},
        .hang_after = budget.hang_after,
        .memory_limit = budget.memory_limit,
        .deadline = options->deadline,
    };
    return 0;
}

void trials_close(struct trials *trials)
{
    launch_free(&trials->launch);
    job_ids_free(&trials->missing_directories);
}

int trials_run(struct trials *trials, struct trial *trial, const char *what, struct error *error)
{
    static const char *const verbs[] = {[TRIAL_STARTS] = "passes",
                                        [TRIAL_REFUSES] = "gives up",
                                        [TRIAL_CRASHES] = "crashes",
                                        [TRIAL_HANGS] = "hangs"};
    FILE *progress = what ? trials->options->progress : NULL;
    const int scratch = trial_run(trial, error);
    trials->starts += trial->result.starts;
    if (progress && scratch >= 0) {
        fprintf(progress, "Run %s: slurmctld %s.\n", what, verbs[trial->result.outcome]);
        fflush(progress);
    }
    return scratch;
}

int trials_pass(struct trials *trials, struct trial *trial, const char *what, struct error *error)
{
    AUTO_CLOSE int scratch = trials_run(trials, trial, what, error);
    return scratch < 0 ? -1 : trial->result.outcome == TRIAL_STARTS;
}
