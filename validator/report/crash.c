// SPDX-License-Identifier: GPL-2.0-or-later
#include <inttypes.h>
#include <string.h>

#include "lib/cleanup.h"
#include "lib/term.h"
#include "lib/timestamp.h"
#include "validator/report/report.h"

static void print_core(FILE *out, const struct crash *crash)
{
    AUTO_STRBUF struct strbuf line = {0};
    strbuf_printf(&line, "slurmctld %s%s", crash->version ? crash->version : "",
                  crash->version ? " " : "");
    if (crash->signal)
        strbuf_printf(&line, "got signal %d (%s)", crash->signal, strsignal(crash->signal));
    else
        strbuf_puts(&line, "crashed");
    strbuf_printf(&line, " at %s. The core is from %s.", timestamp_format(crash->time).text,
                  crash->core_path);
    term_paragraph(out, "Crash:   ", line.data);
}

static void print_job(FILE *out, const struct crash *crash)
{
    if (crash->certainty == CRASH_JOB_NONE)
        term_paragraph(out, "Job:     ", "None. The crashing thread had no job at hand.");
    if (crash->certainty == CRASH_JOB_NOT_SAVED)
        term_format(out, "Job:     ",
                    "%" PRIu32 ", which is not in this job_state. It was never saved, or has gone "
                    "since, so a start will not load it. It may be submitted again.",
                    crash->job.job_id);
    if (crash->certainty < CRASH_JOB_LIKELY)
        return;
    report_job_line(out, "Job:     ", &crash->job);
    if (crash->step)
        term_format(out, "Step:    ", "%s.%s", crash->job.display_id, crash->step);
    term_paragraph(out, "         ",
                   crash->certainty == CRASH_JOB_SURE
                       ? "slurmctld was certainly working on this job."
                       : "slurmctld was probably working on this job, but that is not certain.");
}

static void print_log(FILE *out, const struct crash *crash)
{
    if (crash->last_errors.count || crash->fatal)
        term_paragraph(out, "Last errors in ", crash->log_path);
    VECTOR_FOREACH(line, &crash->last_errors)
        term_paragraph(out, "    ", *line);
    if (crash->fatal)
        term_paragraph(out, "    ", crash->fatal);
}

static void print_conclusion(FILE *out, const struct crash *crash)
{
    static const char *const outlooks[] = {
        [OUTLOOK_UNKNOWN] = "No start was rehearsed, so it is not known whether this recurs.",
        [OUTLOOK_PASSES] = "It did not fail in a rehearsal. That has no messages from nodes or "
                           "users, and one of those may bring the failure back.",
        [OUTLOOK_PREDICTED] = "The fault is still in the state, so the failure can recur.",
        [OUTLOOK_FAILS_ALIKE] = "It fails in the same way, as a rehearsal has just shown.",
        [OUTLOOK_FAILS_OTHERWISE] = "It fails, as a rehearsal has just shown. Nothing shows that "
                                    "this is the same failure.",
    };
    if (crash->explanation)
        term_format(out, "Cause:   ", "The finding %s, below, predicts this failure for this %s.",
                    crash->explanation->code,
                    crash->certainty >= CRASH_JOB_LIKELY ? "job" : "file");
    else if (crash_has_evidence(crash))
        term_paragraph(out, "Cause:   ", "No finding of the rules can be tied to this failure.");
    if (crash_has_evidence(crash))
        term_paragraph(out, "Next start: ", outlooks[crash->outlook]);
    if (crash->command) {
        term_format(out, "Do this: ", "%s:", crash->advice);
        term_paragraph(out, "    ", crash->command);
    }
    if (crash->fallback)
        term_paragraph(out, "         ", crash->fallback);
}

void report_crash_text(FILE *out, const struct crash *crash)
{
    if (crash->core != CRASH_CORE_NONE)
        print_core(out, crash);
    else if (crash->fatal)
        term_format(out, "Failure: ", "slurmctld exited with a fatal error, at about %s.",
                    timestamp_format(crash->log_time).text);
    else
        term_paragraph(out, "Failure: ", "No core and no fatal error show how slurmctld ended.");
    print_job(out, crash);
    if (crash->file && crash->line)
        term_format(out, "File:    ", "%s, line %u", crash->file, crash->line);
    else if (crash->file)
        term_paragraph(out, "File:    ", crash->file);
    report_backtrace(out, crash->frames);
    print_log(out, crash);
    VECTOR_FOREACH(note, &crash->notes)
        term_paragraph(out, "Note:    ", *note);
    print_conclusion(out, crash);
    fputc('\n', out);
}

json_object *report_crash_json(const struct check *check)
{
    static const char *const cores[] = {[CRASH_CORE_NONE] = "none",
                                        [CRASH_CORE_READ] = "read",
                                        [CRASH_CORE_CUT] = "cut",
                                        [CRASH_CORE_OTHER_BUILD] = "other-build"};
    static const char *const certainties[] = {[CRASH_JOB_UNKNOWN] = "unknown",
                                              [CRASH_JOB_NONE] = "no-job",
                                              [CRASH_JOB_NOT_SAVED] = "not-saved",
                                              [CRASH_JOB_LIKELY] = "likely",
                                              [CRASH_JOB_SURE] = "sure"};
    static const char *const outlooks[] = {[OUTLOOK_UNKNOWN] = "unknown",
                                           [OUTLOOK_PASSES] = "passes",
                                           [OUTLOOK_PREDICTED] = "fault-remains",
                                           [OUTLOOK_FAILS_ALIKE] = "fails-alike",
                                           [OUTLOOK_FAILS_OTHERWISE] = "fails"};
    const struct crash *crash = check->crash;
    json_object *object = json_new_object();
    json_set(object, "signal", crash->signal ? json_new_int(crash->signal) : NULL);
    json_set(object, "frames", crash->frames ? json_object_get(crash->frames) : json_new_array());
    json_object *ids = json_set(object, "job_ids", json_new_array());
    if (crash->certainty >= CRASH_JOB_LIKELY)
        json_append(ids, json_new_uint(crash->job.job_id));
    json_set(object, "job", report_job_json(&crash->job));
    json_set_text(object, "step", crash->step);
    json_set_text(object, "certainty", certainties[crash->certainty]);
    json_set(object, "unsaved_job_id",
             crash->certainty == CRASH_JOB_NOT_SAVED ? json_new_uint(crash->job.job_id) : NULL);
    json_set_text(object, "core", crash->core_path);
    json_set_text(object, "core_status", cores[crash->core]);
    json_set(object, "time", crash->time ? json_new_int(crash->time) : NULL);
    json_set_text(object, "program", crash->program);
    json_set_text(object, "version", crash->version);
    json_set_text(object, "log", crash->log_path);
    json_object *errors = json_set(object, "last_errors", json_new_array());
    VECTOR_FOREACH(line, &crash->last_errors)
        json_append(errors, json_new_text(*line));
    json_set_text(object, "fatal", crash->fatal);
    json_set_text(object, "file", crash->file);
    json_set(object, "line", crash->line ? json_new_uint(crash->line) : NULL);
    json_object *notes = json_set(object, "notes", json_new_array());
    VECTOR_FOREACH(note, &crash->notes)
        json_append(notes, json_new_text(*note));
    json_set_text(object, "explained_by", crash->explanation ? crash->explanation->code : NULL);
    json_set_text(object, "next_start", outlooks[crash->outlook]);
    json_set_text(object, "next_command", crash->command);
    json_set(object, "rehearsal",
             check->rehearsal ? report_rehearsal_json(check->rehearsal) : NULL);
    return object;
}
