// SPDX-License-Identifier: GPL-2.0-or-later
#include <inttypes.h>

#include "lib/term.h"
#include "lib/text.h"
#include "validator/repair/commit/lost_found.h"
#include "validator/repair/summary.h"
#include "validator/report/report.h"

enum {
    IDS_IN_A_COMMAND = 1000,
};

static void print_gaps(FILE *out, const struct plan *plan, size_t most)
{
    for (size_t i = 0; i < MIN(plan->gaps.count, most); i++) {
        const struct lost_bytes *gap = &plan->gaps.items[i];
        term_format(out, "job_state: ",
                    "The %" PRIu64 " bytes from offset %" PRIu64
                    " hold no whole record, so they are left out.",
                    gap->end - gap->start, gap->start);
    }
    if (plan->gaps.count > most)
        term_format(out, "job_state: ", "%zu more parts are left out. --verbose shows them all.",
                    plan->gaps.count - most);
}

static void print_files(FILE *out, const struct plan *plan)
{
    if (plan->sequence)
        term_format(out, "job_state: ",
                    "The job id sequence is raised from %" PRIu32 " to %" PRIu32
                    ", so that no job id is used twice.",
                    plan->earlier_sequence, plan->sequence);
    VECTOR_FOREACH(change, &plan->files) {
        AUTO_FREE char *label = xasprintf("%s: ", change->kind->name);
        if (change->description)
            term_paragraph(out, label, change->description);
    }
}

static void print_conversion(FILE *out, const struct repair *repair)
{
    if (repair->plan.converts_from)
        term_format(out, "", "%zu job%s and %zu file%s go from Slurm %s to Slurm %s.",
                    repair->check.job_count, text_plural(repair->check.job_count),
                    repair->plan.files.count, text_plural(repair->plan.files.count),
                    release_name(repair->plan.converts_from),
                    release_name(repair->check.target.release));
}

static void print_notes(FILE *out, const struct plan *plan, size_t most)
{
    VECTOR_FOREACH(note, &plan->notes) {
        fputc('\n', out);
        term_paragraph(out, "Note: ", note->message);
        AUTO_STRBUF struct strbuf ids = {0};
        for (size_t i = 0; i < MIN(note->jobs.count, most); i++)
            strbuf_printf(&ids, "%s%" PRIu32, i ? ", " : "", note->jobs.items[i]);
        if (note->jobs.count > most)
            strbuf_printf(&ids, ". --verbose shows the other %zu.", note->jobs.count - most);
        if (ids.length)
            term_paragraph(out, "Jobs: ", ids.data);
    }
}

static void print_lost_jobs(FILE *out, const struct repair_session *session, size_t most)
{
    const struct plan *plan = &session->repair.plan;
    const int scripts = session->backup ? session->place.backup.before : session->subject.directory;
    AUTO(job_ids_free) job_ids ids = {0};
    summary_lost_jobs(plan, &ids);
    if (!ids.count)
        return;
    fprintf(out, "\n%zu %s lost, because no copy of %s was found:\n", ids.count,
            ids.count == 1 ? "job is" : "jobs are",
            ids.count == 1 ? "its record" : "their records");
    for (size_t i = 0; i < MIN(ids.count, most); i++) {
        const bool has_script = plan_sets_aside(plan, ids.items[i]);
        AUTO_FREE char *user = has_script ? lost_found_guess_user(scripts, ids.items[i]) : NULL;
        term_format(out, "  Job:     ", "%" PRIu32 "%s%s. %s", ids.items[i],
                    user ? ", whose environment has USER=" : "", user ? user : "",
                    has_script ? "Its script and environment go to lost+found."
                               : "No script of it was found.");
    }
    if (ids.count > most)
        fprintf(out, "           --verbose shows the other %zu.\n", ids.count - most);
    term_paragraph(
        out, "  Killed:  ",
        "If a lost job is running, slurmctld kills its processes when the nodes register.");
}

static void print_purged_jobs(FILE *out, const struct plan *plan)
{
    size_t count = 0;
    VECTOR_FOREACH(id, &plan->set_aside)
        count += purged_jobs_has(&plan->purged, *id);
    if (!count)
        return;
    fputc('\n', out);
    term_format(out, "",
                "%zu job%s %s before the save, and left a directory behind. Each such directory "
                "goes to lost+found.",
                count, text_plural(count), plan->purged.likely.count ? "probably ended" : "ended");
}

static void print_release_commands(FILE *out, const struct plan *plan, const char *advice)
{
    size_t count = 0;
    VECTOR_FOREACH(change, &plan->jobs) {
        if (!summary_holds(change))
            continue;
        if (!count)
            fprintf(out, "\n%s%sTo release the held jobs once slurmctld is up, run:",
                    advice ? advice : "", advice ? "\n" : "");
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
        fputs("Nothing was changed. To carry out this plan, add --in-place or --output DIR.\n",
              out);
}

static void print_what_is_left(FILE *out, const struct check *result)
{
    VECTOR_FOREACH(finding, &result->findings) {
        if (repair_treats(finding) && finding->job.job_id) {
            fputc('\n', out);
            term_paragraph(out, "",
                           "Repair keeps the jobs that these findings name. slurmctld accepts "
                           "them, and their faults "
                           "can be removed only with the job. To remove a job, add --drop-job.");
            return;
        }
    }
}

int summary_print_text(FILE *out, struct repair_session *session, bool in_full, struct error *error)
{
    struct repair *repair = &session->repair;
    const struct plan *plan = &repair->plan;
    const struct operation *operation = session->operation;
    const size_t most = in_full ? SIZE_MAX : SUMMARY_MOST_SHOWN;
    if (plan_is_empty(plan)) {
        if (operation == &operation_repair && check_verdict(&repair->check) == VERDICT_CRITICAL)
            fputs(
                "Repair cannot fix these faults, and changes nothing. Follow the remedies below.\n",
                out);
        else
            fprintf(out, "There is nothing to %s.\n", operation->verb);
        if (session->request.output)
            term_paragraph(out, "An unchanged copy is in ", session->request.output);
        fputc('\n', out);
    } else {
        term_paragraph(out, summary_is_done(session) ? operation->done : "Plan for ",
                       repair->subject->path);
        print_conversion(out, repair);
        print_gaps(out, plan, most);
        print_files(out, plan);
        if (summary_print_jobs(out, repair, in_full, error) < 0)
            return -1;
        print_lost_jobs(out, session, most);
        print_purged_jobs(out, plan);
        print_notes(out, plan, most);
        print_release_commands(out, plan, operation->before_release);
        print_places(out, session);
        fprintf(out, "\nAfter the %s:\n", operation->noun);
    }
    report_text(out, &session->repair.check, in_full);
    if (operation == &operation_repair)
        print_what_is_left(out, &session->repair.check);
    return 0;
}
