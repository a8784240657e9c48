// SPDX-License-Identifier: GPL-2.0-or-later
// Input: a core of slurmctld, in which a job is sought; and the same bytes as its log.
// FUZZ_JOB_STATE names the job_state that the core is compared with.
#include <fcntl.h>

#include "lib/debug/core_load.h"
#include "tests/fuzz/fuzz.h"
#include "tests/postmortem/properties.h"
#include "validator/suspect/suspect.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    require(last_run_properties_hold(bytes, MIN(length, 4096)));
    AUTO(core_load_free) struct loaded_core core = {0};
    if (!core_load_bytes(&core, (struct byte_span){(const char *)bytes, length}, machine_native()))
        return 0;
    // The input may name no files.
    VECTOR_FOREACH(mapping, &core.mappings)
        mapping->file.deleted = true;
    AUTO(stack_trace_free) struct stack_trace trace = {0};
    stack_trace_of_core(&trace, &core, NULL);
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    AUTO(job_reader_close) struct job_reader jobs = {0};
    const char *path = getenv("FUZZ_JOB_STATE");
    require(path && state_file_open(&file, AT_FDCWD, path, &kind_job_state, NULL) == OPEN_OK &&
            job_reader_open(&jobs, &file, NULL) == 0);
    const struct suspect suspect =
        suspect_find(&(struct heap){.image = &core.image}, &trace, &jobs);
    require(!suspect_is_named(&suspect) || jobs.job.job_id == suspect.job_id);
    return 0;
}
