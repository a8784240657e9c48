// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/postmortem/postmortem.h"

#include "lib/cleanup.h"
#include "lib/debug/core_pattern.h"
#include "lib/timestamp.h"
#include "validator/postmortem/conclude.h"
#include "validator/postmortem/core_read.h"
#include "validator/postmortem/last_run.h"
#include "validator/rehearsal/log.h"
#include "validator/rehearsal/rehearse.h"

enum {
    // Between two clocks, and between a fatal error and the core of its abort.
    SLACK_SECONDS = 60
};

static const char *configured_log(const struct subject *subject)
{
    return subject->is_live ? conf_value(subject->conf, "SlurmctldLogFile", NULL) : NULL;
}

static void find_log(struct crash *crash, const struct subject *subject)
{
    struct error error;
    const char *path = configured_log(subject);
    if (path && last_run_from_file(crash, path, &error) == 0)
        return;
    if (subject->is_live)
        last_run_from_journal(crash);
    if (!crash->log_path)
        crash_note(crash, "No log was read%s%s. Name one with --log.", path ? ": " : "",
                   path ? error.text : "");
}

static void note_no_core(struct crash *crash, const struct subject *subject, const char *places)
{
    AUTO_STRBUF struct strbuf setting = {0};
    if (subject->is_live) {
        const struct core_pattern pattern = core_pattern_read();
        strbuf_puts(&setting, " On this host, cores go ");
        core_pattern_describe(&setting, &pattern);
        strbuf_puts(&setting, ". A kill for lack of memory leaves none; `journalctl -k` shows it.");
    }
    crash_note(crash, "No core of slurmctld was found%s%s. Name one with --core.%s",
               *places ? " in " : "", places, strbuf_text(&setting));
}

static void find_core(struct crash *crash, const struct subject *subject, const char *log_path,
                      struct found_core *found)
{
    AUTO_STRBUF struct strbuf places = {0};
    core_find(found, subject, log_path ? log_path : configured_log(subject), &places);
    if (found->fd < 0 && !crash->fatal)
        note_no_core(crash, subject, strbuf_text(&places));
    if (found->fd >= 0 && crash->fatal && found->time < crash->log_time - SLACK_SECONDS) {
        crash_note(crash, "The core %s is of an earlier failure, at %s. To read it, give --core.",
                   found->name, timestamp_format(found->time).text);
        found_core_free(found);
    }
}

// A log that goes on after the core is of a later run.
static void forget_later_run(struct crash *crash)
{
    if (crash->log_time <= crash->time + SLACK_SECONDS)
        return;
    free(TAKE(crash->fatal, NULL));
    while (crash->last_errors.count)
        free(crash->last_errors.items[--crash->last_errors.count]);
    crash_note(crash, "The log goes on until %s, so slurmctld has run since this crash.",
               timestamp_format(crash->log_time).text);
}

static void name_job_of_log(struct crash *crash, const struct subject *subject, uint32_t job_id)
{
    AUTO(saved_jobs_close) struct saved_jobs saved = SAVED_JOBS_INIT;
    struct job_reader *jobs = subject_open_jobs(subject, &saved);
    crash->certainty = CRASH_JOB_NOT_SAVED;
    crash->job.job_id = job_id;
    for (enum job_event event; jobs && (event = job_reader_next(jobs, NULL)) > JOB_READ_END;) {
        if (event == JOB_READ_JOB && jobs->job.job_id == job_id) {
            crash->certainty = CRASH_JOB_SURE;
            crash->job = job_summary_of(&jobs->job);
            return;
        }
    }
}

static void read_fatal_line(struct crash *crash, const struct subject *subject)
{
    const uint32_t job_id = last_run_job_in(crash->fatal);
    const struct state_kind *kind = last_run_file_in(crash->fatal);
    if (job_id && !crash->job.job_id)
        name_job_of_log(crash, subject, job_id);
    if (kind) {
        crash->file = xstrdup(kind->name);
    } else if (!job_id) {
        const size_t count = crash->last_errors.count;
        AUTO_FREE char *words =
            xasprintf("%s\n%s", count ? crash->last_errors.items[count - 1] : "", crash->fatal);
        log_find_place(words, subject->conf, subject->conf ? subject->conf->path : "", &crash->file,
                       &crash->line);
    }
}

static int read_evidence(struct crash *crash, const struct subject *subject,
                         const struct postmortem_options *options, struct error *error)
{
    if (!options->log_path)
        find_log(crash, subject);
    else if (last_run_from_file(crash, options->log_path, error) < 0)
        return error_prefix(error, "--log");

    AUTO(found_core_free) struct found_core found = FOUND_CORE_INIT;
    if (!options->core_path)
        find_core(crash, subject, options->log_path, &found);
    else if (core_open(&found, options->core_path, error) < 0)
        return error_prefix(error, "--core");
    if (found.fd >= 0) {
        AUTO(saved_jobs_close) struct saved_jobs saved = SAVED_JOBS_INIT;
        if (core_read(crash, &found, options->rehearsal.request->program,
                      subject_open_jobs(subject, &saved), error) < 0)
            return -1;
        // Copying files changes their times, and whoever names both says that they belong together.
        if (!options->log_path || !options->core_path)
            forget_later_run(crash);
    }
    if (crash->fatal)
        read_fatal_line(crash, subject);
    return 0;
}

// Only where the slurmctld and the slurm.conf at hand are those of this state.
static void try_next_start(struct check *check, const struct postmortem_options *options)
{
    const struct subject_request *request = options->rehearsal.request;
    const bool is_possible =
        request->is_for_rehearsal || (check->subject->is_live && !request->program);
    struct error error;
    if (is_possible && !options->skips_rehearsal &&
        rehearse(check, &options->rehearsal, &error) < 0)
        crash_note(check->crash, "The next start could not be rehearsed: %s.", error.text);
}

int postmortem(struct check *check, const struct postmortem_options *options, struct error *error)
{
    check->crash = xcalloc(1, sizeof *check->crash);
    if (read_evidence(check->crash, check->subject, options, error) < 0)
        return -1;
    try_next_start(check, options);
    conclude(check, options->rehearsal.request->program);
    return 0;
}
