// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/format/salvage.h"

#include "lib/cleanup.h"
#include "validator/format/job.h"

// A trial sees at least this much, which bounds its cost. A larger record is not salvaged.
enum {
    TRIAL_BYTES = 4 << 20
};

static bool is_plausible(const struct job *job, const struct state_file *file)
{
    const enum release started_by = release_from_protocol(job->start_protocol_ver);
    return job->job_id && job_base_state(job) < JOB_BASE_STATE_COUNT && job->partition &&
           job->kill_on_node_fail <= 1 && job->details.present && job->details.submit_time > 0 &&
           (job->start_protocol_ver & 0xff) == 0 && started_by >= R14_03 &&
           started_by <= file->release;
}

int salvage_find_record(struct state_file *file, uint64_t from, uint64_t *found,
                        struct error *error)
{
    AUTO(decoder_release)
    struct decoder *decoder = decoder_new(file->kind->record, file->release, &job_view);
    for (*found = from; *found < file->window.file_size;) {
        size_t available;
        const uint8_t *bytes =
            window_bytes(&file->window, *found, 2 * TRIAL_BYTES, &available, error);
        if (!bytes)
            return error_prefix(error, "%s", file->name);
        for (size_t at = 0; at < MIN(available, TRIAL_BYTES); at++, ++*found) {
            struct job job;
            struct fault fault;
            size_t length;
            if (decoder_run(decoder, bytes + at, available - at, &job, &length, &fault) &&
                is_plausible(&job, file))
                return 0;
        }
    }
    *found = file->window.file_size;
    return 0;
}
