// SPDX-License-Identifier: GPL-2.0-or-later
#include <inttypes.h>
#include <string.h>

#include "lib/term.h"
#include "validator/report/report.h"

enum {
    MOST_FRAMES_SHOWN = 16
};

static const char *const outcome_names[] = {
    [REHEARSAL_NOT_MADE] = NULL,     [REHEARSAL_STARTS] = "starts", [REHEARSAL_REFUSES] = "refuses",
    [REHEARSAL_CRASHES] = "crashes", [REHEARSAL_HANGS] = "hangs",
};

static const char *text_of(json_object *frame, const char *key)
{
    return json_object_get_string(json_object_object_get(frame, key));
}

void report_backtrace(FILE *out, json_object *frames)
{
    if (!frames || !json_object_array_length(frames))
        return;
    fputs("Backtrace:\n", out);
    for (size_t i = 0; i < MIN(json_object_array_length(frames), MOST_FRAMES_SHOWN); i++) {
        json_object *frame = json_object_array_get_idx(frames, i);
        const char *function = text_of(frame, "function");
        const char *module = text_of(frame, "module");
        AUTO_STRBUF struct strbuf line = {0};
        strbuf_printf(&line, "#%-2zu %s", i, function ? function : "?");
        if (text_of(frame, "file") && text_of(frame, "line"))
            strbuf_printf(&line, " at %s:%s", text_of(frame, "file"), text_of(frame, "line"));
        else if (module)
            strbuf_printf(&line, " in %s+0x%" PRIx64, basename(module),
                          (uint64_t)json_object_get_int64(json_object_object_get(frame, "offset")));
        term_paragraph(out, "    ", line.data);
    }
}

static void print_cause(FILE *out, const struct rehearsal *rehearsal)
{
    AUTO_STRBUF struct strbuf culprits = {0};
    VECTOR_FOREACH(id, &rehearsal->culprits)
        strbuf_printf(&culprits, "%sjob %" PRIu32, culprits.length ? ", " : "", *id);
    VECTOR_FOREACH(kind, &rehearsal->culprit_files)
        strbuf_printf(&culprits, "%s%s", culprits.length ? ", " : "", (*kind)->name);
    if (rehearsal->cause == CAUSE_RECORDS)
        term_format(out, "Culprits: ", "%s. A whole rehearsal passed when only this was left out.",
                    strbuf_text(&culprits));
    if (rehearsal->cause == CAUSE_NOT_STATE)
        term_paragraph(out, "Culprits: ",
                       "None. slurmctld fails with no saved state too, so the cause is in the "
                       "configuration or on this host.");
    if (rehearsal->cause == CAUSE_NOT_FOUND)
        term_format(out, "Culprits: ", "They were not found, because %s.",
                    rehearsal->why_not_found);
}

void report_rehearsal_text(FILE *out, const struct rehearsal *rehearsal)
{
    static const char *const verbs[] = {[REHEARSAL_REFUSES] = "gave up",
                                        [REHEARSAL_CRASHES] = "crashed",
                                        [REHEARSAL_HANGS] = "hung"};
    if (rehearsal->outcome == REHEARSAL_NOT_MADE)
        return;
    AUTO_STRBUF struct strbuf line = {0};
    if (rehearsal->outcome == REHEARSAL_STARTS)
        strbuf_printf(&line, "%s started%s, saved, and started again", rehearsal->program,
                      rehearsal->was_exercised ? ", listed and ended jobs, lost its nodes" : "");
    else
        strbuf_printf(&line, "%s %s %s%s", rehearsal->program, verbs[rehearsal->outcome],
                      rehearsal->when, *rehearsal->message ? ". Its last words:" : "");
    term_paragraph(out, "Rehearsal: ", line.data);
    AUTO_FREE char *words = xstrdup(rehearsal->message);
    for (char *rest = words, *said; (said = strsep(&rest, "\n"));)
        if (*said)
            term_paragraph(out, "    ", said);
    report_backtrace(out, rehearsal->frames);
    print_cause(out, rehearsal);
}

static void add_cause(json_object *object, const struct rehearsal *rehearsal)
{
    static const char *const causes[] = {[CAUSE_NOT_SOUGHT] = NULL,
                                         [CAUSE_RECORDS] = "records",
                                         [CAUSE_NOT_STATE] = "not-state",
                                         [CAUSE_NOT_FOUND] = "not-found"};
    json_set_uint(object, "starts", rehearsal->starts);
    json_set_text(object, "cause", causes[rehearsal->cause]);
    json_set_text(object, "why_not_found", rehearsal->why_not_found);
    json_object *jobs = json_set(object, "culprits", json_new_array());
    VECTOR_FOREACH(id, &rehearsal->culprits)
        json_append(jobs, json_new_uint(*id));
    json_object *files = json_set(object, "culprit_files", json_new_array());
    VECTOR_FOREACH(kind, &rehearsal->culprit_files)
        json_append(files, json_new_text((*kind)->name));
}

json_object *report_rehearsal_json(const struct rehearsal *rehearsal)
{
    static const char *const lists[REHEARSAL_ITEM_COUNT] = {"jobs_changed", "reservations_changed",
                                                            "partitions_changed", "nodes_changed"};
    json_object *object = json_new_object();
    json_set_text(object, "outcome", outcome_names[rehearsal->outcome]);
    json_set_text(object, "when", rehearsal->when);
    json_set_text(object, "program", rehearsal->program);
    json_set_text(object, "version", rehearsal->version);
    json_set_text(object, "message", rehearsal->message);
    json_set_text(object, "file", rehearsal->file);
    json_set(object, "line", rehearsal->file ? json_new_uint(rehearsal->line) : NULL);
    json_set(object, "signal", rehearsal->signal ? json_new_int(rehearsal->signal) : NULL);
    json_set(object, "frames",
             rehearsal->frames ? json_object_get(rehearsal->frames) : json_new_array());
    json_set_bool(object, "exercised", rehearsal->was_exercised);
    json_set_uint(object, "peak_memory", rehearsal->peak_memory);
    add_cause(object, rehearsal);
    for (size_t item = 0; item < REHEARSAL_ITEM_COUNT; item++) {
        json_object *list = json_set(object, lists[item], json_new_array());
        VECTOR_FOREACH(change, &rehearsal->changes[item]) {
            json_object *entry = json_append(list, json_new_object());
            if (item == REHEARSAL_JOB)
                json_set_uint(entry, "job_id", change->job_id);
            else
                json_set_text(entry, "name", change->name);
            json_set_text(entry, "from", change->from);
            json_set_text(entry, "to", change->to);
        }
    }
    return object;
}
