// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/cli/no-record.h"

#include <inttypes.h>
#include <string.h>

#include "lib/child.h"
#include "lib/term.h"
#include "lib/text.h"
#include "spank/cli/commands.h"
#include "spank/cli/output.h"

enum {
    SLURM_TIMEOUT_MS = 5000
};

// Null where Slurm does not say.
struct job_end {
    char *state;
    char *exit_code; // "status:signal"
    char *time;
    char *nodes;
};

static void job_end_free(struct job_end *end)
{
    free(end->state);
    free(end->exit_code);
    free(end->time);
    free(end->nodes);
}

static char *value_after(const char *text, const char *key)
{
    const char *found = strstr(text, key);
    return found ? xstrndup(found + strlen(key), strcspn(found + strlen(key), " \n")) : NULL;
}

static bool ask_controller(const char *job, struct job_end *end)
{
    AUTO_STRBUF struct strbuf out = {0};
    if (child_run_program((const char *[]){"scontrol", "show", "job", job, NULL}, SLURM_TIMEOUT_MS,
                          &out) < 0 ||
        !strstr(strbuf_text(&out), "\n   JobState="))
        return false;
    const char *text = strstr(out.data, "\n   JobState="); // past the job's name
    *end = (struct job_end){value_after(text, " JobState="), value_after(text, " ExitCode="),
                            value_after(text, " EndTime="), value_after(text, " NodeList=")};
    return true;
}

static void ask_database(const char *job, struct job_end *end)
{
    AUTO_STRBUF struct strbuf out = {0};
    const char *argv[] = {"sacct",
                          "--allocations",
                          "--noheader",
                          "--parsable2",
                          "--format=State,ExitCode,End,NodeList",
                          "--jobs",
                          job,
                          NULL};
    if (child_run_program(argv, SLURM_TIMEOUT_MS, &out) < 0 || !out.length)
        return;
    char *rest = out.data;
    end->state = xstrdup(strsep(&rest, "|\n"));
    end->exit_code = xstrdup(strsep(&rest, "|\n"));
    end->time = xstrdup(strsep(&rest, "|\n"));
    end->nodes = xstrdup(strsep(&rest, "|\n"));
}

static char *job_text(const struct job_choice *job)
{
    if (job->first_task >= 0 && job->first_task == job->last_task)
        return xasprintf("%" PRIu32 "_%" PRId64, job->id, job->first_task);
    if (job->het_offset >= 0)
        return xasprintf("%" PRIu32 "+%" PRId64, job->id, job->het_offset);
    return xasprintf("%" PRIu32, job->id);
}

static struct record_strings list_reasons(const char *dir, bool store_exists, bool own_only)
{
    struct record_strings reasons = {0};
    VECTOR_PUSH(&reasons,
                xstrdup("No crash was seen. An ordinary non-zero exit, scancel and a time limit "
                        "are not crashes. Nothing is recorded on a node where the plugin is off."));
    VECTOR_PUSH(
        &reasons,
        xasprintf("The record is in a store on another node. %s %s. Run this command on the "
                  "job's nodes, with srun --nodelist.",
                  dir,
                  store_exists ? "may not be the store that the job's nodes write to"
                               : "does not exist here"));
    VECTOR_PUSH(
        &reasons,
        xstrdup("The record is not delivered yet, because the node could not reach the store. "
                "A later step on that node delivers it, and so does `slurm-crashlog flush`."));
    if (own_only)
        VECTOR_PUSH(
            &reasons,
            xstrdup("The job belongs to another user. You can read only your own records."));
    VECTOR_PUSH(&reasons, xstrdup("The record was pruned, or one of your options leaves it out."));
    return reasons;
}

static const char *state_hint(const char *state)
{
    static const struct {
        const char *state;
        const char *hint;
    } hints[] = {
        {"TIMEOUT", "It reached its time limit."},
        {"CANCELLED", "Someone cancelled it."},
        {"NODE_FAIL", "One of its nodes failed. A failed node makes no record."},
        {"OUT_OF_MEMORY", "It ran out of memory."},
        {"PREEMPTED", "It was preempted."},
        {"PENDING", "It has not started."},
        {"RUNNING", "It has not ended."},
    };
    for (size_t i = 0; i < ARRAY_SIZE(hints); i++)
        if (text_starts_with(state, hints[i].state))
            return hints[i].hint;
    return NULL;
}

static void print_text(const char *job, const struct record_strings *reasons,
                       const struct job_end *end)
{
    printf("No crash is recorded for job %s. These are the possible reasons:\n", job);
    VECTOR_FOREACH(reason, reasons)
        term_paragraph(stdout, "  - ", *reason);
    if (!end->state) {
        puts("Slurm does not know this job, or could not be asked.");
        return;
    }
    AUTO_STRBUF struct strbuf line = {0};
    strbuf_puts(&line, end->state);
    const char *const details[][2] = {
        {", exit code ", end->exit_code}, {", end time ", end->time}, {", on ", end->nodes}};
    for (size_t i = 0; i < ARRAY_SIZE(details); i++)
        if (details[i][1] && *details[i][1])
            strbuf_printf(&line, "%s%s", details[i][0], details[i][1]);
    const char *hint = state_hint(end->state);
    strbuf_printf(&line, ".%s%s", hint ? " " : "", hint ? hint : "");
    term_paragraph(stdout, "Slurm says: ", line.data);
}

static void print_json(const struct record_strings *reasons, const struct job_end *end)
{
    AUTO_JSON json_object *document = json_new_document(OUTPUT_SCHEMA_VERSION);
    json_set(document, "runs", json_new_array());
    json_set(document, "crashes", json_new_array());
    json_object *list = json_set(document, "possible_reasons", json_new_array());
    VECTOR_FOREACH(reason, reasons)
        json_append(list, json_new_text(*reason));
    json_object *slurm = json_set(document, "slurm", end->state ? json_new_object() : NULL);
    if (slurm) {
        json_set_text(slurm, "state", end->state);
        json_set_text(slurm, "exit_code", end->exit_code);
        json_set_text(slurm, "end_time", end->time);
        json_set_text(slurm, "nodes", end->nodes);
    }
    json_print(stdout, document);
}

static void explain(const struct options *options, bool store_exists, bool own_only)
{
    AUTO_FREE char *job = job_text(&options->filter.jobs.items[0]);
    AUTO(record_strings_free)
    struct record_strings reasons = list_reasons(options->settings.dir, store_exists, own_only);
    AUTO(job_end_free) struct job_end end = {0};
    if (!ask_controller(job, &end))
        ask_database(job, &end);
    if (options->json)
        print_json(&reasons, &end);
    else
        print_text(job, &reasons, &end);
}

int no_record_load_runs(struct runs *runs, const struct options *options)
{
    struct error error;
    if (!options->filter.jobs.count) {
        error_set(&error, "name a job; `slurm-crashlog list` shows those that crashed");
        return output_failure(options, &error);
    }
    const bool store_exists = runs_load(runs, options, &error) == 0;
    if (!store_exists && error.errnum != ENOENT)
        return output_failure(options, &error);
    if (runs->list.count)
        return STATUS_OK;
    explain(options, store_exists, runs->own_only);
    return STATUS_NO;
}
