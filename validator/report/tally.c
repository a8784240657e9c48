// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/report/tally.h"

#include <inttypes.h>

#include "lib/hash.h"
#include "validator/state/job_directories.h"

static size_t count_distinct(job_ids *ids)
{
    job_ids_sort(ids);
    size_t count = 0;
    for (size_t i = 0; i < ids->count; i++)
        count += i == 0 || ids->items[i] != ids->items[i - 1];
    return count;
}

static uint64_t hash_finding(const struct finding *finding)
{
    AUTO_FREE char *key =
        xasprintf("%" PRIu32 " %s %s %s", finding->job.job_id, finding->file ? finding->file : "",
                  effect_name(finding->rule->effect), finding->kind->code);
    return hash_text(key);
}

struct tally tally_of(const struct check *check)
{
    struct tally tally = {0};
    AUTO(job_ids_free) job_ids at_risk = {0};
    VECTOR_FOREACH(finding, &check->findings) {
        if (finding->is_ignored)
            continue;
        const enum verdict severity = effect_verdict(finding->rule->effect);
        tally.by_severity[severity]++;
        // A sum, since records change places from one save to the next.
        if (severity != VERDICT_OK)
            tally.fingerprint += hash_finding(finding);
        if (severity == VERDICT_CRITICAL && finding->job.job_id)
            VECTOR_PUSH(&at_risk, finding->job.job_id);
    }
    tally.jobs_at_risk = count_distinct(&at_risk);
    return tally;
}

size_t tally_group_end(const struct check *check, size_t first)
{
    const struct finding *findings = check->findings.items;
    size_t end = first;
    while (end < check->findings.count && findings[end].kind == findings[first].kind &&
           findings[end].rule == findings[first].rule)
        end++;
    return end;
}
