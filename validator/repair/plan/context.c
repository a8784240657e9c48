// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/repair/plan/context.h"

int repair_begin_journal(struct repair *repair, const struct strbuf *start, struct error *error)
{
    if (!(repair->plan.journal = workspace_create(&repair->workspace, PLAN_JOURNAL, error)))
        return -1;
    plan_write_journal(&repair->plan, start->data, start->length);
    return 0;
}

bool repair_treats(const struct finding *finding)
{
    return !finding->is_ignored && finding->kind->treatment != TREATMENT_NONE;
}

const struct state_kind *repair_file_of(const struct repair *repair, const struct finding *finding)
{
    if (!finding->file)
        return NULL;
    return repair->subject->lone_kind ? repair->subject->lone_kind
                                      : state_kind_from_name(finding->file);
}

void repair_free(struct repair *repair)
{
    job_selection_free(&repair->jobs_to_drop);
    VECTOR_FREE(&repair->cures);
    path_list_free(&repair->other_copies);
    check_free(&repair->check);
    plan_free(&repair->plan);
    workspace_close(&repair->workspace);
    sources_free(&repair->job_sources);
    job_ids_free(&repair->directories);
    free(repair->any_partition);
}
