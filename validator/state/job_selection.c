// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/state/job_selection.h"

#include "lib/number.h"

int job_selection_parse(job_selection *selection, const char *list, struct error *error)
{
    for (const char *at = list;; at++) {
        const char *start = at;
        uint64_t id;
        uint64_t part = 0;
        bool is_valid = number_scan(&at, UINT32_MAX, &id) && id;
        char kind = '\0';
        if (is_valid && (*at == '_' || *at == '+')) {
            kind = *at++;
            is_valid = number_scan(&at, UINT32_MAX, &part);
        }
        if (!is_valid || (*at && *at != ','))
            return error_set(error, "\"%.*s\" is not a job id such as 7, 10_2 or 11+1",
                             (int)strcspn(start, ","), start);
        char *text = xstrndup(start, (size_t)(at - start));
        VECTOR_PUSH(selection,
                    (struct job_selector){text, (uint32_t)id, kind, (uint32_t)part, false});
        if (!*at)
            return 0;
    }
}

static bool selects(const struct job_selector *selector, const struct job *job)
{
    if (selector->kind == '+')
        return job->het_job_id == selector->id && job->het_job_offset == selector->part;
    if (selector->kind != '_')
        return job->job_id == selector->id || job->array_job_id == selector->id ||
               job->het_job_id == selector->id;
    if (job->array_job_id != selector->id)
        return false;
    const struct wire_bitmap waiting = job_waiting_tasks(job);
    return job->array_task_id == selector->part || wire_bitmap_test(&waiting, selector->part);
}

bool job_selection_matches(job_selection *selection, const struct job *job)
{
    bool matches = false;
    VECTOR_FOREACH(selector, selection)
        if (selects(selector, job))
            matches = selector->has_matched = true;
    return matches;
}

void job_selection_free(job_selection *selection)
{
    VECTOR_FOREACH(selector, selection)
        free(selector->text);
    VECTOR_FREE(selection);
}
