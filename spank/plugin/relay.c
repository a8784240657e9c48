// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/plugin/relay.h"

#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "lib/cleanup.h"
#include "spank/protocol/programs.h"

static bool is_stderr_discarded(void)
{
    struct stat own;
    struct stat null;
    return fstat(STDERR_FILENO, &own) == 0 && stat("/dev/null", &null) == 0 &&
           S_ISCHR(own.st_mode) && own.st_rdev == null.st_rdev;
}

// crashlog-relay exits with 0 once it has found the job's output, and left a child to copy to it.
static bool has_started(const char *helper_dir, int input)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/crashlog-relay", helper_dir);
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions))
        return false;
    pid_t pid = 0;
    int status = 0;
    const bool is_spawned =
        !posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) &&
        !posix_spawn(&pid, path, &actions, NULL, (char *[]){path, NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    return is_spawned && TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) == pid && status == 0;
}

void relay_start(const char *command, const char *helper_dir)
{
    int ends[2];
    if (!program_is_open_mpi_daemon(command) || !is_stderr_discarded() ||
        pipe2(ends, O_CLOEXEC) < 0)
        return;
    AUTO_CLOSE int output = ends[1];
    // srun keeps the reading end too: it would end the step at a SIGPIPE if the relay were killed.
    if (!has_started(helper_dir, ends[0]) || dup2(output, STDERR_FILENO) < 0)
        close(ends[0]);
}
