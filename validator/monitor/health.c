// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/monitor/health.h"

#include <syslog.h>
#include <time.h>

#include "lib/term.h"
#include "lib/text.h"
#include "lib/timestamp.h"
#include "validator/checks/files/history.h"
#include "validator/monitor/memory.h"
#include "validator/monitor/rehearsing.h"
#include "validator/monitor/snapshots_take.h"
#include "validator/monitor/supervisor.h"
#include "validator/report/report.h"
#include "validator/report/tally.h"

enum {
    REMINDER_SECONDS = 24 * 60 * 60
};

struct run {
    const struct health_options *options;
    int memory_fd; // -1 if it could not be opened
    int64_t rehearsal_deadline;
};

static void log_headline(const struct check *check, const char *headline)
{
    static const int priorities[] = {LOG_NOTICE, LOG_WARNING, LOG_CRIT, LOG_ERR};
    AUTO_FREE char *escaped = text_escaped(headline);
    openlog("slurm-statecheck", 0, LOG_DAEMON);
    syslog(priorities[check_verdict(check)], "%s", escaped);
    closelog();
}

static void speak(const struct run *run, const struct check *check, const struct memory *before,
                  bool is_reminder)
{
    const enum verdict verdict = check_verdict(check);
    AUTO_STRBUF struct strbuf headline = {0};
    if (verdict == VERDICT_OK)
        strbuf_printf(&headline, "Recovered: the saved state is ok again. It had been %s since %s",
                      verdict_name(before->verdict), timestamp_format(before->since).text);
    else if (is_reminder)
        strbuf_printf(&headline, "Reminder: the saved state is still %s, as it has been since %s",
                      verdict_name(verdict), timestamp_format(before->since).text);
    else
        strbuf_printf(&headline, "Changed: the saved state is %s (%s), and was %s%s",
                      verdict_name(verdict), check->findings.items[0].kind->code,
                      verdict_name(before->verdict),
                      verdict == before->verdict ? " with other findings" : "");
    term_paragraph(stdout, "", strbuf_text(&headline));
    report_text(stdout, check, false);
    if (run->options->to_syslog)
        log_headline(check, strbuf_text(&headline));
}

// Says once that snapshots fail, and once that they work again.
static void keep_snapshots(const struct health_options *options, const struct check *check,
                           struct memory *memory)
{
    if (!options->snapshots)
        return;
    const char *directory = options->request.snapshot_dir;
    struct error error;
    bool failed = snapshots_keep_if_state_was_lost(check, directory, &error) < 0;
    if (!failed && check_verdict(check) > VERDICT_WARNING)
        return;
    failed = failed || snapshots_take(check, directory, options->snapshots, &error) < 0;
    if (failed && !memory->snapshots_fail)
        term_message("no snapshots are being taken: %s", error.text);
    else if (!failed && memory->snapshots_fail)
        puts("Snapshots are being taken again.");
    memory->snapshots_fail = failed;
}

// Says once that this fails. After a loss the earlier save stays, as the evidence of it.
static void remember_save(const struct health_options *options, const struct check *check,
                          struct memory *memory)
{
    const struct subject *subject = check->subject;
    if (!check->next_job_id || check->saved <= 0 || subject->lone_kind || history_shows_loss(check))
        return;
    AUTO(last_save_free)
    struct last_save save = {
        .saved = check->saved,
        .next_job_id = check->next_job_id,
        .directory = realpath(subject->path, NULL),
        .cluster = xstrdup(subject->is_live ? subject->conf->cluster_name : NULL),
    };
    struct error error;
    const bool failed =
        save.directory && last_save_write(&save, options->request.memory_path, &error) < 0;
    if (failed && !memory->last_save_fails)
        term_message("a loss of the whole state may go unnoticed: %s", error.text);
    memory->last_save_fails = failed;
}

static bool is_reminder_due(const struct memory *before, int64_t now)
{
    const bool clock_was_set_back = before->spoke > now;
    return before->verdict >= VERDICT_CRITICAL &&
           (before->spoke <= now - REMINDER_SECONDS || clock_was_set_back);
}

static int report(struct check *first, const void *context)
{
    const struct check *check = first;
    const struct run *run = context;
    const struct health_options *options = run->options;
    const struct memory before = memory_read(run->memory_fd);
    struct memory after = before;

    // What may hang comes first, so that nothing is remembered as said that never was.
    struct error error;
    keep_snapshots(options, check, &after);
    if (run->memory_fd >= 0)
        remember_save(options, check, &after);
    AUTO(rehearsing_free) struct rehearsing rehearsing = {0};
    if (options->rehearses)
        check = rehearsing_run_if_due(&rehearsing, check, &options->request,
                                      run->rehearsal_deadline, &after.rehearsal);
    after.verdict = check_verdict(check);
    after.fingerprint = tally_of(check).fingerprint;
    if (options->prometheus_path && report_prometheus(options->prometheus_path, check, &error) < 0)
        term_message("%s", error.text);

    const int64_t now = time(NULL);
    const bool has_changed =
        after.verdict != before.verdict || after.fingerprint != before.fingerprint;
    if (after.verdict != before.verdict || !after.since)
        after.since = now;
    if (has_changed || is_reminder_due(&before, now)) {
        speak(run, check, &before, !has_changed);
        after.spoke = now;
    }
    if (run->memory_fd >= 0 && memory_write(run->memory_fd, &after, &error) < 0)
        term_message("%s: %s", options->request.memory_path, error.text);
    return (int)after.verdict;
}

enum verdict health_run(const struct health_options *options)
{
    struct error error;
    AUTO_CLOSE int fd = memory_open(options->request.memory_path, &error);
    if (fd < 0)
        term_message("%s; without it, every run reports all that it finds", error.text);
    const enum memory_lock lock = fd < 0 ? MEMORY_LOCKED : memory_lock(fd);
    if (lock == MEMORY_BUSY) {
        if (isatty(STDERR_FILENO))
            term_message("another health check is running");
        return VERDICT_UNKNOWN;
    }

    // A tenth of the time is kept for the report.
    const struct run run = {options, fd,
                            timestamp_monotonic_ms() + options->timeout * INT64_C(900)};
    int status;
    if (lock == MEMORY_STUCK) {
        error_set(&error, "An earlier check is still stuck: a file system may be hung");
        status = supervisor_report_failure(&error, report, &run);
    } else {
        status = supervisor_check(&options->request, options->timeout, report, &run);
    }
    return status < 0 ? VERDICT_UNKNOWN : (enum verdict)status;
}
