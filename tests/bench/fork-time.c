// SPDX-License-Identifier: GPL-2.0-or-later
// Prints the first percentile and the median of the time of a fork, exit and wait, in microseconds.
// On a shared host the median drifts by far more than the plugin costs; the percentile does not.
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "lib/macros.h"

#define FORKS 5001

static double now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static int compare(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

int main(void)
{
    // Waking another CPU would take longer, and vary more, than what is being measured.
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET((size_t)sched_getcpu(), &cpus);
    sched_setaffinity(0, sizeof cpus, &cpus);

    static double times[FORKS];
    for (int i = 0; i < FORKS; i++) {
        const double start = now_us();
        const pid_t pid = fork();
        if (pid == 0)
            _exit(0);
        if (pid < 0 || waitpid(pid, NULL, 0) < 0)
            return EXIT_FAILURE;
        times[i] = now_us() - start;
    }
    qsort(times, FORKS, sizeof *times, compare);
    printf("%.3f %.3f\n", times[FORKS / 100], times[FORKS / 2]);
    return EXIT_SUCCESS;
}
