// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/analyze/fixture.h"

#include <time.h>

struct fixture fixture_make(int signal)
{
    const struct process_file no_file = {.path = "", .fd = -1};
    const struct byte_span nothing = {"", 0};
    const uint64_t any = EVENT_UNLIMITED;
    return (struct fixture){
        .step = {.job_id = FIXTURE_JOB, .uid = 1000, .gid = 100, .node = "cn1"},
        .crash =
            {
                .event =
                    {
                        .layer = EVENT_LAYER_BPF,
                        .flags = EVENT_HAS_PROCESS | EVENT_HAS_STATUS,
                        .time_ns = time(NULL) * 1000000000,
                        .wait_status = signal,
                        .pid = FIXTURE_PID,
                        .own_pid = FIXTURE_PID,
                        .own_tid = FIXTURE_PID,
                        .host_pid = 90001,
                        .host_tid = 90001,
                        .uid = 1000,
                        .dumpable = 1,
                        .limits = {any, any, any, any, any, any},
                        .thread_name = "model",
                        .hostname = "cn1",
                        .fatal.number = signal,
                    },
                .executable = {.path = "/opt/model", .fd = -1},
                .directory = no_file,
                .image.root = no_file,
                .arguments = nothing,
                .environment = nothing,
                .abort_message = nothing,
            },
    };
}

struct record fixture_analyze(const struct fixture *fixture, const char *pattern)
{
    AUTO(analysis_end) struct analysis analysis = analysis_begin(&fixture->step);
    analysis.pattern = (struct core_pattern){0};
    snprintf(analysis.pattern.text, sizeof analysis.pattern.text, "%s", pattern);
    struct record record = record_init();
    ck_assert(analysis_explain(&analysis, &fixture->crash, &record));
    return record;
}
