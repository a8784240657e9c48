// SPDX-License-Identifier: GPL-2.0-or-later
// slurm-crashlog info: each run of a job.
#include "spank/cli/commands.h"
#include "spank/cli/no-record.h"
#include "spank/cli/query/late-names.h"
#include "spank/cli/story.h"

int info_main(struct options *options)
{
    if (!options->filter.kinds)
        options->filter.kinds = FILTER_ALL_KINDS;
    AUTO_RUNS struct runs runs = {0};
    const int status = no_record_load_runs(&runs, options);
    if (status != STATUS_OK)
        return status;
    late_names_add(runs.records.items, runs.records.count);
    if (options->json) {
        AUTO_JSON json_object *head = json_new_document(OUTPUT_SCHEMA_VERSION);
        story_print_json(&runs, head);
        return STATUS_OK;
    }
    VECTOR_FOREACH(run, &runs.list) {
        if (run != runs.list.items)
            putchar('\n');
        story_print(run, options->verbose);
    }
    return STATUS_OK;
}
