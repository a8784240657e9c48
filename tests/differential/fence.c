// SPDX-License-Identifier: GPL-2.0-or-later
// Preloaded into slurmctld, so that an access out of bounds always crashes it. Each small block
// that it allocates while it has job_state mapped ends at a page that cannot be touched. Fencing
// only those costs milliseconds, where valgrind costs seconds. A bit past the end of such a
// block's bitmap counts too. A crash prints its stack.
#include <dlfcn.h>
#include <execinfo.h>
#include <limits.h>
#include <malloc.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTBEGIN(*-reserved-identifier,cert-dcl*,readability-inconsistent-declaration-parameter-name)
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);

enum {
    SLOTS = 8192,
    LARGEST_FENCED = 256,
    MOST_FRAMES = 24,
    MOST_CPU_SECONDS = 5, // fifty times what a run takes: it ends an endless loop
};

static size_t page;
static char *arena; // a slot is a page for the block, and one for its fence
static atomic_size_t slots_used;
static _Thread_local __attribute__((tls_model("initial-exec"))) void *job_state;

static bool is_fenced(const void *block)
{
    return arena && (uintptr_t)block - (uintptr_t)arena < 2 * page * SLOTS;
}

// Slurm's loaders allocate through calloc.
void *calloc(size_t count, size_t size)
{
    const size_t length = count * size;
    if (!job_state || !length || count > LARGEST_FENCED || size > LARGEST_FENCED ||
        length > LARGEST_FENCED || slots_used >= SLOTS)
        return __libc_calloc(count, size);
    char *slot = arena + 2 * page * slots_used++;
    return mprotect(slot, page, PROT_READ | PROT_WRITE) == 0 ? slot + page - length : NULL;
}

void free(void *block)
{
    if (!is_fenced(block))
        __libc_free(block);
}

void *realloc(void *block, size_t size)
{
    if (!is_fenced(block))
        return __libc_realloc(block, size);
    const size_t length = page - (uintptr_t)block % page;
    void *moved = malloc(size);
    return moved ? memcpy(moved, block, length < size ? length : size) : NULL;
}

static bool is_job_state(int fd)
{
    char link[32];
    char path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    return readlink(link, path, sizeof path - 1) > 0 && strcmp(basename(path), "job_state") == 0;
}

void *mmap(void *address, size_t length, int protection, int flags, int fd, off_t offset)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    void *mapping = (void *)syscall(SYS_mmap, address, length, protection, flags, fd, offset);
    if (fd >= 0 && is_job_state(fd))
        job_state = mapping;
    return mapping;
}

int munmap(void *address, size_t length)
{
    if (address == job_state)
        job_state = NULL;
    return (int)syscall(SYS_munmap, address, length);
}
// NOLINTEND(*-reserved-identifier,cert-dcl*,readability-inconsistent-declaration-parameter-name)

// A bitmap fills whole words, so its fence stops no bit short of the next word.
static void check_bit(const int64_t *bitmap, int64_t bit)
{
    if (is_fenced(bitmap) && (bit < 0 || bit >= bitmap[1]))
        (void)*(volatile char *)(arena + page);
}

// Each function has two names, of which every release exports the longer.
#define CHECKED(type, name)                                     \
    type name(int64_t *bitmap, int64_t bit);                    \
    type name(int64_t *bitmap, int64_t bit)                     \
    {                                                           \
        static __typeof__(name) *real;                          \
        if (!real)                                              \
            *(void **)&real = dlsym(RTLD_NEXT, "slurm_" #name); \
        check_bit(bitmap, bit);                                 \
        return real(bitmap, bit);                               \
    }                                                           \
    __typeof__(name) slurm_##name __attribute__((alias(#name)))

CHECKED(int, bit_test);
CHECKED(void, bit_set);
CHECKED(void, bit_clear);

static void print_stack(int signal, siginfo_t *info, void *context)
{
    (void)context;
    void *frames[MOST_FRAMES];
    dprintf(STDERR_FILENO, "fence: %s\n", is_fenced(info->si_addr) ? "overrun" : "crash");
    backtrace_symbols_fd(frames, backtrace(frames, MOST_FRAMES), STDERR_FILENO);
    raise(signal);
}

__attribute__((constructor)) static void set_up(void)
{
    unsetenv("LD_PRELOAD");
    setrlimit(RLIMIT_CPU, &(struct rlimit){MOST_CPU_SECONDS, MOST_CPU_SECONDS});
    page = (size_t)getpagesize();
    arena = mmap(NULL, 2 * page * SLOTS, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (arena == MAP_FAILED)
        abort();
    void *frame;
    backtrace(&frame, 1); // loads the unwinder now, which is not safe in the handler
    const struct sigaction action = {.sa_sigaction = print_stack,
                                     .sa_flags = SA_SIGINFO | (int)SA_RESETHAND};
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGFPE, &action, NULL);
    sigaction(SIGBUS, &action, NULL);
}
