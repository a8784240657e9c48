// SPDX-License-Identifier: GPL-2.0-or-later
#include <inttypes.h>
#include <time.h>

#include "lib/term.h"
#include "lib/text.h"
#include "lib/timestamp.h"
#include "validator/repair/commit/lost_found.h"
#include "validator/repair/summary.h"
#include "validator/report/report.h"

enum {
    MOST_SHOWN = 50,
    IDS_IN_A_COMMAND = 1000,
};

PRINTF_LIKE(3) static void say(FILE *out, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = xvasprintf(format, arguments);
    va_end(arguments);
    term_paragraph(out, label, text);
}

static void say_if_more(FILE *out, size_t count, size_t shown, const char *what)
{
    if (count > shown)
        fprintf(out, "\nAnd %zu more %s; --verbose and --json show each.\n", count - shown, what);
}

static void print_gaps(FILE *out, const struct plan *plan, size_t most)
{
    for (size_t i = 0; i < MIN(plan->gaps.count, most); i++) {
        const struct lost_bytes *gap = &plan->gaps.items[i];
        say(out, "job_state: ",
            "The %" PRIu64 " bytes from offset %" PRIu64 " hold no whole record, and are left out.",
            gap->end - gap->start, gap->start);
    }
    say_if_more(out, plan->gaps.count, most, "such stretches");
}

static void print_files(FILE *out, const struct plan *plan)
{
    if (plan->sequence)
        say(out,
            "job_state: ", "The job id sequence is raised to %" PRIu32 ", past every id in use.",
            plan->sequence);
    VECTOR_FOREACH(change, &plan->files) {
        AUTO_FREE char *label = xasprintf("%s: ", change->kind->name);
        if (change->description)
            term_paragraph(out, label, change->description);
    }
}

static void print_actions(FILE *out, const struct job *job, const struct planned_job *change)
{
    AUTO_STRBUF struct strbuf text = {0};
    for (const struct action_words *words = summary_actions; words->action; words++) {
        if (change->actions & words->action) {
            strbuf_separate(&text, "; ");
            strbuf_puts(&text, words->phrase);
        }
    }
    if (change->actions == ACTION_CLEARED && !job_is_finished(job))
        strbuf_puts(&text, ", and stays queued");
    say(out, "  Repair:  ", "%s (%s).", strbuf_text(&text),
        change->cause ? change->cause->code : "--drop-job");
}

static int print_job(FILE *out, struct repair *repair, const struct planned_job *change,
                     struct error *error)
{
    const struct job *job = plan_read_job(&repair->plan, change, error);
    if (!job)
        return -1;
    AUTO(job_summary_free) struct job_summary summary = job_summary_of(job);
    fputc('\n', out);
    report_job_line(out, "Job ", &summary);
    print_actions(out, job, change);
    const struct source *source = summary_source(repair, change);
    if (source)
        say(out, "  From:    ", "%s, saved at %s, %s ago.", source->path,
            timestamp_format(source->file.saved).text,
            timestamp_duration(MAX(time(NULL) - source->file.saved, 0)).text);
    if (summary_kills_work(job, change))
        say(out, "  Killed:  ", "its processes on %s, when the nodes register.",
            job->nodes ? job->nodes : "its nodes");
    return 0;
}

// What costs somebody a job comes first, so that it is shown however long the list is.
static int print_jobs(FILE *out, struct repair *repair, size_t most, struct error *error)
{
    size_t shown = 0;
    for (int is_mild = 0; is_mild <= 1; is_mild++) {
        VECTOR_FOREACH(change, &repair->plan.jobs) {
            const bool is_grave = planned_job_is_loss(change) || change->actions & ACTION_REQUEUED;
            if (is_grave != is_mild && shown++ < most && print_job(out, repair, change, error) < 0)
                return -1;
        }
    }
    say_if_more(out, shown, most, "jobs");
    return 0;
}

static void print_lost_jobs(FILE *out, const struct repair_session *session, size_t most)
{
    const struct repair *repair = &session->repair;
    AUTO(job_ids_free) job_ids ids = {0};
    const int scripts = session->backup ? session->place.backup.before : session->subject.directory;
    summary_lost_jobs(&repair->plan, &ids);
    for (size_t i = 0; i < MIN(ids.count, most); i++) {
        const bool has_script = plan_sets_aside(&repair->plan, ids.items[i]);
        AUTO_FREE char *user = has_script ? lost_found_guess_user(scripts, ids.items[i]) : NULL;
        fputc('\n', out);
        say(out, "Job ", "%" PRIu32 "%s%s", ids.items[i],
            user ? ", whose environment has USER=" : "", user ? user : "");
        say(out, "  Lost:    ", "no copy of its record was found.%s",
            has_script ? " Its script and environment go to lost+found." : "");
        say(out, "  Killed:  ", "its processes, if it has any, when their nodes register.");
    }
    say_if_more(out, ids.count, most, "lost jobs");
}

static void print_purged_jobs(FILE *out, const struct plan *plan)
{
    size_t count = 0;
    VECTOR_FOREACH(id, &plan->set_aside)
        count += purged_jobs_has(&plan->purged, *id);
    if (!count)
        return;
    fputc('\n', out);
    say(out, "", "%zu job%s %s and left a directory behind. The scripts go to lost+found.", count,
        text_plural(count), plan->purged.likely.count ? "probably ended" : "ended");
}

static void print_release_commands(FILE *out, const struct plan *plan)
{
    size_t count = 0;
    VECTOR_FOREACH(change, &plan->jobs) {
        if (!summary_holds(change))
            continue;
        if (!count)
            fputs("\nThe held jobs may have run already; sacct will tell. Once slurmctld is up:",
                  out);
        fprintf(out, "%s%" PRIu32, count++ % IDS_IN_A_COMMAND ? "," : "\n  scontrol release ",
                change->job_id);
    }
    if (count)
        fputc('\n', out);
}

static char *undo_command(const struct repair_session *session)
{
    const struct conf *conf = session->subject.conf;
    const char *const words[][2] = {{"--conf ", conf ? conf->path : NULL},
                                    {"--backup-dir ", session->request.backup_dir},
                                    {"", session->request.subject.path}};
    struct strbuf command = {0};
    strbuf_puts(&command, "slurm-statecheck undo");
    for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
        if (words[i][1]) {
            strbuf_printf(&command, " %s", words[i][0]);
            text_shell_quote(&command, words[i][1]);
        }
    }
    return strbuf_take(&command);
}

static void print_places(FILE *out, const struct repair_session *session)
{
    fputc('\n', out);
    if (session->lost_found)
        term_paragraph(out, "Lost jobs: ", session->lost_found);
    if (session->backup) {
        term_paragraph(out, "Backup:    ", session->backup);
        AUTO_FREE char *command = undo_command(session);
        term_paragraph(out, "To undo:   ", command);
    }
    if (session->request.output)
        term_paragraph(out, "Output:    ", session->request.output);
    if (!summary_is_done(session))
        fputs("Nothing was changed. To carry this out, add --in-place or --output DIR.\n", out);
}

static void print_what_is_left(FILE *out, const struct check *result)
{
    VECTOR_FOREACH(finding, &result->findings) {
        if (repair_treats(finding) && finding->job.job_id) {
            fputc('\n', out);
            term_paragraph(out, "",
                           "Repair spares a job that slurmctld accepts and that only its "
                           "loss would cure. To drop one all the same, add --drop-job.");
            return;
        }
    }
}

int summary_print_text(FILE *out, struct repair_session *session, bool in_full, struct error *error)
{
    struct repair *repair = &session->repair;
    const struct plan *plan = &repair->plan;
    const size_t most = in_full ? SIZE_MAX : MOST_SHOWN;
    if (plan_is_empty(plan)) {
        fputs(check_verdict(&session->repair.check) == VERDICT_CRITICAL
                  ? "Repair changes nothing: what is wrong needs the remedies below.\n"
                  : "There is nothing to repair.\n",
              out);
        if (session->request.output)
            term_paragraph(out, "An unchanged copy is in ", session->request.output);
        fputc('\n', out);
    } else {
        term_paragraph(out, summary_is_done(session) ? "Repaired " : "Plan for ",
                       repair->subject->path);
        print_gaps(out, plan, most);
        print_files(out, plan);
        if (print_jobs(out, repair, most, error) < 0)
            return -1;
        print_lost_jobs(out, session, most);
        print_purged_jobs(out, plan);
        print_release_commands(out, plan);
        print_places(out, session);
        fputs("\nAfter the repair:\n", out);
    }
    report_text(out, &session->repair.check, in_full);
    print_what_is_left(out, &session->repair.check);
    return 0;
}
