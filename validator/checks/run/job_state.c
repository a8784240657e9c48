// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/checks/run/job_state.h"

#include <inttypes.h>

#include "lib/text.h"
#include "lib/timestamp.h"
#include "validator/checks/accounting/accounting.h"
#include "validator/checks/config/config.h"
#include "validator/checks/files/files.h"
#include "validator/checks/files/history.h"
#include "validator/checks/jobs/circumstances.h"
#include "validator/checks/jobs/jobs.h"
#include "validator/layouts/facts.h"
#include "validator/state/job_directories.h"

static const char old_name[] = "job_state.old";

// Past this many, gaps are only counted: a file of noise must not bury the report.
enum {
    MOST_GAPS_REPORTED = 1000
};

static bool is_whole(struct state_file *file, size_t *job_count)
{
    AUTO(job_reader_close) struct job_reader reader = {0};
    if (job_reader_open(&reader, file, NULL) < 0)
        return false;
    enum job_event event;
    for (*job_count = 0; (event = job_reader_next(&reader, NULL)) == JOB_READ_JOB;)
        ++*job_count;
    return event == JOB_READ_END;
}

// Appends sentences on whether job_state.old and job_state.new could stand in.
static void describe_other_copies(const struct check *check, struct strbuf *out)
{
    static const char *const names[] = {old_name, "job_state.new"};
    for (size_t i = 0; !check->subject->lone_kind && i < ARRAY_SIZE(names); i++) {
        AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
        const enum open_result result =
            state_file_open(&file, check->subject->directory, names[i], &kind_job_state, NULL);
        size_t job_count;
        if (result == OPEN_OK && is_whole(&file, &job_count))
            strbuf_printf(out, " %s is whole: %zu job%s, saved at %s.", names[i], job_count,
                          text_plural(job_count), timestamp_format(file.saved).text);
        else if (result != OPEN_MISSING || names[i] == old_name)
            strbuf_printf(out, " %s is %s.", names[i],
                          result == OPEN_MISSING ? "missing" : "not usable");
    }
}

static void report_gap(struct job_pass *pass, bool is_first)
{
    AUTO_STRBUF struct strbuf copies = {0};
    if (is_first)
        describe_other_copies(pass->check, &copies);
    const struct gap *gap = &pass->reader.gap;
    const struct state_file *file = pass->reader.file;
    check_report_job_id(
        pass->check, FINDING_JOB_RECORD_UNREADABLE, 0, file->name, gap->fault.offset, gap->job_id,
        "The record at offset %" PRIu64 ", after %zu readable job%s, breaks at offset %" PRIu64
        " in field %s: %s. %" PRIu64 " bytes cannot be read, up to %s.%s",
        gap->start, pass->check->job_count, text_plural(pass->check->job_count), gap->fault.offset,
        gap->fault.field, gap->fault.reason, gap->end - gap->start,
        gap->end < file->window.file_size ? "the next whole record" : "the end of the file",
        strbuf_text(&copies));
}

static void check_job(struct job_pass *pass, struct config_pass *config, const struct job *job)
{
    struct check *check = pass->check;
    if (job_is_unlinked(job)) {
        check_report_job(check, FINDING_JOB_UNLINKED, 0, job,
                         "The record belongs to a job that slurmctld was purging.");
        return;
    }
    check->job_count++;
    check->step_count += job->steps.count;
    check_job_fields(check, job);
    check_job_upgrade(check, job);
    check_job_allocation(check, job);
    check_job_gres(check, job);
    check_job_steps(check, job);
    check_job_identity(pass, job);
    check_job_accounting(check, job);
    check_job_config(config, job);
}

static int read_jobs(struct job_pass *pass, struct config_pass *config, struct error *error)
{
    size_t gaps = 0;
    for (enum job_event event; (event = job_reader_next(&pass->reader, error)) != JOB_READ_END;) {
        if (event == JOB_READ_FAILED)
            return -1;
        if (event == JOB_READ_JOB)
            check_job(pass, config, &pass->reader.job);
        else if (gaps++ < MOST_GAPS_REPORTED)
            report_gap(pass, gaps == 1);
    }
    if (gaps > MOST_GAPS_REPORTED)
        check_skip(pass->check, "%zu more unreadable parts of job_state",
                   gaps - MOST_GAPS_REPORTED);
    pass->has_gaps = gaps > 0;
    return 0;
}

static void check_jobs(struct check *check, struct state_file *file)
{
    struct error error;
    AUTO(job_pass_free) struct job_pass pass = {.check = check};
    check->release = file->release;
    check->saved = file->saved;
    AUTO(config_pass_free) struct config_pass config = {0};
    config_pass_begin(&config, check);
    if (job_reader_open(&pass.reader, file, &error) < 0 || read_jobs(&pass, &config, &error) < 0) {
        check_report_failure(check, file->name, &error);
        return;
    }
    check->next_job_id = job_reader_next_id(&pass.reader);
    check_job_id_sequence(check);
    job_pass_sort_sluids(&pass);
    check_job_limit(&config, &pass);
    check_job_relations(&pass);
    check_job_triggers(&pass);
    check_job_reservations(&pass);
    if (check->subject->is_snapshot)
        check_skip(check, "jobs' scripts and environments, because this is a snapshot");
    else if (!check->subject->lone_kind)
        check_job_files(&pass);
    if (check->subject->options.recovery == RECOVER_NOTHING && check->job_count)
        check_report(check, FINDING_START_DISCARDS_JOBS, 0, file->name, NO_OFFSET,
                     "slurmctld is set to start with -c, and %zu job%s saved.", check->job_count,
                     check->job_count == 1 ? " is" : "s are");
}

// Checks a job_state that slurmctld would open, or says why it cannot be read.
static void check_opened(struct check *check, struct state_file *file, enum open_result result,
                         const struct error *error)
{
    if (result == OPEN_OK)
        check_jobs(check, file);
    else if (result == OPEN_DAMAGED)
        check_report(check, FINDING_JOB_STATE_FOREIGN, 0, file->name, file->fault.offset, "%s.",
                     error->text);
    else
        check_report_failure(check, file->name, error);
}

static bool has_job_directories(const struct check *check)
{
    AUTO(job_ids_free) job_ids ids = {0};
    job_directories_list(check->subject->directory, &ids, NULL);
    return ids.count > 0;
}

// slurmctld takes an empty file, or a directory, for a missing file.
static void check_without_job_state(struct check *check, const char *name, enum open_result result,
                                    const struct error *absence)
{
    struct error error;
    AUTO(state_file_close) struct state_file old = STATE_FILE_INIT;
    const enum open_result old_result =
        check->subject->lone_kind
            ? OPEN_MISSING
            : state_file_open(&old, check->subject->directory, old_name, &kind_job_state, &error);
    const bool has_old =
        old_result != OPEN_MISSING && old_result != OPEN_EMPTY && old_result != OPEN_NOT_A_FILE;
    if (result == OPEN_MISSING && old_result == OPEN_MISSING && !check->subject->lone_kind &&
        !has_job_directories(check)) {
        check_empty_state(check);
        return;
    }

    AUTO_STRBUF struct strbuf detail = {0};
    describe_other_copies(check, &detail);
    check_report(check, FINDING_JOB_STATE_MISSING, has_old ? WITH_OLD_COPY : 0, name, NO_OFFSET,
                 "%s.%s", absence->text, strbuf_text(&detail));
    if (has_old && check->target.release <= READS_OLD_COPY_THROUGH)
        check_opened(check, &old, old_result, &error);
}

void check_job_state(struct check *check)
{
    struct error error;
    const char *name = subject_file(check->subject, &kind_job_state);
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    const enum open_result result =
        state_file_open(&file, subject_directory(check->subject), name, &kind_job_state, &error);
    if (result == OPEN_NOT_A_FILE && S_ISFIFO(file.status.st_mode))
        check_report(check, FINDING_STATE_FILE_BLOCKS, 0, name, NO_OFFSET, "%s.", error.text);
    else if (result == OPEN_MISSING || result == OPEN_EMPTY || result == OPEN_NOT_A_FILE)
        check_without_job_state(check, name, result, &error);
    else
        check_opened(check, &file, result, &error);
}
