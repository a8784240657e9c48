// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/cli/site/job-end.h"

#include <signal.h>
#include <string.h>
#include <sys/statvfs.h>

#include "lib/cleanup.h"
#include "lib/number.h"
#include "lib/strbuf.h"
#include "lib/xalloc.h"
#include "spank/protocol/event.h"
#include "spank/record/signals.h"

static char *explain_state(const struct job_status *end)
{
    static const struct {
        const char *state;
        const char *hint;
    } hints[] = {
        {"TIMEOUT", "It reached its time limit."},
        {"CANCELLED", "Someone cancelled it."},
        {"NODE_FAIL", "One of its nodes failed. A failed node makes no record."},
        {"BOOT_FAIL", "One of its nodes did not boot."},
        {"OUT_OF_MEMORY", "It ran out of memory."},
        {"PREEMPTED", "It was preempted."},
        {"DEADLINE", "It could not end before its deadline."},
        {"PENDING", "It has not started."},
        {"RUNNING", "It has not ended. `slurm-crashlog stacks` shows where it is."},
        {"COMPLETED", "It ended with status 0."},
    };
    for (size_t i = 0; i < ARRAY_SIZE(hints); i++)
        if (job_status_is(end, hints[i].state))
            return xstrdup(hints[i].hint);
    return NULL;
}

// As this host sees the directory now. The job's nodes may see another.
static void add_output_trouble(struct strbuf *out, const char *path)
{
    if (!path || *path != '/')
        return;
    AUTO_FREE char *directory = xstrndup(path, (size_t)MAX(basename(path) - path - 1, 1));
    struct statvfs system;
    if (strchr(directory, '%') || strstr(strbuf_text(out), directory))
        return;
    if (statvfs(directory, &system) < 0) {
        if (errno == ENOENT)
            strbuf_printf(out, " The directory %s does not exist here.", directory);
    } else if (system.f_blocks && (!system.f_bavail || (system.f_files && !system.f_favail))) {
        strbuf_printf(out, " The disk of %s, where its output goes, is full now.", directory);
    }
}

// A launch that fails has Slurm's error number in place of a wait status. ESLURMD_IO_ERROR is 4021.
#define SIGNAL_OF_IO_ERROR (4021 & 0x7f)

static void add_exit_meaning(struct strbuf *out, const struct job_status *end, int status,
                             int signal)
{
    if (signal == SIGNAL_OF_IO_ERROR) {
        strbuf_printf(
            out,
            "Slurm could not open the job's input or output%s%s, so it never started. The "
            "directory must exist on the node, be writable, and have room.",
            end->output ? ", such as " : "", end->output ? end->output : "");
        return;
    }
    AUTO_FREE char *name = signal ? signals_name(signal) : NULL;
    if (signal == SIGPIPE)
        strbuf_puts(out,
                    "A command wrote to a pipe whose reader had ended (SIGPIPE). Under `set -o "
                    "pipefail`, a pipeline into head or grep -q fails in this way.");
    else if (signal == SIGUSR1 || signal == SIGUSR2)
        strbuf_printf(out,
                      "A process was ended by %s. Slurm sends it as a warning if the job has "
                      "--signal, and a program that has no handler for it dies.",
                      name);
    else if (signal)
        strbuf_printf(out, "A process was ended by %s.", name);
    else if (status == 127)
        strbuf_puts(out, "Status 127 means that a command or a shared library was not found.");
    else if (status == 126)
        strbuf_puts(out, "Status 126 means that a command could not be executed.");
    else if (status)
        strbuf_printf(out, "It exited with status %d. Read the end of its error output.", status);
}

// Reads "status:signal". A shell gives a command's signal as a status of 128 and more.
static bool read_failure(const struct job_status *end, int *status, int *signal)
{
    const char *code = end->exit_code ? end->exit_code : "";
    uint64_t first = 0;
    uint64_t second = 0;
    if (!job_status_is(end, "FAILED") || !number_scan(&code, UINT8_MAX, &first) || *code != ':' ||
        !number_parse(code + 1, UINT8_MAX, &second))
        return false;
    *status = (int)first;
    *signal = !second && *status > 128 && *status < 128 + SIGRTMIN ? *status - 128 : (int)second;
    return true;
}

char *job_end_explain(const struct job_status *end)
{
    int status = 0;
    int signal = 0;
    if (!read_failure(end, &status, &signal))
        return explain_state(end);
    struct strbuf text = {0};
    AUTO_STRBUF struct strbuf trouble = {0};
    add_exit_meaning(&text, end, status, signal);
    add_output_trouble(&trouble, end->output);
    add_output_trouble(&trouble, end->errors);
    if (text.length)
        strbuf_puts(&text, strbuf_text(&trouble));
    return text.data;
}

bool job_end_suggests_crash(const struct job_status *end)
{
    int status = 0;
    int signal = 0;
    return job_status_is(end, "OUT_OF_MEMORY") ||
           (read_failure(end, &status, &signal) && signal < 32 &&
            EVENT_CRASH_SIGNALS >> signal & 1);
}
