// SPDX-License-Identifier: GPL-2.0-or-later
// A program that dies in the way that its first argument names.
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define THREADS 4
#define PAGE 4096
#define HANDLER_STATUS 174

static int *volatile nowhere;
static char **arguments;
static char *volatile guarded_page;

__attribute__((noinline, visibility("default"))) void write_to_null(void);
void write_to_null(void)
{
    *nowhere = 1;
}

static void fault_after_a_while(void)
{
    sleep(1);
    write_to_null();
}

static void fault_at_end_of_input(void)
{
    while (getchar() != EOF)
        continue;
    write_to_null();
}

static void call_abort(void)
{
    abort();
}

static void free_twice(void)
{
    void *volatile block = malloc(1);
    free(block);
    free(block); // NOLINT(clang-analyzer-unix.Malloc)
}

static void handle(void (*handler)(int), int flags)
{
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
}

static void raise_again(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

static void exit_at_once(int number)
{
    (void)number;
    _exit(HANDLER_STATUS);
}

static void lift_guard(int number)
{
    (void)number;
    mprotect(guarded_page, PAGE, PROT_WRITE);
}

static void fault_and_reraise(void)
{
    handle(raise_again, 0);
    write_to_null();
}

static void fault_and_exit(void)
{
    handle(exit_at_once, SA_NODEFER);
    write_to_null();
}

static void survive_fault_and_fail(void)
{
    handle(lift_guard, SA_NODEFER);
    guarded_page = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *(volatile char *)guarded_page = 1;
    exit(1);
}

static void *fault_with_others(void *barrier)
{
    pthread_barrier_wait(barrier);
    write_to_null();
    return NULL;
}

static void fault_in_threads(void)
{
    pthread_barrier_t barrier;
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&thread, NULL, fault_with_others, &barrier);
    pause();
}

static void fault_undumpable(void)
{
    prctl(PR_SET_DUMPABLE, 0L);
    write_to_null();
}

// COUNT children, which never exec, all fault when the pipe closes.
static void fault_in_children(void)
{
    int gate[2];
    if (pipe(gate) < 0)
        exit(1);
    for (long i = strtol(arguments[0], NULL, 10); i > 0; i--) {
        if (fork() == 0) {
            close(gate[1]);
            if (read(gate[0], &(char){0}, 1) == 0)
                write_to_null();
        }
    }
    close(gate[1]);
    while (wait(NULL) > 0)
        continue;
}

// Ends only after the orphan, which has lost its parent and its session by the time it faults.
static void fault_in_orphan(void)
{
    int input_writer[2];
    if (pipe(input_writer) < 0)
        exit(1);
    if (fork() == 0) {
        const pid_t parent = getpid();
        if (fork() != 0)
            _exit(0);
        setsid();
        while (getppid() == parent)
            usleep(1000);
        write_to_null();
    }
    close(input_writer[1]);
    exit((int)read(input_writer[0], &(char){0}, 1));
}

static void fault_in_library(void)
{
    void (*function)(void) = NULL;
    *(void **)&function = dlsym(dlopen(arguments[0], RTLD_NOW), "write_to_null");
    function();
}

static void raise_again_with_kill(int number)
{
    signal(number, SIG_DFL);
    kill(getpid(), number);
}

static void abort_from_handler(int number)
{
    (void)number;
    signal(SIGABRT, SIG_DFL);
    abort();
}

static void do_nothing(int number)
{
    (void)number;
}

// Handles SIGABRT and SIGSEGV in the way that HOW names, as runtimes do. Then it makes the file
// ready.HOW, and waits for a signal. If it survives that, it aborts.
static void handle_sent_signal(void)
{
    static char alternate_stack[1 << 16];
    static const struct {
        const char *name;
        void (*handler)(int);
        unsigned flags;
    } ways[] = {
        {"open-mpi", raise_again, SA_RESETHAND},
        {"restarts", raise_again_with_kill, SA_RESTART},
        {"faulthandler", raise_again, SA_NODEFER | SA_ONSTACK},
        {"aborts", abort_from_handler, SA_NODEFER | SA_RESTART},
        {"exits", exit_at_once, 0},
        {"survives", do_nothing, SA_RESETHAND},
    };
    sigaltstack(&(stack_t){.ss_sp = alternate_stack, .ss_size = sizeof alternate_stack}, NULL);
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        const struct sigaction action = {.sa_handler = ways[i].handler,
                                         .sa_flags = (int)ways[i].flags};
        if (strcmp(arguments[0], ways[i].name) == 0) {
            sigaction(SIGABRT, &action, NULL);
            sigaction(SIGSEGV, &action, NULL);
        }
    }
    char name[64];
    int never[2];
    snprintf(name, sizeof name, "ready.%s", arguments[0]);
    if (pipe(never) == 0 && mkdir(name, 0755) == 0 && read(never[0], name, 1) < 0)
        abort();
}

// As a container's starter does: it outlives a signal, and then repeats the one that ended its
// child.
static void run_wrapped(void)
{
    int status = 0;
    if (fork() == 0)
        _exit(execvp(arguments[0], arguments));
    signal(SIGABRT, SIG_IGN);
    wait(&status);
    raise_again(WTERMSIG(status));
}

// COUNT children abort one after another, and then so does this process.
static void abort_after_children(void)
{
    for (long i = strtol(arguments[0], NULL, 10); i > 0; i--) {
        if (fork() == 0)
            call_abort();
        wait(NULL);
    }
    abort();
}

__attribute__((noinline)) static void descend(long depth)
{
    volatile long left = depth;
    if (left)
        descend(left - 1);
    else
        write_to_null();
    left = 0;
}

// COUNT children fault at one instruction, with up to 50 different stacks.
static void fault_by_many_paths(void)
{
    for (long i = strtol(arguments[0], NULL, 10); i > 0; i--) {
        if (fork() == 0)
            descend(i % 50);
        wait(NULL);
    }
}

// COUNT children take MIB of memory each, one after another, and keep it until one is killed.
static void start_workers(void)
{
    const size_t size = strtoul(arguments[1], NULL, 10) << 20;
    int ready[2];
    for (long i = strtol(arguments[0], NULL, 10); i > 0 && pipe(ready) == 0; i--) {
        if (fork() == 0) {
            prctl(PR_SET_NAME, "worker");
            prctl(PR_SET_PDEATHSIG, SIGTERM);
            char *volatile block = malloc(size);
            memset(block, 1, size);
            close(ready[1]);
            pause();
        }
        close(ready[1]);
        if (read(ready[0], &(char){0}, 1) < 0 || waitpid(-1, NULL, WNOHANG) > 0)
            break;
    }
    // The others stay until the test has seen the record.
    while (access("finish", F_OK) < 0)
        usleep(50000);
}

// Runs off the end of a large array, into a read-only page of the C library's file.
static void overrun_into_library(void)
{
    const size_t size = 1 << 20;
    Dl_info library;
    char *array = mmap(NULL, 2 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!dladdr(dlsym(RTLD_DEFAULT, "puts"), &library) ||
        mmap(array + size, size, PROT_READ, MAP_PRIVATE | MAP_FIXED,
             open(library.dli_fname, O_RDONLY | O_CLOEXEC), 0) == MAP_FAILED)
        return;
    for (volatile char *at = array;; at += 5000)
        *at = 1;
}

// Writes to ADDRESS, or to a constant.
static void write_to_address(void)
{
    const uintptr_t constant = (uintptr_t) "constant";
    *(volatile char *)(arguments[0] ? strtoul(arguments[0], NULL, 0) : constant) = 1;
}

static void exhaust_memory(void)
{
    for (char *volatile block; (block = malloc(1 << 20));)
        memset(block, 1, 1 << 20);
    exit(1);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*act)(void);
    } modes[] = {
        {"segfault", write_to_null},
        {"linger", fault_after_a_while},
        {"await", fault_at_end_of_input},
        {"abort", call_abort},
        {"double-free", free_twice},
        {"reraise", fault_and_reraise},
        {"handler-exits", fault_and_exit},
        {"survive", survive_fault_and_fail},
        {"threads", fault_in_threads},
        {"undumpable", fault_undumpable},
        {"children", fault_in_children},
        {"orphan", fault_in_orphan},
        {"library", fault_in_library},
        {"grow", exhaust_memory},
        {"workers", start_workers},
        {"overrun", overrun_into_library},
        {"write", write_to_address},
        {"handles", handle_sent_signal},
        {"wraps", run_wrapped},
        {"aborts-last", abort_after_children},
        {"paths", fault_by_many_paths},
    };
    for (size_t i = 0; argc > 1 && i < sizeof modes / sizeof *modes; i++) {
        if (strcmp(argv[1], modes[i].name) == 0) {
            arguments = argv + 2;
            modes[i].act();
            return 0;
        }
    }
    fputs("usage: victim MODE [ARGUMENT]\n", stderr);
    return 2;
}
