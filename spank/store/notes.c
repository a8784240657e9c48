// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/store/notes.h"

#include <inttypes.h>
#include <string.h>

#include "lib/child.h"
#include "spank/record/describe.h"
#include "spank/record/notice.h"
#include "spank/store/job-status.h"
#include "spank/store/recent.h"

enum {
    PIECE_BYTES = 800, // srun may put another node's line into a line of more than 1 KiB
    GATHER_MS = 2500,  // these two are within the usual wait= of 5 s
    READ_MS = 1200,
};

void notes_print_occasion(const struct record *step)
{
    AUTO_STRBUF struct strbuf job = {0};
    describe_job(&job, step);
    AUTO(job_status_free) struct job_status status = {0};
    // At a time limit all of the job's nodes ask at once, so the answer may be slow.
    if (!job_status_ask_controller(&status, job.data, true))
        return;
    enum event_occasion occasion = EVENT_AT_CANCEL;
    AUTO_FREE char *name = xasprintf("%" PRId64 ".%s", step->job_id, step->step_id);
    // While its nodes clean up, the state is COMPLETING whatever ended the job.
    if (job_status_is(&status, "TIMEOUT") || (status.reason && !strcmp(status.reason, "TimeLimit")))
        occasion = EVENT_AT_TIME_LIMIT;
    else if (job_status_is(&status, "RUNNING"))
        occasion = job_status_step_timed_out(name) ? EVENT_AT_STEP_TIME_LIMIT : EVENT_AT_KILL;
    printf("%d %s\n", occasion, status.has_script ? "batch" : "");
}

void notes_print_answer(const struct event_step *step, const struct assembly *assembly)
{
    VECTOR_FOREACH(record, &assembly->records) {
        AUTO_JSON json_object *document = record_to_json(record);
        const char *text = json_text(document);
        for (size_t at = 0, length = strlen(text); at < length; at += PIECE_BYTES)
            printf(EVENT_ANSWER_PREFIX "%s %c%.*s\n", step->node, at ? '+' : '=', PIECE_BYTES,
                   text + at);
    }
    printf(EVENT_ANSWER_PREFIX "%s .\n", step->node);
}

struct question {
    const struct store_settings *settings;
    const struct record *own;
    bool in_any_step;
    int64_t wait_ms;
    const struct event_step *step; // these two for a notice
    const char *store;
};

static int await_failure(void *context, struct error *error)
{
    (void)error;
    const struct question *question = context;
    return recent_await_failure(question->settings, question->own, question->in_any_step,
                                question->wait_ms);
}

bool notes_are_wanted(const struct store_settings *settings, const struct batch *batch,
                      const struct assembly *assembly, int64_t wait_ms)
{
    if (batch->step.occasion != EVENT_AT_KILL || batch->step.report == EVENT_REPORT_FULL)
        return true;
    VECTOR_FOREACH(record, &assembly->records)
        if (record->kind == KIND_FAILURE)
            return true;
    // mpirun's ranks on its own node are in one step, and the rest in another.
    struct question question = {settings, assembly->records.items, .wait_ms = wait_ms};
    for (size_t i = 0; i < batch->step.count; i++)
        question.in_any_step |= batch->crashes[i].event.flags & EVENT_HAS_LAUNCHER;
    AUTO_CHILD struct child child = CHILD_INIT;
    return child_run(&child,
                     &(struct child_plan){.name = "the search for a failure",
                                          .function = await_failure,
                                          .context = &question,
                                          .timeout_ms = wait_ms + READ_MS},
                     NULL) > 0;
}

static void print_notice(const struct question *question, const struct assembly *assembly)
{
    AUTO_STRBUF struct strbuf text = {0};
    notice_write(&text, question->step, assembly->records.items, assembly->records.count,
                 question->store);
    fputs(strbuf_text(&text), stdout);
}

static int print_merged_notice(void *context, struct error *error)
{
    (void)error;
    const struct question *question = context;
    AUTO(assembly_free) struct assembly all = {0};
    recent_gather_stacks(&all, question->settings, question->own, question->in_any_step,
                         question->wait_ms);
    print_notice(question, &all);
    return 0;
}

void notes_print_notice(const struct store_settings *settings, const struct event_step *step,
                        const struct assembly *assembly, bool names_store)
{
    struct question question = {
        settings, assembly->records.items,           step->step_id == EVENT_STEP_BATCH, GATHER_MS,
        step,     names_store ? settings->dir : NULL};
    if (step->report == EVENT_REPORT_OFF)
        return;
    AUTO_CHILD struct child child = CHILD_INIT;
    if (question.own->cause == CAUSE_TIME_LIMIT && (question.in_any_step || step->node_count > 1) &&
        child_run(&child,
                  &(struct child_plan){.name = "the search for other nodes' stacks",
                                       .function = print_merged_notice,
                                       .context = &question,
                                       .out = CHILD_CAPTURE,
                                       .timeout_ms = GATHER_MS + READ_MS},
                  NULL) == 0 &&
        child.out.text.length)
        fputs(child.out.text.data, stdout);
    else
        print_notice(&question, assembly);
}
