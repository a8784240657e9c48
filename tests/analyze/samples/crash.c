// SPDX-License-Identifier: GPL-2.0-or-later
// Crashes, or pointedly does not, in the way that its argument names. Built without frame pointers.
#define _GNU_SOURCE
#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#define STAYS __attribute__((noipa))

// Volatile, so that the compiler cannot see the mistakes coming.
static volatile int zero;
static int *volatile nowhere;
static void *volatile block;

static inline __attribute__((always_inline)) void store(int *place)
{
    *place = 42; // FAULT
}

STAYS static void write_to(void *place)
{
    store(place); // INLINED CALL
}

STAYS static void null(void)
{
    write_to(nowhere + 2);
    zero = 0;
}

STAYS static void wild(void)
{
    write_to((void *)0x123456789000);
    zero = 0;
}

STAYS static void constant(void)
{
    static const int answer = 1;
    write_to((void *)&answer);
    zero = 0;
}

STAYS static int pong(int depth);

STAYS static int ping(int depth)
{
    volatile char local[200];
    local[0] = (char)depth;
    return zero ? 0 : pong(depth + 1) + local[0];
}

STAYS static int pong(int depth)
{
    volatile char local[120];
    local[0] = (char)depth;
    return zero ? 0 : ping(depth + 1) + local[0];
}

static void recursion(void)
{
    zero = ping(0);
}

static void *recursing_thread(void *unused)
{
    recursion();
    return unused;
}

static void thread_recursion(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, recursing_thread, NULL);
    pthread_join(thread, NULL);
}

STAYS static void large_frame(void)
{
    volatile char array[256 << 20];
    for (size_t i = 1 << 20; i < sizeof array; i++)
        array[i] = 1;
}

static void *large_frame_thread(void *unused)
{
    large_frame();
    zero = 0;
    return unused;
}

static void thread_large_frame(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, large_frame_thread, NULL);
    pthread_join(thread, NULL);
}

// Runs up off the top of the stack, which is no overflow although it ends near the stack pointer.
STAYS static void runaway_index(void)
{
    volatile char array[16];
    for (volatile char *at = array + zero;; at++)
        (void)*at;
}

STAYS static void null_call(void)
{
    ((void (*)(void))block)();
    zero = 0;
}

STAYS static void double_free(void)
{
    block = malloc(32);
    free(block);
    free(block);
    zero = 0;
}

STAYS static void assertion(void)
{
    assert(zero == 1);
}

STAYS static void give_up(void)
{
    abort();
}

STAYS static void smash(void)
{
    char name[8];
    memset(name, 'x', 24 + (size_t)zero);
    puts(name);
}

STAYS static void illegal(void)
{
#ifdef __aarch64__
    __asm__ volatile(".inst 0");
#else
    __asm__ volatile("ud2");
#endif
}

STAYS static void divide(void)
{
    zero = 7 / zero;
}

STAYS static void shortened_file(void)
{
    const int fd = open("shortened", O_RDWR | O_CREAT | O_TRUNC, 0600);
    write_to(mmap(NULL, 4096, PROT_WRITE, MAP_SHARED, fd, 0));
    zero = 0;
}

STAYS static void unchecked_malloc(void)
{
    for (;;)
        write_to(malloc(1 << 20));
}

static void secret(void)
{
    prctl(PR_SET_DUMPABLE, 0);
    assertion();
}

static void handle(int number, void (*handler)(int), int flags)
{
    static char stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
}

static void raise_again(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

static void abort_instead(int number)
{
    (void)number;
    abort();
}

static void exit_instead(int number)
{
    (void)number;
    _exit(174);
}

static void handler_raises(void)
{
    handle(SIGSEGV, raise_again, SA_NODEFER);
    wild();
}

static void handler_aborts(void)
{
    handle(SIGSEGV, abort_instead, SA_ONSTACK);
    wild();
}

static void handler_exits(void)
{
    handle(SIGSEGV, exit_instead, 0);
    wild();
}

static void handled_recursion(void)
{
    handle(SIGSEGV, raise_again, SA_ONSTACK | SA_NODEFER);
    recursion();
}

static void handled_abort(void)
{
    handle(SIGABRT, raise_again, SA_NODEFER);
    double_free();
}

static sigjmp_buf recovery;

static void recover(int number)
{
    siglongjmp(recovery, number);
}

static void survive(void)
{
    handle(SIGSEGV, recover, 0);
    if (!sigsetjmp(recovery, 1))
        null();
}

static void survive_and_fail(void)
{
    survive();
    exit(3);
}

static void survive_and_assert(void)
{
    survive();
    assertion();
}

static void linger(void)
{
    printf("%d\n", getpid());
    fflush(stdout);
    pause();
}

// Unblocks its signal first, as Julia's does.
static void hang(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    linger();
}

static void handler_hangs(void)
{
    handle(SIGABRT, hang, 0);
    double_free();
}

#define MODE(function)      \
    {                       \
#function, function \
    }

static const struct {
    const char *name;
    void (*run)(void);
} modes[] = {
    MODE(null),
    MODE(wild),
    MODE(constant),
    MODE(recursion),
    MODE(thread_recursion),
    MODE(large_frame),
    MODE(thread_large_frame),
    MODE(runaway_index),
    MODE(null_call),
    MODE(double_free),
    MODE(assertion),
    MODE(give_up),
    MODE(smash),
    MODE(illegal),
    MODE(divide),
    MODE(shortened_file),
    MODE(unchecked_malloc),
    MODE(secret),
    MODE(handler_raises),
    MODE(handler_aborts),
    MODE(handler_exits),
    MODE(handled_recursion),
    MODE(handled_abort),
    MODE(survive),
    MODE(survive_and_fail),
    MODE(survive_and_assert),
    MODE(linger),
    MODE(handler_hangs),
};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc > 1 && i < sizeof modes / sizeof *modes; i++) {
        if (!strcmp(argv[1], modes[i].name)) {
            modes[i].run();
            return 0;
        }
    }
    fputs("usage: crash MODE\n", stderr);
    return 2;
}
