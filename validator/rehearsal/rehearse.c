// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/rehearsal/rehearse.h"

#include <string.h>

#include "lib/file.h"
#include "lib/text.h"
#include "validator/rehearsal/accounting_cache.h"
#include "validator/rehearsal/changes.h"
#include "validator/rehearsal/culprits.h"
#include "validator/rehearsal/examine.h"
#include "validator/rehearsal/provisions.h"

static void read_log(struct log *log, int scratch, const char *name)
{
    log_parse(log, file_read(scratch, name, SSIZE_MAX, NULL, NULL));
}

// A script or a name service that needs a server fails in the seal, and would not outside it.
static int rule_out_seal(const struct trial *trial, const char *words, struct error *error)
{
    const struct trial_result *result = &trial->result;
    if (result->outcome == TRIAL_REFUSES && accounting_cache_is_in_doubt(trial->launch) &&
        strstr(words, "has an invalid") && strcasestr(words, "qos"))
        return error_set(error,
                         "slurmctld lacks a QOS in its cache, and slurmdbd was not asked or gave "
                         "no answer. It said: %s",
                         words);
    const bool may_need_server = result->outcome == TRIAL_HANGS ||
                                 (result->outcome == TRIAL_REFUSES &&
                                  (strstr(words, ".lua") || strstr(words, "Invalid user")));
    if (!result->obstacle[0] || !may_need_server)
        return 0;
    return error_set(error,
                     "slurmctld failed %s, but the cause may be that the seal refused it %s. "
                     "It said: %s",
                     trial_step_phrase(result->step), result->obstacle, words);
}

static void report_refusal(struct check *check, const struct trial *trial)
{
    struct rehearsal *rehearsal = check->rehearsal;
    log_find_place(rehearsal->message, trial->launch->conf, trial->launch->conf_path,
                   &rehearsal->file, &rehearsal->line);
    AUTO_STRBUF struct strbuf message = {0};
    if (rehearsal->file)
        strbuf_printf(&message, "%s:%u: ", rehearsal->file, rehearsal->line);
    strbuf_printf(&message, "slurmctld %s %s.",
                  trial->result.lacks_file ? "missed a file, at which it exits after a minute,"
                                           : "exited",
                  rehearsal->when);
    const char *last = strstr(rehearsal->message, "fatal: ");
    if (!last)
        last = strrchr(rehearsal->message, '\n') ? strrchr(rehearsal->message, '\n') + 1
                                                 : rehearsal->message;
    if (*last)
        strbuf_printf(&message, " It said: \"%.*s\"", (int)strcspn(last, "\n"), last);
    check_report(check, FINDING_REHEARSAL_REFUSED, 0, rehearsal->file, NO_OFFSET, "%s",
                 message.data);
}

static void report_outcome(struct check *check, const struct trial *trial, int scratch)
{
    struct rehearsal *rehearsal = check->rehearsal;
    rehearsal->frames = examine_load_frames(scratch);
    switch (trial->result.outcome) {
    case TRIAL_STARTS:
        rehearsal->outcome = REHEARSAL_STARTS;
        rehearsal->when = NULL;
        break;
    case TRIAL_REFUSES:
        rehearsal->outcome = REHEARSAL_REFUSES;
        report_refusal(check, trial);
        break;
    case TRIAL_CRASHES:
        rehearsal->outcome = REHEARSAL_CRASHES;
        rehearsal->signal = trial->result.signal;
        check_report(check, FINDING_REHEARSAL_CRASHED, 0, NULL, NO_OFFSET,
                     "slurmctld got signal %d (%s) %s.", rehearsal->signal,
                     strsignal(rehearsal->signal), rehearsal->when);
        break;
    case TRIAL_HANGS:
        rehearsal->outcome = REHEARSAL_HANGS;
        check_report(check, FINDING_REHEARSAL_HUNG, 0, NULL, NO_OFFSET,
                     "slurmctld was not done after %u second%s, %s.", trial->hang_after,
                     text_plural(trial->hang_after), rehearsal->when);
        break;
    }
}

static void report_changes(struct check *check, const struct trial *trial, int scratch)
{
    AUTO_CLOSE int before = openat(scratch, STATE_COPY_BEFORE, O_RDONLY | O_CLOEXEC);
    AUTO_CLOSE int after = openat(scratch, TRIAL_AFTER, O_RDONLY | O_CLOEXEC);
    if (!trial->result.has_saved || before < 0 || after < 0)
        return;
    AUTO(log_free) struct log log;
    read_log(&log, scratch, TRIAL_FIRST_LOG);
    const struct changes changes = {
        .check = check,
        .before = before,
        .after = after,
        .log = &log,
        .doubts_cache = check->subject->slurmdbd.status == SLURMDBD_ANSWERED ||
                        accounting_cache_is_in_doubt(trial->launch),
        .doubts_users = trial->result.met_obstacle_at_first || trial->launch->is_elsewhere,
    };
    changes_compare_jobs(&changes);
    changes_compare_cluster(&changes);
}

static void report_limits(struct check *check, const struct trial *trial)
{
    const struct trial_result *result = &trial->result;
    check->rehearsal->was_exercised =
        result->outcome == TRIAL_STARTS && !result->why_unused.text[0];
    if (result->why_unused.text[0])
        check_skip(check, "how slurmctld stands up to use, because %s", result->why_unused.text);
    if (provisions_drop_job_completion(trial->launch))
        check_skip(check, "the database of JobCompType, which a rehearsal may not reach");
    if (trial->launch->is_elsewhere)
        check_skip(check, "the site's host names and users, since this host is no SlurmctldHost");
}

static int report(struct check *check, const struct trial *trial, int scratch, struct error *error)
{
    const struct trial_result *result = &trial->result;
    AUTO(log_free) struct log log;
    read_log(&log, scratch, TRIAL_LAST_LOG);
    AUTO_FREE char *words = result->outcome == TRIAL_STARTS  ? xstrdup("")
                            : result->outcome == TRIAL_HANGS ? xstrdup(log_last_line(&log))
                                                             : log_last_words(&log);
    if (rule_out_seal(trial, words, error) < 0)
        return -1;
    if (!trial->launch->conf && result->outcome != TRIAL_REFUSES)
        return error_set(error, "slurmctld accepts %s, but this tool cannot read it",
                         trial->launch->conf_path);
    char *version = log_version(&log);
    check->rehearsal = xcalloc(1, sizeof *check->rehearsal);
    *check->rehearsal = (struct rehearsal){
        .when = trial_step_phrase(result->step),
        .program = xstrdup(trial->launch->program),
        .version = version || !check->subject->target.release
                       ? version
                       : xstrdup(target_name(&check->subject->target).text),
        .message = TAKE(words, NULL),
        .peak_memory = result->peak_memory,
    };
    report_outcome(check, trial, scratch);
    report_changes(check, trial, scratch);
    report_limits(check, trial);
    return 0;
}

int rehearse_with(struct check *check, struct trials *trials, struct error *error)
{
    struct trial trial = trials->model;
    AUTO_CLOSE int scratch = trials_run(trials, &trial, NULL, error);
    if (scratch < 0 || report(check, &trial, scratch, error) < 0)
        return -1;
    if (trials->options->finds_culprits && trial.result.outcome != TRIAL_STARTS)
        culprits_find(check, trials, &trial.result, scratch);
    check->rehearsal->starts = trials->starts;
    VECTOR_SORT(&check->findings, finding_compare);
    return 0;
}

int rehearse(struct check *check, const struct rehearsal_options *options, struct error *error)
{
    AUTO(trials_close) struct trials trials = {0};
    return trials_open(&trials, check, options, error) < 0 ? -1
                                                           : rehearse_with(check, &trials, error);
}

void rehearse_report_failure(struct check *check, const struct error *error)
{
    check->rehearsal = xcalloc(1, sizeof *check->rehearsal);
    check->rehearsal->message = xstrdup(error->text);
    if (check->target.release) // or else the check has said why
        check_report(check, FINDING_REHEARSAL_NOT_MADE, 0, NULL, NO_OFFSET,
                     "The rehearsal was not made: %s.", error->text);
    VECTOR_SORT(&check->findings, finding_compare);
}
