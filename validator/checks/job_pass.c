// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/checks/job_pass.h"

const struct job *job_pass_reread(struct job_pass *pass, uint64_t offset)
{
    struct error error;
    if (job_reader_reread(&pass->reader, offset, &error) == 0)
        return &pass->reader.job;
    check_report_failure(pass->check, pass->reader.file->name, &error);
    return NULL;
}

static int compare_sluids(const void *left, const void *right)
{
    return COMPARE(((const struct sluid_use *)left)->sluid,
                   ((const struct sluid_use *)right)->sluid);
}

static int compare_uses(const void *left, const void *right)
{
    const struct sluid_use *a = left;
    const struct sluid_use *b = right;
    return a->sluid != b->sluid ? COMPARE(a->sluid, b->sluid) : COMPARE(a->offset, b->offset);
}

void job_pass_sort_sluids(struct job_pass *pass)
{
    VECTOR_SORT(&pass->sluids, compare_uses);
}

bool job_pass_has_sluid(const struct job_pass *pass, uint64_t sluid)
{
    return VECTOR_SEARCH(&pass->sluids, &(struct sluid_use){.sluid = sluid}, compare_sluids);
}

void job_pass_free(struct job_pass *pass)
{
    job_reader_close(&pass->reader);
    job_index_free(&pass->index);
    VECTOR_FREE(&pass->sluids);
}
