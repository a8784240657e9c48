// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/rehearsal/seal/tracer.h"

#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/statvfs.h>
#include <sys/wait.h>

#include "lib/child.h"
#include "lib/file.h"
#include "lib/number.h"
#include "lib/timestamp.h"
#include "validator/rehearsal/seal/confine.h"
#include "validator/rehearsal/seal/thread.h"

enum {
    TRACE_OPTIONS = PTRACE_O_EXITKILL | PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEEXEC |
                    PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK,
    TICK_NS = 10 * 1000 * 1000,
    TICKS_TO_FREEZE = 100,
    COUNT_EVERY_MS = 50,
    // What the kernel spends on a process besides its pages, rounded far up, so that the limit on
    // memory is one on processes too.
    PROCESS_COST = 2 << 20,
    CANNOT_RUN = 127,
};

static sigset_t child_signal(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    return set;
}

static int prepare_child(const struct tracer *tracer, const struct tracer_command *command,
                         struct error *error)
{
    const int null = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (dup2(null, STDIN_FILENO) < 0 || dup2(command->output, STDOUT_FILENO) < 0 ||
        dup2(command->output, STDERR_FILENO) < 0 || chdir(command->directory) < 0)
        return error_sys(error, "cannot prepare a process in %s", command->directory);
    return confine_self(tracer->calls.mounts, command->as_root, error);
}

// Waits to be traced, and reports whether it could be confined.
static _Noreturn void run_child(const struct tracer *tracer, const struct tracer_command *command,
                                int channel)
{
    struct error error = {0};
    char go;
    if (read(channel, &go, 1) != 1)
        _exit(EXIT_FAILURE);
    const int result = prepare_child(tracer, command, &error);
    if (file_write_all(channel, &error, sizeof error) < 0 || result < 0)
        _exit(EXIT_FAILURE);
    execve(command->arguments[0], child_argv(command->arguments), command->environment);
    dprintf(STDERR_FILENO, "%s: %s\n", command->arguments[0], strerror(errno));
    _exit(CANNOT_RUN);
}

int tracer_start(struct tracer *tracer, struct tracer_process *process,
                 const struct tracer_command *command, struct error *error)
{
    if (!THREAD_ARCHITECTURE)
        return error_set(error, "the seal works only on x86-64 and AArch64");
    const sigset_t set = child_signal();
    sigprocmask(SIG_BLOCK, &set, NULL);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return error_sys(error, "cannot make a socket");
    AUTO_CLOSE int channel = ends[0];
    const pid_t pid = fork();
    if (pid == 0)
        run_child(tracer, command, ends[1]);
    cleanup_close(&ends[1]);
    if (pid < 0)
        return error_sys(error, "cannot fork");
    if (ptrace(PTRACE_SEIZE, pid, NULL, (long)TRACE_OPTIONS) < 0)
        return error_sys(error, "this host forbids ptrace, or this command is being traced itself");

    struct error answer;
    if (write(channel, "", 1) != 1 || read(channel, &answer, sizeof answer) != sizeof answer)
        return error_set(error, "a process in the seal ended before it was confined");
    if (answer.text[0])
        return error_set(error, "%s", answer.text);
    *process = (struct tracer_process){.pid = pid};
    VECTOR_PUSH(&tracer->processes, process);
    return 0;
}

static void note_end(struct tracer *tracer, pid_t pid, int status)
{
    if (pid == tracer->calls.daemon)
        tracer->calls.daemon = 0;
    VECTOR_FOREACH(process, &tracer->processes) {
        if ((*process)->pid == pid) {
            **process = (struct tracer_process){.status = status};
            *process = tracer->processes.items[--tracer->processes.count];
            return;
        }
    }
}

static bool would_dump_core(pid_t thread, int number)
{
    static const int dumping[] = {SIGSEGV, SIGABRT, SIGBUS, SIGFPE,  SIGILL,
                                  SIGTRAP, SIGQUIT, SIGSYS, SIGXCPU, SIGXFSZ};
    for (size_t i = 0; i < ARRAY_SIZE(dumping); i++)
        if (dumping[i] == number)
            return !((thread_status(thread, "SigCgt", 16) | thread_status(thread, "SigIgn", 16)) &
                     UINT64_C(1) << (number - 1));
    return false;
}

static void serve_stop(struct tracer *tracer, pid_t thread, int status)
{
    const int event = status >> 16;
    const int number = WSTOPSIG(status);
    if (event == PTRACE_EVENT_EXEC && !tracer->calls.daemon &&
        calls_runs_daemon(&tracer->calls, thread))
        tracer->calls.daemon = thread;

    if (event == PTRACE_EVENT_SECCOMP && !calls_judge(&tracer->calls, thread)) {
        kill(thread, SIGKILL);
    } else if (event == PTRACE_EVENT_STOP && number != SIGTRAP) {
        ptrace(PTRACE_LISTEN, thread, NULL, NULL); // it stays stopped, as it would untraced
    } else if (!event && would_dump_core(thread, number)) {
        tracer->on_crash((pid_t)thread_status(thread, "Tgid", 10), thread, number, tracer->context);
        kill(thread, SIGKILL);
    } else {
        ptrace(PTRACE_CONT, thread, NULL, event ? 0L : (long)number);
    }
}

// Lists the seal's own /proc, but for the tracer itself. Returns 0 at the end.
static pid_t next_process(DIR *list)
{
    uint64_t pid;
    for (const struct dirent *entry; list && (entry = readdir(list));)
        if (number_parse(entry->d_name, INT_MAX, &pid) && pid != 1)
            return (pid_t)pid;
    return 0;
}

static uint64_t count_memory(const struct tracer *tracer)
{
    struct statvfs scratch = {0};
    fstatvfs(tracer->calls.mounts->scratch, &scratch);
    uint64_t total = (uint64_t)(scratch.f_blocks - scratch.f_bfree) * scratch.f_frsize;
    AUTO_CLOSEDIR DIR *list = opendir("/proc");
    for (pid_t pid; (pid = next_process(list));) {
        const uint64_t kilobytes = thread_status(pid, "VmRSS", 10);
        total += PROCESS_COST + (kilobytes == UINT64_MAX ? 0 : kilobytes * 1024);
    }
    return total;
}

enum tracer_result tracer_wait(struct tracer *tracer, int64_t deadline, tracer_condition *is_met,
                               void *context)
{
    const sigset_t set = child_signal();
    while (!is_met(context)) {
        const int64_t now = timestamp_monotonic_ms();
        if (now >= deadline)
            return TRACER_OUT_OF_TIME;
        if (now >= tracer->next_count) {
            const uint64_t memory = count_memory(tracer);
            tracer->peak_memory = MAX(tracer->peak_memory, memory);
            tracer->next_count = now + COUNT_EVERY_MS;
            if (memory > tracer->memory_limit)
                return TRACER_OUT_OF_MEMORY;
        }
        int status;
        const pid_t thread = waitpid(-1, &status, WNOHANG | __WALL);
        if (thread <= 0)
            sigtimedwait(&set, NULL, &(struct timespec){.tv_nsec = TICK_NS});
        else if (WIFSTOPPED(status))
            serve_stop(tracer, thread, status);
        else
            note_end(tracer, thread, status);
    }
    return TRACER_DONE;
}

static bool has_ended(void *process)
{
    return !((const struct tracer_process *)process)->pid;
}

enum tracer_result tracer_wait_for_end(struct tracer *tracer, int64_t deadline,
                                       struct tracer_process *process)
{
    return tracer_wait(tracer, deadline, has_ended, process);
}

bool tracer_freeze(pid_t thread)
{
    if (ptrace(PTRACE_INTERRUPT, thread, NULL, NULL) < 0)
        return false;
    int status;
    for (int tick = 0; tick < TICKS_TO_FREEZE; tick++) {
        if (waitpid(thread, &status, WNOHANG | __WALL) == thread)
            return WIFSTOPPED(status);
        timestamp_sleep_ms(TICK_NS / 1000 / 1000);
    }
    return false;
}

// They are looked for again and again, since one may start another as it is killed.
static bool kill_others(void *spared)
{
    bool is_alone = true;
    AUTO_CLOSEDIR DIR *list = opendir("/proc");
    for (pid_t pid; (pid = next_process(list));)
        if (pid != *(const pid_t *)spared && kill(pid, SIGKILL) == 0)
            is_alone = false;
    return is_alone;
}

bool tracer_kill_all(struct tracer *tracer, pid_t spared, int64_t deadline)
{
    return tracer_wait(tracer, deadline, kill_others, &spared) == TRACER_DONE;
}
