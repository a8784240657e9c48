// SPDX-License-Identifier: GPL-2.0-or-later
// Checks of jobs against each other: ids used twice, and broken arrays and heterogeneous jobs.
#include <inttypes.h>

#include "lib/number.h"
#include "lib/slurm/hostlist.h"
#include "validator/checks/jobs/circumstances.h"
#include "validator/checks/jobs/jobs.h"

void check_job_identity(struct job_pass *pass, const struct job *job)
{
    const struct job_entry *first = job_index_find(&pass->index, job->job_id);
    if (first) {
        check_report_job(pass->check, FINDING_JOB_ID_DUPLICATE, 0, job,
                         "The record at offset %" PRIu64 " has the same job id.", first->offset);
        return;
    }
    job_index_add(&pass->index, job);
    if (job->sluid)
        VECTOR_PUSH(&pass->sluids, (struct sluid_use){job->sluid, job->offset});
}

static void check_sluids(struct job_pass *pass)
{
    for (size_t i = 1; i < pass->sluids.count; i++) {
        const struct sluid_use *use = &pass->sluids.items[i];
        const struct job *job =
            use->sluid == use[-1].sluid ? job_pass_reread(pass, use->offset) : NULL;
        if (job)
            check_report_job(pass->check, FINDING_JOB_ID_DUPLICATE, 0, job,
                             "The record at offset %" PRIu64 " has the same SLUID.",
                             use[-1].offset);
    }
}

struct het_walk {
    const struct job_index *index;
    uint32_t leader;
    bool is_whole;
    bool is_marking;
};

static bool visit_component(const char *id_text, void *context)
{
    struct het_walk *walk = context;
    uint64_t id;
    struct job_entry *component =
        number_parse(id_text, UINT32_MAX, &id) ? job_index_find(walk->index, (uint32_t)id) : NULL;
    walk->is_whole = component && component->het_job_id == walk->leader;
    if (walk->is_whole && walk->is_marking)
        component->is_in_whole_het_job = true;
    return walk->is_whole;
}

// Marks the components of a leader, if every one that it lists is there and points back.
static void mark_components(struct job_pass *pass, const struct job_entry *leader)
{
    const struct job *job = job_pass_reread(pass, leader->offset);
    if (!job || !job->het_job_id_set)
        return;
    AUTO_FREE char *list = xasprintf("[%s]", job->het_job_id_set);
    struct het_walk walk = {.index = &pass->index, .leader = leader->job_id};
    hostlist_each(list, visit_component, &walk, NULL);
    walk.is_marking = true;
    if (walk.is_whole)
        hostlist_each(list, visit_component, &walk, NULL);
}

static void check_component(struct job_pass *pass, const struct job_entry *entry)
{
    const bool has_leader =
        !entry->is_het_follower || job_index_find(&pass->index, entry->het_job_id);
    if (has_leader && (entry->is_in_whole_het_job || entry->base_state > JOB_SUSPENDED))
        return;
    const struct job *job = job_pass_reread(pass, entry->offset);
    if (job)
        check_report_job(pass->check, FINDING_HET_JOB_BROKEN, has_leader ? 0 : WITH_NO_LEADER, job,
                         has_leader ? "A component of heterogeneous job %" PRIu32
                                      " is missing, or points to another leader."
                                    : "Job %" PRIu32
                                      ", the leader of this heterogeneous job, is missing.",
                         entry->het_job_id);
}

static void check_array_task(struct job_pass *pass, const struct job_entry *entry)
{
    const struct job_entry *head = job_index_find(&pass->index, entry->array_job_id);
    if ((head && head->is_array_head) || head == entry || entry->base_state > JOB_SUSPENDED)
        return;
    const struct job *job = job_pass_reread(pass, entry->offset);
    if (job)
        check_report_job(pass->check, FINDING_ARRAY_HEAD_MISSING, 0, job,
                         "Job %" PRIu32 ", the record that heads this array, is %s.",
                         entry->array_job_id, head ? "not an array" : "missing");
}

void check_job_relations(struct job_pass *pass)
{
    check_sluids(pass);
    VECTOR_FOREACH(entry, &pass->index.entries)
        if (entry->het_job_id && !entry->is_het_follower)
            mark_components(pass, entry);
    VECTOR_FOREACH(entry, &pass->index.entries) {
        if (entry->het_job_id || entry->is_het_follower)
            check_component(pass, entry);
        if (entry->array_job_id)
            check_array_task(pass, entry);
    }
}
