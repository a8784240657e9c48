// SPDX-License-Identifier: GPL-2.0-or-later
// The jobs that MaxJobCount keeps out, and those that fail with them.
#include <inttypes.h>

#include "validator/checks/config/config.h"
#include "validator/layouts/facts.h"

// A record is admitted as one job. Only then do the other waiting tasks of its array count.
bool config_admit(struct config_pass *pass, const struct job *job)
{
    const struct target *target = &pass->check->target;
    const uint32_t limit = pass->cluster.conf->max_job_count;
    const bool is_one_lower = target->first < LOADS_FULL_MAX_JOB_COUNT_SINCE;
    if (target->release >= ENFORCES_MAX_JOB_COUNT_SINCE &&
        pass->loaded_jobs + 1 + is_one_lower > limit) {
        check_report_job(pass->check, FINDING_JOB_OVER_LIMIT, 0, job,
                         "MaxJobCount is %" PRIu32 ", and %" PRIu64
                         " jobs and waiting array tasks are loaded before this one.",
                         limit, pass->loaded_jobs);
        if (!pass->first_dropped)
            pass->first_dropped = job->offset;
        return false;
    }
    const struct wire_bitmap waiting = job_waiting_tasks(job);
    const uint64_t tasks = waiting.hex ? wire_bitmap_count(&waiting) : 0;
    pass->loaded_jobs += MAX(tasks, 1);
    return true;
}

static int compare_ids(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static void report_relative(struct job_pass *pass, const struct job_entry *entry, const char *what,
                            uint32_t id)
{
    const struct job *job = job_pass_reread(pass, entry->offset);
    if (job)
        check_report_job(pass->check, FINDING_JOB_RELATIVE_DROPPED, 0, job,
                         "MaxJobCount keeps out %s %" PRIu32 ".", what, id);
}

static void check_relatives(struct job_pass *pass, uint64_t cut)
{
    VECTOR(uint32_t) het_jobs = {0};
    VECTOR_FOREACH(entry, &pass->index.entries)
        if (entry->offset >= cut && entry->het_job_id)
            VECTOR_PUSH(&het_jobs, entry->het_job_id);
    VECTOR_SORT(&het_jobs, compare_ids);

    VECTOR_FOREACH(entry, &pass->index.entries) {
        if (entry->offset >= cut || entry->base_state > JOB_SUSPENDED)
            continue;
        const struct job_entry *head =
            entry->array_job_id ? job_index_find(&pass->index, entry->array_job_id) : NULL;
        if (VECTOR_SEARCH(&het_jobs, &entry->het_job_id, compare_ids))
            report_relative(pass, entry, "a component of heterogeneous job", entry->het_job_id);
        else if (head && head->offset >= cut && entry->base_state == JOB_PENDING)
            report_relative(pass, entry, "the record that has the script of array", head->job_id);
    }
    VECTOR_FREE(&het_jobs);
}

void check_job_limit(const struct config_pass *config, struct job_pass *pass)
{
    const struct conf *conf = config->cluster.conf;
    if (config->first_dropped)
        check_relatives(pass, config->first_dropped);
    else if (config->check && config->loaded_jobs > conf->max_job_count)
        check_report(pass->check, FINDING_QUEUE_OVER_LIMIT, 0, conf->path, NO_OFFSET,
                     "MaxJobCount is %" PRIu32 ", and %" PRIu64
                     " jobs and waiting array tasks are saved.",
                     conf->max_job_count, config->loaded_jobs);
}
