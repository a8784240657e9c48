// SPDX-License-Identifier: GPL-2.0-or-later
// crashlog-relay: see relay.h. It runs as the user, under srun, with srun's stderr as its stdin.
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/file.h"
#include "lib/text.h"
#include "spank/protocol/event.h"
#include "spank/watcher/helper.h"
#include "spank/watcher/live/procfs.h"

enum {
    MOST_ANCESTORS = 32
};

// A file that its writer does not append to is no use: the next write would overwrite our lines.
static int open_stderr_of(uint32_t pid)
{
    AUTO_FREE char *path = xasprintf("/proc/%u/fd/2", pid);
    char text[256];
    const char *flags = strstr(procfs_read(pid, "fdinfo/2", text, sizeof text), "flags:");
    struct stat status;
    if (!flags || stat(path, &status) < 0 ||
        (S_ISREG(status.st_mode) && !(strtoul(flags + strlen("flags:"), NULL, 8) & O_APPEND)))
        return -1;
    return open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
}

// That of mpirun, or of the script that runs it.
static int open_output(void)
{
    struct process_status process = {.parent_pid = (uint32_t)getppid()};
    int fd = -1;
    for (int i = 0; fd < 0 && i < MOST_ANCESTORS && procfs_status(&process, process.parent_pid);
         i++)
        fd = open_stderr_of(process.parent_pid);
    return fd;
}

int main(void)
{
    const int output = open_output();
    const pid_t pid = output < 0 || dup2(output, STDOUT_FILENO) < 0 ? -1 : fork();
    if (pid != 0)
        return pid < 0;
    // It ends with srun, and must outlast the signals that make the step report.
    const int ignored[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM, SIGUSR1, SIGUSR2, SIGXFSZ};
    for (size_t i = 0; i < ARRAY_SIZE(ignored); i++)
        signal(ignored[i], SIG_IGN);
    helper_close_from(STDERR_FILENO + 1);
    for (char line[PIPE_BUF]; fgets(line, sizeof line, stdin);)
        if (text_starts_with(line, EVENT_REPORT_PREFIX))
            file_write_all(STDOUT_FILENO, line, strlen(line));
    return EXIT_SUCCESS;
}
