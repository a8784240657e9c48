// SPDX-License-Identifier: GPL-2.0-or-later
#include <ctype.h>
#include <inttypes.h>

#include "lib/term.h"
#include "lib/text.h"
#include "lib/timestamp.h"
#include "validator/report/report.h"
#include "validator/report/tally.h"
#include "validator/state/job_directories.h"

enum {
    MOST_SHOWN_IN_A_GROUP = 10,
    LONGEST_ID_LIST = 400
};

static enum term_style style_of(enum verdict verdict)
{
    return verdict == VERDICT_OK         ? TERM_GREEN
           : verdict == VERDICT_CRITICAL ? TERM_RED
                                         : TERM_YELLOW;
}

static bool was_started(const struct check *check)
{
    return check->rehearsal && check->rehearsal->outcome == REHEARSAL_STARTS;
}

// Only a rehearsal can say that slurmctld starts. The rules can say that the state loads.
static void append_good_news(struct strbuf *out, const struct check *check, enum effect worst)
{
    const struct state_kind *lone_kind = check->subject->lone_kind;
    if (check->has_no_state)
        strbuf_printf(out, "would %s no jobs, because none is saved",
                      was_started(check) ? "start with" : "find");
    else if (lone_kind)
        strbuf_printf(out, "would load this %s", lone_kind->name);
    else
        strbuf_printf(out, "would %s and keep every job",
                      was_started(check) ? "start" : "load this state");
    if (worst != EFFECT_NONE)
        strbuf_puts(out, ", but something is wrong");
}

void report_prediction(struct strbuf *out, const struct check *check)
{
    static const char *const predictions[] = {
        [EFFECT_REQUEUES] = "would kill and requeue jobs",
        [EFFECT_KILLS] = "would kill jobs",
        [EFFECT_LOSES] = "would lose jobs",
        [EFFECT_REFUSES] = "would refuse to start, or exit",
        [EFFECT_CRASHES] = "would crash",
    };
    const enum effect worst = check_worst_effect(check);
    const struct rehearsal *rehearsal = check->rehearsal;
    if (worst == EFFECT_UNKNOWN) {
        strbuf_printf(out, "the %s could not be made",
                      rehearsal && rehearsal->outcome == REHEARSAL_NOT_MADE ? "rehearsal"
                                                                            : "check");
        return;
    }
    strbuf_puts(out, "slurmctld ");
    if (check->findings.count && check->findings.items->hop &&
        check->findings.items->rule->effect == worst)
        strbuf_printf(out, "%s, on the way to %s, ", release_name(check->findings.items->hop),
                      target_name(&check->target).text);
    else if (check_knows_target(check))
        strbuf_printf(out, "%s ", target_name(&check->target).text);
    if (worst <= EFFECT_DEGRADED)
        append_good_news(out, check, worst);
    else if (worst == EFFECT_REFUSES && rehearsal && rehearsal->outcome == REHEARSAL_HANGS)
        strbuf_puts(out, "would hang");
    else
        strbuf_puts(out, predictions[worst]);
}

void report_next_step(struct strbuf *out, const struct check *check)
{
    if (check->rehearsal || check->subject->lone_kind || check->subject->is_planned ||
        check_verdict(check) > VERDICT_WARNING)
        return;
    AUTO_FREE char *arguments = subject_arguments(check->subject);
    strbuf_printf(out, ". To prove that it starts: slurm-statecheck rehearse%s", arguments);
}

static void print_verdict(FILE *out, const struct check *check)
{
    const enum verdict verdict = check_verdict(check);
    AUTO_STRBUF struct strbuf line = {0};
    report_prediction(&line, check);
    if (check->findings.count)
        strbuf_printf(&line, " (%zu finding%s)", check->findings.count,
                      text_plural(check->findings.count));
    report_next_step(&line, check);
    fputs(term_style(out, style_of(verdict)), out);
    for (const char *c = verdict_name(verdict); *c; c++)
        fputc(toupper((unsigned char)*c), out);
    AUTO_FREE char *escaped = text_escaped(line.data);
    fprintf(out, "%s: %s\n", term_style(out, TERM_RESET), escaped);
}

static void print_subject(FILE *out, const struct check *check)
{
    const struct subject *subject = check->subject;
    if (!check->release)
        return;
    AUTO_STRBUF struct strbuf line = {0};
    strbuf_printf(&line, "%s%s, saved by Slurm %s", subject->path,
                  subject->is_live ? "" : " (a copy)", release_name(check->release));
    if (check->saved)
        strbuf_printf(&line, " at %s: %zu job%s, %zu step%s", timestamp_format(check->saved).text,
                      check->job_count, text_plural(check->job_count), check->step_count,
                      text_plural(check->step_count));
    term_paragraph(out, "State: ", strbuf_text(&line));
    if (check_knows_target(check) && check->target.first != check->target.last &&
        check_verdict(check) == VERDICT_CRITICAL)
        fprintf(out,
                "This assumes the worst patch level of %s. Name the real version with --target.\n",
                release_name(check->target.release));
}

void report_job_line(FILE *out, const char *label, const struct job_summary *job)
{
    AUTO_STRBUF struct strbuf line = {0};
    AUTO_FREE char *id = xasprintf("%" PRIu32, job->job_id);
    strbuf_puts(&line, job->display_id ? job->display_id : id);
    if (job->display_id) {
        if (strcmp(job->display_id, id) != 0)
            strbuf_printf(&line, " (JobId=%s)", id);
        strbuf_printf(&line, " \"%s\", user %s, %s, %s%s", job->name ? job->name : "",
                      job_summary_user(job), job->state, *job->steps ? "steps " : "no steps",
                      job->steps);
    }
    term_paragraph(out, label, strbuf_text(&line));
}

static void print_instance(FILE *out, const struct finding *finding)
{
    if (finding->job.job_id)
        report_job_line(out, "  Job:     ", &finding->job);
    if (finding->file && finding->offset != NO_OFFSET) {
        AUTO_FREE char *place = xasprintf("%s, offset %" PRIu64, finding->file, finding->offset);
        term_paragraph(out, "  Place:   ", place);
    }
    term_paragraph(out, "  Fault:   ", finding->message);
}

// Appends "1-5,7", and "..." in place of what would make a long list.
static void append_job_ids(struct strbuf *out, job_ids *ids)
{
    job_ids_sort(ids);
    const size_t start = out->length;
    for (size_t first = 0, last; first < ids->count; first = last + 1) {
        strbuf_puts(out, first ? "," : "");
        if (out->length - start > LONGEST_ID_LIST) {
            strbuf_puts(out, "...");
            return;
        }
        last = first;
        while (last + 1 < ids->count && ids->items[last + 1] - ids->items[last] <= 1)
            last++;
        strbuf_printf(out, "%" PRIu32, ids->items[first]);
        if (ids->items[last] > ids->items[first])
            strbuf_printf(out, "-%" PRIu32, ids->items[last]);
    }
}

// Prints group[first] together with every later job that has the same fault, and marks them.
static void print_shared_fault(FILE *out, const struct finding *group, size_t count, size_t first,
                               bool *is_shown)
{
    AUTO(job_ids_free) job_ids ids = {0};
    is_shown[first] = true;
    for (size_t i = first; group[first].job.job_id && i < count; i++) {
        if (group[i].job.job_id && strcmp(group[i].message, group[first].message) == 0) {
            VECTOR_PUSH(&ids, group[i].job.job_id);
            is_shown[i] = true;
        }
    }
    if (ids.count <= 1) {
        print_instance(out, &group[first]);
        return;
    }
    AUTO_STRBUF struct strbuf line = {0};
    append_job_ids(&line, &ids);
    term_paragraph(out, "  Jobs:    ", strbuf_text(&line));
    term_paragraph(out, "  Fault:   ", group[first].message);
}

static void print_remainder(FILE *out, const struct finding *group, size_t count,
                            const bool *is_shown)
{
    AUTO(job_ids_free) job_ids ids = {0};
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        left += !is_shown[i];
        if (!is_shown[i] && group[i].job.job_id)
            VECTOR_PUSH(&ids, group[i].job.job_id);
    }
    if (!left)
        return;
    AUTO_STRBUF struct strbuf line = {0};
    strbuf_printf(&line, "%zu more%s", left, ids.count ? ", in jobs " : "");
    append_job_ids(&line, &ids);
    strbuf_puts(&line, ". Use --verbose or --json to see each one.");
    term_paragraph(out, "  And:     ", strbuf_text(&line));
}

static void print_briefly(FILE *out, const struct finding *group, size_t count)
{
    AUTO_FREE bool *is_shown = xcalloc(count, sizeof *is_shown);
    for (size_t i = 0, faults = 0; i < count && faults < MOST_SHOWN_IN_A_GROUP; i++) {
        if (!is_shown[i]) {
            print_shared_fault(out, group, count, i, is_shown);
            faults++;
        }
    }
    print_remainder(out, group, count, is_shown);
}

// Findings with one code and one outcome share an entry.
static void print_group(FILE *out, const struct check *check, const struct finding *group,
                        size_t count, bool in_full)
{
    const enum effect effect = group->rule->effect;
    fprintf(out, "\n%s%s%s %s%s%s", term_style(out, style_of(effect_verdict(effect))),
            severity_name(effect), term_style(out, TERM_RESET), term_style(out, TERM_BOLD),
            group->kind->code, term_style(out, TERM_RESET));
    if (count > 1)
        fprintf(out, ", %zu times", count);
    fputs(group->is_ignored ? " (ignored)\n" : "\n", out);
    if (group->is_ignored && !in_full)
        return;

    for (size_t i = 0; in_full && i < count; i++)
        print_instance(out, &group[i]);
    if (!in_full)
        print_briefly(out, group, count);
    if (!check->target.release)
        return; // nothing could be opened, and the message says why

    const uint32_t job_id = count == 1 ? group->job.job_id : 0;
    AUTO_FREE char *remedy = finding_remedy(group->kind->remedy, job_id, check->subject);
    AUTO_FREE char *live_remedy = finding_remedy(group->kind->live_remedy, job_id, check->subject);
    term_paragraph(out, "  Effect:  ", group->rule->outcome);
    term_paragraph(out, "  Remedy:  ", remedy);
    if (effect != EFFECT_NONE && effect != EFFECT_UNKNOWN)
        term_paragraph(out, "  If slurmctld is running: ", live_remedy);
}

void report_text(FILE *out, const struct check *check, bool in_full)
{
    print_verdict(out, check);
    print_subject(out, check);
    if (check->rehearsal && !(check->crash && check->crash->outlook == OUTLOOK_FAILS_ALIKE))
        report_rehearsal_text(out, check->rehearsal);
    const struct finding *findings = check->findings.items;
    for (size_t first = 0, end = 0; first < check->findings.count; first = end) {
        end = tally_group_end(check, first);
        print_group(out, check, findings + first, end - first, in_full);
    }
    if (check->findings.count && check->not_checked.count)
        fputc('\n', out);
    VECTOR_FOREACH(phrase, &check->not_checked)
        term_paragraph(out, "Not checked: ", *phrase);
}
