// SPDX-License-Identifier: GPL-2.0-or-later
// Any bytes as a job_state: reading must tile the file with records and gaps, and always move on.
#include <fcntl.h>

#include "lib/cleanup.h"
#include "tests/fuzz/fuzz.h"
#include "validator/state/job_reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    AUTO(job_reader_close) struct job_reader reader = {0};
    if (state_file_open(&file, AT_FDCWD, fuzz_file(bytes, length), &kind_job_state, NULL) !=
        OPEN_OK)
        return 0;
    require(job_reader_open(&reader, &file, NULL) == 0);
    uint64_t covered = file.records_start;
    uint64_t last_start = covered;
    for (enum job_event event; (event = job_reader_next(&reader, NULL)) != JOB_READ_END;
         covered = reader.next) {
        require(event != JOB_READ_FAILED);
        const uint64_t start = event == JOB_READ_JOB ? reader.job.offset : reader.gap.start;
        // A gap may take back the record before it, if that ran on over true ones.
        require(start == covered || (event == JOB_READ_GAP && start == last_start));
        require(reader.next > start);
        last_start = event == JOB_READ_JOB ? start : reader.next;
    }
    require(covered == length);
    return 0;
}
