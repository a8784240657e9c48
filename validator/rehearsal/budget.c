// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/rehearsal/budget.h"

#include <string.h>

#include "lib/file.h"
#include "lib/number.h"

// The memory is about twice what was measured; see docs/rehearsal.md.
enum {
    BASE_SECONDS = 30,
    JOBS_PER_SECOND = 1000,
    NODES_PER_SECOND = 100, // each name may be a question for DNS
    BASE_MEMORY = 128 << 20,
    MEMORY_PER_NODE = 32 << 10,
    MEMORY_PER_STATE_BYTE = 16,
    LEAST_LIMIT = 1 << 30,
};

static int read_available_memory(uint64_t *bytes, struct error *error)
{
    const char *label = "MemAvailable:";
    char text[4096] = "";
    AUTO_CLOSE int fd = open("/proc/meminfo", O_RDONLY | O_CLOEXEC);
    const char *line =
        file_pread_all(fd, text, sizeof text - 1, 0) > 0 ? strstr(text, label) : NULL;
    if (!line)
        return error_set(error, "/proc/meminfo does not say how much memory is available");
    *bytes = strtoull(line + strlen(label), NULL, 10) * 1024;
    return 0;
}

static uint64_t file_size(const struct subject *subject, const struct state_kind *kind)
{
    struct stat status;
    return fstatat(subject->directory, kind->name, &status, 0) == 0 ? (uint64_t)status.st_size : 0;
}

int budget_plan(struct budget *budget, const struct check *check,
                const struct rehearsal_options *options, struct error *error)
{
    const struct subject *subject = check->subject;
    const size_t nodes = subject->conf ? subject->conf->nodes.count : 0;
    const uint64_t state =
        file_size(subject, &kind_job_state) + file_size(subject, &kind_assoc_mgr_state);
    const uint64_t need = BASE_MEMORY + nodes * MEMORY_PER_NODE + state * MEMORY_PER_STATE_BYTE;
    uint64_t available = 0;
    if (read_available_memory(&available, error) < 0)
        return -1;
    // The other half is for the real controller to grow into.
    const uint64_t room = available / 2;
    if (!options->memory_limit && need > room)
        return error_set(error,
                         "this host is short of memory: a rehearsal may need %s, and takes at most "
                         "half of the %s that is available; see --memory-limit",
                         number_format_size(need).text, number_format_size(available).text);
    if (options->memory_limit > available)
        return error_set(error, "--memory-limit is more than the %s that is available",
                         number_format_size(available).text);
    *budget = (struct budget){
        .hang_after = options->hang_after
                          ? options->hang_after
                          : (unsigned)(BASE_SECONDS + check->job_count / JOBS_PER_SECOND +
                                       nodes / NODES_PER_SECOND),
        .memory_limit =
            options->memory_limit ? options->memory_limit : MIN(room, LEAST_LIMIT + 2 * need),
    };
    return 0;
}
