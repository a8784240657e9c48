// SPDX-License-Identifier: GPL-2.0-or-later
// Waits, works or fails in the way that its argument names.
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noinline)) static

static volatile long counter;
static volatile sig_atomic_t is_told;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void ready(void)
{
    puts("ready");
    fflush(stdout);
}

KEEP void relax(void)
{
    while (!is_told)
        counter++;
}

KEEP void await_input(void)
{
    for (;;)
        sleep(1); // POLL
}

KEEP void *take_lock(void *unused)
{
    pthread_mutex_lock(&lock); // LOCK
    counter++;
    return unused;
}

KEEP void open_input(const char *path)
{
    counter = stat(path, &(struct stat){0}); // OPEN
}

static void note_signal(int number)
{
    is_told = number;
}

static void hang(int number)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_UNBLOCK, &all, NULL); // as Julia does
    for (counter = number;;)
        pause();
}

static void map_page(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    mmap(info->si_addr, 1, PROT_WRITE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

KEEP void store(volatile int *place)
{
    *place = 1; // FAULT
}

// The frame of a handler that has returned stays unchanged in this array.
KEEP void sleep_deep(void)
{
    volatile char untouched[32768];
    untouched[0] = 0;
    sleep(8);
    counter = untouched[0];
}

// Each of these returns an error if a stop disturbs it.
static void *wait_for_events(void *milliseconds)
{
    const int poller = epoll_create1(0);
    while (!is_told)
        if (epoll_wait(poller, &(struct epoll_event){0}, 1, (int)(long)milliseconds) < 0)
            exit(4);
    return NULL;
}

static void *write_much(void *pipe_end)
{
    static char bytes[1 << 20];
    if (write((int)(long)pipe_end, bytes, sizeof bytes) != sizeof bytes)
        exit(5);
    return NULL;
}

static int be_fragile(void)
{
    pthread_t threads[3];
    int ends[2];
    if (pipe(ends))
        return 1;
    pthread_create(&threads[0], NULL, wait_for_events, (void *)60000);
    pthread_create(&threads[1], NULL, wait_for_events, (void *)1);
    pthread_create(&threads[2], NULL, write_much, (void *)(long)ends[1]);
    ready();
    while (access("stop", F_OK))
        if (usleep(50000))
            return 6;
    return 0;
}

// Prints the longest that a short sleep took, in milliseconds.
static int measure_pauses(void)
{
    double longest = 0;
    struct timespec before, after;
    while (access("start", F_OK))
        usleep(100000);
    clock_gettime(CLOCK_MONOTONIC, &before);
    for (; access("stop", F_OK); before = after) {
        usleep(10000);
        clock_gettime(CLOCK_MONOTONIC, &after);
        const double late =
            (after.tv_sec - before.tv_sec) * 1e3 + (after.tv_nsec - before.tv_nsec) / 1e6 - 10;
        longest = late > longest ? late : longest;
    }
    return printf("%.1f\n", longest) < 0;
}

static void abort_on_signal(int number)
{
    (void)number;
    abort();
}

int main(int argc, char **argv)
{
    const char *mode = argv[1];
    pthread_t thread;
    if (!strcmp(mode, "fragile"))
        return be_fragile();
    if (!strcmp(mode, "private"))
        prctl(PR_SET_DUMPABLE, 0);
    if (!strcmp(mode, "deaf"))
        signal(SIGTERM, SIG_IGN);
    if (!strcmp(mode, "careless"))
        signal(SIGTERM, abort_on_signal);
    if (!strcmp(mode, "checkpoint"))
        signal(SIGTERM, note_signal);
    if (!strcmp(mode, "deadlock")) {
        pthread_mutex_lock(&lock);
        pthread_create(&thread, NULL, take_lock, NULL);
    }
    ready();
    if (!strcmp(mode, "pauses"))
        return measure_pauses();
    if (!strcmp(mode, "deadlock"))
        pthread_join(thread, NULL); // JOIN
    if (!strcmp(mode, "open"))
        open_input(argv[argc - 1]);
    if (!strcmp(mode, "compute") || !strcmp(mode, "checkpoint")) {
        relax();
        sleep(6);
        return puts("checkpoint written") < 0;
    }
    if (!strcmp(mode, "hung-handler")) {
        signal(SIGSEGV, hang);
        store((int *)8);
    }
    if (!strcmp(mode, "recovers")) {
        char *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        munmap(page, 1);
        sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = map_page, .sa_flags = SA_SIGINFO},
                  NULL);
        store((int *)page);
        sleep_deep();
        return 0;
    }
    if (!strcmp(mode, "overrun")) {
        char *bytes = malloc(argc);
        bytes[argc + counter] = 1; // OVERRUN
        return bytes[0];
    }
    if (!strcmp(mode, "exit")) {
        fputs("waits: bad input\n", stderr);
        exit(1); // EXIT
    }
    await_input();
}
