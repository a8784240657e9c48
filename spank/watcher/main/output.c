// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/watcher/main/output.h"

#include <string.h>

#include "lib/file.h"
#include "lib/text.h"
#include "spank/watcher/live/procfs.h"

#define WRITE_SECONDS 10

char *output_find_file(const struct step_state *state)
{
    AUTO_FREE char *path = procfs_link(state->description.stepd_pid, "fd/2");
    return path && *path == '/' && !text_starts_with(path, "/dev/") ? TAKE(path, NULL) : NULL;
}

struct order {
    const struct step_state *state;
    const struct strbuf *text;
};

// Slurm opens a job's files for appending, so that a second writer overwrites nothing. A line at a
// time does not mix with a task's own in a pipe.
static int write_as_user(void *context, struct error *error)
{
    (void)error;
    const struct order *order = context;
    helper_leave_watcher();
    AUTO_FREE char *theirs = xasprintf("/proc/%u/fd/2", order->state->description.stepd_pid);
    AUTO_CLOSE int found = open(theirs, O_PATH | O_CLOEXEC);
    helper_become(&order->state->account);
    AUTO_FREE char *ours = xasprintf("/proc/self/fd/%d", found);
    AUTO_CLOSE int fd = open(ours, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
    const char *rest = strbuf_text(order->text);
    for (size_t length; fd >= 0 && *rest; rest += length) {
        const char *last = memrchr(rest, '\n', strnlen(rest, PIPE_BUF));
        length = last ? (size_t)(last + 1 - rest) : strnlen(rest, PIPE_BUF);
        if (file_write_all(fd, rest, length) < 0)
            break;
    }
    return fd >= 0 && dprintf(STDOUT_FILENO, "done") > 0;
}

void output_start(struct helper *writer, const struct step_state *state, const struct strbuf *text)
{
    helper_call(writer, "the process that writes to the job's stderr", write_as_user,
                &(struct order){state, text}, WRITE_SECONDS);
}
