// SPDX-License-Identifier: GPL-2.0-or-later
// What the plugin's BPF programs add to the system calls of a healthy process.
//
//   hook-time LOADER PAIRS exit-0|exit-1|munmap
//
// Prints a line for each pair: the mean microseconds without the programs, then with them. A shared
// host's speed drifts within a second by far more than they cost, so one process attaches and
// detaches them between batches of a few milliseconds.
#include <bpf/bpf.h>
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "spank/layers/bpf/probes.h"

enum {
    WARM_UP_FORKS = 150, // until tasks are released, a grace period late, as fast as they are made
    TIMED_FORKS = 100,
    TIMED_UNMAPS = 500,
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

static double time_exits(int status)
{
    time_forks(WARM_UP_FORKS, status);
    return time_forks(TIMED_FORKS, status);
}

static double time_exit_0(void)
{
    return time_exits(0);
}

static double time_exit_1(void)
{
    return time_exits(1);
}

static double time_munmap(void)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, TIMED_UNMAPS * page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        err(EXIT_FAILURE, "mmap");
    const double start = now_us();
    for (size_t i = 0; i < TIMED_UNMAPS; i++)
        munmap(pages + i * page, page);
    return (now_us() - start) / TIMED_UNMAPS;
}

typedef double timed_work(void);

static timed_work *find_work(const char *name)
{
    return !strcmp(name, "exit-0")   ? time_exit_0
           : !strcmp(name, "exit-1") ? time_exit_1
           : !strcmp(name, "munmap") ? time_munmap
                                     : NULL;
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
static double time_batch(bool is_hooked, timed_work *work)
{
    attach();
    if (!is_hooked)
        detach();
    const double time = work();
    if (is_hooked)
        detach();
    return time;
}

int main(int argc, char **argv)
{
    timed_work *const work = argc == 4 ? find_work(argv[3]) : NULL;
    if (!work)
        errx(EXIT_FAILURE, "usage: hook-time LOADER PAIRS exit-0|exit-1|munmap");
    const long pairs = strtol(argv[2], NULL, 10);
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
        times[is_first_hooked] = time_batch(is_first_hooked, work);
        times[!is_first_hooked] = time_batch(!is_first_hooked, work);
        printf("%.3f %.3f\n", times[false], times[true]);
    }
    return EXIT_SUCCESS;
}
