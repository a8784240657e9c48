// SPDX-License-Identifier: GPL-2.0-or-later
// Plays slurmstepd for one task, since a private cluster cannot run where the process connector
// answers, in the initial namespaces.
//
//   step HELPER-DIRECTORY UID SCRIPT [PLUGSTACK-WORD...]
#include <grp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "spank/plugin/session.h"

#define TIMEOUT_SECONDS 120

static void log_line(bool is_debug, const char *line)
{
    (void)is_debug;
    printf("log: %s\n", line);
}

static pid_t start_task(uint32_t id, const char *script)
{
    const pid_t pid = fork();
    if (pid != 0)
        return pid;
    if (setgroups(0, NULL) == 0 && setgid(id) == 0 && setuid(id) == 0)
        execlp("sh", "sh", "-c", script, NULL);
    _exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    struct session session = {.channel = -1, .log = log_line};
    struct error error = {.text = "too few arguments"};
    if (argc < 4 || session_open(&session, argv[1], argc - 4, argv + 4, &error) < 0) {
        fprintf(stderr, "step: %s\n", error.text);
        return EXIT_FAILURE;
    }
    const uint32_t id = (uint32_t)strtoul(argv[2], NULL, 10);
    const struct message_step description = {.step = {.magic = EVENT_MAGIC,
                                                      .job_id = 1,
                                                      .step_id = EVENT_STEP_BATCH,
                                                      .array_job_id = EVENT_NONE,
                                                      .array_task_id = EVENT_NONE,
                                                      .het_job_id = EVENT_NONE,
                                                      .het_job_offset = EVENT_NONE,
                                                      .uid = id,
                                                      .gid = id,
                                                      .node_count = 1,
                                                      .report = EVENT_REPORT_BRIEF,
                                                      .start_time = time(NULL),
                                                      .cluster = "test"},
                                             .stepd_pid = (uint32_t)getpid()};
    session_send(&session, MESSAGE_BEGIN_STEP, &description, sizeof description);
    session_await(&session, TIMEOUT_SECONDS);

    struct message_task task = {.pid = (uint32_t)start_task(id, argv[3])};
    session_send(&session, MESSAGE_TASK_STARTED, &task, sizeof task);
    waitpid((pid_t)task.pid, &task.wait_status, 0);
    session_send(&session, MESSAGE_TASK_ENDED, &task, sizeof task);
    for (uint32_t question = MESSAGE_SETTLE; question <= MESSAGE_END; question++) {
        session_send(&session, question, NULL, 0);
        session_await(&session, TIMEOUT_SECONDS);
    }
    return EXIT_SUCCESS;
}
