// SPDX-License-Identifier: GPL-2.0-or-later
// What the plugin's BPF programs, its only part that a fork meets, add to a fork, exit and wait.
//
//   fork-time LOADER PAIRS STATUS
//
// Prints a line for each pair: the mean microseconds without the programs, then with them. STATUS
// is the children's exit status. A shared host's speed drifts within a second by far more than they
// cost, so one process attaches and detaches them between batches of a few milliseconds.
#include <bpf/bpf.h>
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "spank/layers/bpf/probes.h"

enum {
    WARM_UP_FORKS = 150, // until tasks are released, a grace period late, as fast as they are made
    TIMED_FORKS = 100,
    NOBODY = 65534,
};

struct hook {
    char tracepoint[64];
    int program, link;
};

static struct hook hooks[PROBE_MOST_OBJECTS];
static size_t hook_count;

static void copy_hook(uint32_t link_id)
{
    struct hook *hook = &hooks[hook_count++];
    const int link = bpf_link_get_fd_by_id(link_id);
    struct bpf_link_info info = {.raw_tracepoint = {.tp_name = (uintptr_t)hook->tracepoint,
                                                    .tp_name_len = sizeof hook->tracepoint}};
    if (link < 0 || bpf_obj_get_info_by_fd(link, &info, &(uint32_t){sizeof info}) < 0 ||
        (hook->program = bpf_prog_get_fd_by_id(info.prog_id)) < 0)
        err(EXIT_FAILURE, "cannot take the program of link %u", link_id);
    close(link);
}

// The loader's own links go when it ends.
static void take_programs(const char *loader)
{
    int input_writer[2];
    int output[2];
    if (pipe2(input_writer, O_CLOEXEC) < 0 || pipe2(output, O_CLOEXEC) < 0)
        err(EXIT_FAILURE, "pipe");
    const pid_t pid = fork();
    if (pid == 0) {
        dup2(input_writer[0], STDIN_FILENO);
        dup2(output[1], STDOUT_FILENO);
        execl(loader, loader, "--hold", NULL);
        err(EXIT_FAILURE, "%s", loader);
    }
    close(output[1]);
    struct probe_registry registry = {.failure = "no answer"};
    if (read(output[0], &registry, sizeof registry) != sizeof registry || !registry.count)
        errx(EXIT_FAILURE, "%s: %s", loader, registry.failure);
    for (uint32_t i = PROBE_MAP_COUNT; i < registry.count; i++)
        copy_hook(registry.ids[i]);
    close(input_writer[1]);
    waitpid(pid, NULL, 0);
}

static double now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

// The mean, as the hook on a task's release runs in bursts.
static double time_forks(int count, int status)
{
    const double start = now_us();
    for (int i = 0; i < count; i++) {
        const pid_t pid = fork();
        if (pid == 0)
            _exit(status);
        if (pid < 0 || waitpid(pid, NULL, 0) < 0)
            err(EXIT_FAILURE, "fork");
    }
    return (now_us() - start) / count;
}

static void attach(void)
{
    for (struct hook *hook = hooks; hook < hooks + hook_count; hook++) {
        // A typed program knows its own place, and takes no name.
        hook->link = bpf_raw_tracepoint_open(NULL, hook->program);
        if (hook->link < 0)
            hook->link = bpf_raw_tracepoint_open(hook->tracepoint, hook->program);
        if (hook->link < 0)
            err(EXIT_FAILURE, "cannot attach a program");
    }
}

static void detach(void)
{
    for (size_t i = 0; i < hook_count; i++)
        close(hooks[i].link);
}

// Attaching sleeps, and forks are faster after a sleep, so both kinds of batch begin with it.
static double time_batch(bool is_hooked, int status)
{
    attach();
    if (!is_hooked)
        detach();
    time_forks(WARM_UP_FORKS, status);
    const double time = time_forks(TIMED_FORKS, status);
    if (is_hooked)
        detach();
    return time;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        errx(EXIT_FAILURE, "usage: fork-time LOADER PAIRS STATUS");
    const long pairs = strtol(argv[2], NULL, 10);
    const int status = (int)strtol(argv[3], NULL, 10);
    take_programs(argv[1]);

    // Waking another CPU would take longer, and vary more, than what is being measured.
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET((size_t)sched_getcpu(), &cpus);
    // The programs go by the real user id, and attaching them by the effective one.
    if (sched_setaffinity(0, sizeof cpus, &cpus) < 0 || setreuid(NOBODY, 0) < 0)
        err(EXIT_FAILURE, "cannot become a job's process");

    for (long pair = 0; pair < pairs; pair++) {
        const bool is_first_hooked = pair % 2;
        double times[2];
        times[is_first_hooked] = time_batch(is_first_hooked, status);
        times[!is_first_hooked] = time_batch(!is_first_hooked, status);
        printf("%.3f %.3f\n", times[false], times[true]);
    }
    return EXIT_SUCCESS;
}
