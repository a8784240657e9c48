// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/cli/no-record.h"

#include <inttypes.h>
#include <string.h>

#include "lib/term.h"
#include "lib/text.h"
#include "spank/cli/commands.h"
#include "spank/cli/output.h"
#include "spank/cli/site/job-end.h"

char *no_record_job_name(const struct job_choice *job)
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
    VECTOR_PUSH(
        &reasons,
        xstrdup("Nothing went wrong that the plugin could see. Nothing is recorded on a node "
                "where the plugin is off, and a site can turn off failures and stacks."));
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

static void print_slurm(const struct job_status *end, const char *explanation)
{
    AUTO_STRBUF struct strbuf line = {0};
    strbuf_puts(&line, end->state);
    const char *const details[][2] = {
        {", exit code ", end->exit_code}, {", end time ", end->time}, {", on ", end->nodes}};
    for (size_t i = 0; i < ARRAY_SIZE(details); i++)
        if (details[i][1] && *details[i][1])
            strbuf_printf(&line, "%s%s", details[i][0], details[i][1]);
    strbuf_printf(&line, ".%s%s", explanation ? " " : "", explanation ? explanation : "");
    term_paragraph(stdout, "Slurm says: ", line.data);
}

// Where Slurm's word explains the end, guesses about the record would only distract.
static void print_text(const char *job, const struct record_strings *reasons,
                       const struct job_status *end, bool verbose)
{
    AUTO_FREE char *explanation = job_end_explain(end);
    if (end->state)
        print_slurm(end, explanation);
    if (explanation && !verbose && !job_end_suggests_crash(end)) {
        printf("No crash is recorded for job %s. Give --verbose to see the possible reasons.\n",
               job);
        return;
    }
    printf("No crash is recorded for job %s. These are the possible reasons:\n", job);
    VECTOR_FOREACH(reason, reasons)
        term_paragraph(stdout, "  - ", *reason);
    if (!end->state)
        puts("Slurm does not know this job, or could not be asked.");
}

static void print_json(const struct record_strings *reasons, const struct job_status *end)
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
        AUTO_FREE char *explanation = job_end_explain(end);
        json_set_text(slurm, "explanation", explanation);
    }
    json_print(stdout, document);
}

static void explain(const struct options *options, bool store_exists, bool own_only)
{
    AUTO_FREE char *job = no_record_job_name(&options->filter.jobs.items[0]);
    AUTO(record_strings_free)
    struct record_strings reasons = list_reasons(options->settings.dir, store_exists, own_only);
    AUTO(job_status_free) struct job_status end = {0};
    if (!job_status_ask_controller(&end, job, false))
        job_status_ask_database(&end, job);
    if (options->json)
        print_json(&reasons, &end);
    else
        print_text(job, &reasons, &end, options->verbose);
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
