// SPDX-License-Identifier: GPL-2.0-or-later
// crashlog-bpf: loads and attaches the BPF programs. It is the only part that needs libbpf.
//
//   --probe    says whether that works, and with --verbose, what libbpf and the verifier said
//   --hold     prints a struct probe_registry, and keeps the programs until stdin closes
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "lib/cleanup.h"
#include "lib/command_line.h"
#include "lib/file.h"
#include "spank/layers/bpf/probes-version.h"
#include "spank/layers/bpf/probes.h"

#define WITHOUT_FENTRY "BPF works, but without fentry: "
#define MISSES_EXITS "a crash that ends in exit may be missed"
#define MISSES_UNLOADS "a library that was unloaded is not named"

#define MMAP_PROGRAM "crashlog_mmap"   // its tracepoint dates from Linux 5.7
#define HOST_PID_NAMESPACE 0xeffffffcU // its inode, which the kernel fixes

static const unsigned char object_bytes[] = {
#include "spank/layers/bpf/probes-bytes.h"
};

static const char *const map_names[PROBE_MAP_COUNT] = {
    [PROBE_STEPS] = "crashlog_steps",   [PROBE_FREED] = "crashlog_freed",
    [PROBE_CRASHES] = "crashlog_crash", [PROBE_PAGES] = "crashlog_pages",
    [PROBE_DOORBELL] = "crashlog_bell",
};

static struct bpf_object *object;
static struct bpf_link *links[PROBE_MOST_OBJECTS - PROBE_MAP_COUNT];
static size_t link_count;

// libbpf before 1.0 returns errors inside pointers.
static bool is_error(const void *pointer)
{
    const long code = libbpf_get_error(pointer);
    if (code)
        errno = (int)-code;
    return code || !pointer;
}

// The programs that only some kernels need, or can take.
enum optional_hook {
    HOOK_LOCK = 1,
    HOOK_UNMAP = 2,     // needs fentry
    HOOK_EARLY_EXIT = 4 // likewise
};

static bool is_wanted(const struct bpf_program *program, unsigned hooks)
{
    const char *name = bpf_program__name(program);
    return (strcmp(name, "crashlog_lock") != 0 || hooks & HOOK_LOCK) &&
           (strcmp(name, "crashlog_unmap") != 0 || hooks & HOOK_UNMAP) &&
           (strcmp(name, "crashlog_early") != 0 || hooks & HOOK_EARLY_EXIT);
}

// Negative if the kernel lacks the tracepoint.
static int count_arguments(const struct btf *kernel, const char *tracepoint_type)
{
    const int id = btf__find_by_name(kernel, tracepoint_type);
    const struct btf_type *type = id > 0 ? btf__type_by_id(kernel, (unsigned)id) : NULL;
    while (type && (btf_is_typedef(type) || btf_is_ptr(type)))
        type = btf__type_by_id(kernel, type->type);
    return type ? btf_vlen(type) - 1 : -1; // the first is the tracer's own
}

// sched_process_exit moved ahead of the release of memory when it gained its second argument. The
// tracepoints of mmap_lock became cheap when they lost one: the path of the memory cgroup.
static int choose_hooks(unsigned *hooks, struct error *error)
{
    struct btf *kernel = btf__parse("/sys/kernel/btf/vmlinux", NULL);
    if (is_error(kernel))
        return error_sys(error, "the kernel has no BTF in /sys/kernel/btf/vmlinux");
    *hooks = count_arguments(kernel, "btf_trace_mmap_lock_acquire_returned") == 3 ? HOOK_LOCK
                                                                                  : HOOK_UNMAP;
    if (count_arguments(kernel, "btf_trace_sched_process_exit") < 2)
        *hooks |= HOOK_EARLY_EXIT;
    btf__free(kernel);
    return 0;
}

// Releasing an fentry link waits for a tasks-RCU grace period, which before Linux 6.9 waits for
// every exiting process. A pid namespace's exiting init waits in turn for the link's last holder,
// so that neither ever ends.
static bool fentry_may_deadlock(void)
{
    struct stat own;
    struct utsname kernel;
    if (stat("/proc/self/ns/pid", &own) == 0 && own.st_ino == HOST_PID_NAMESPACE)
        return false;
    return uname(&kernel) < 0 || strverscmp(kernel.release, "6.9") < 0;
}

static void unload(void)
{
    while (link_count)
        bpf_link__destroy(links[--link_count]);
    bpf_object__close(TAKE(object, NULL));
}

static int add_id(struct probe_registry *registry, int fd, struct error *error)
{
    uint32_t info[2] = {0}; // the type and the id begin the description of a map or a link
    uint32_t size = sizeof info;
    if (bpf_obj_get_info_by_fd(fd, info, &size) < 0)
        return error_sys(error, "this kernel cannot share BPF links");
    registry->ids[registry->count++] = info[1];
    return 0;
}

static int load(struct probe_registry *registry, unsigned hooks, struct error *error)
{
    unload();
    registry->count = 0;
    struct bpf_object *opened = bpf_object__open_mem(object_bytes, sizeof object_bytes, NULL);
    if (is_error(opened))
        return error_sys(error, "libbpf cannot read the programs");
    object = opened;
    struct bpf_program *program;
    bpf_object__for_each_program(program, object)
    {
        bpf_program__set_autoload(program, is_wanted(program, hooks));
    }
    const int failure = bpf_object__load(object);
    errno = -failure;
    if (failure)
        return error_sys(error, "the kernel refuses the BPF programs");
    for (size_t i = 0; i < PROBE_MAP_COUNT; i++)
        if (add_id(registry, bpf_object__find_map_fd_by_name(object, map_names[i]), error) < 0)
            return -1;

    bpf_object__for_each_program(program, object)
    {
        if (!is_wanted(program, hooks))
            continue;
        struct bpf_link *link = bpf_program__attach(program);
        if (is_error(link) && errno == ENOENT && !strcmp(bpf_program__name(program), MMAP_PROGRAM))
            continue;
        if (is_error(link))
            return error_sys(error, "cannot attach %s", bpf_program__section_name(program));
        links[link_count++] = link;
        if (add_id(registry, bpf_link__fd(link), error) < 0)
            return -1;
    }
    return 0;
}

// Returns what is said of a success, or null.
static const char *load_best(struct probe_registry *registry, struct error *error)
{
    // Before 5.11, maps count as locked memory.
    setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY});
    unsigned wanted = 0;
    if (choose_hooks(&wanted, error) < 0)
        return NULL;
    const unsigned allowed = fentry_may_deadlock() ? wanted & HOOK_LOCK : wanted;
    unsigned hooks = allowed;
    while (load(registry, hooks, error) < 0) {
        if (!hooks)
            return NULL;
        hooks = (hooks - 1) & allowed; // the next smaller set of them
    }
    static const char *const lacking[] = {
        [0] = "BPF works",
        [HOOK_LOCK] = "BPF works, but " MISSES_UNLOADS,
        [HOOK_UNMAP] = WITHOUT_FENTRY MISSES_UNLOADS,
        [HOOK_EARLY_EXIT] = WITHOUT_FENTRY MISSES_EXITS,
        [HOOK_LOCK | HOOK_EARLY_EXIT] = WITHOUT_FENTRY MISSES_EXITS ", and " MISSES_UNLOADS,
        [HOOK_UNMAP | HOOK_EARLY_EXIT] = WITHOUT_FENTRY MISSES_EXITS ", and " MISSES_UNLOADS,
    };
    return lacking[wanted & ~hooks];
}

struct options {
    bool probes, holds, is_verbose;
};

static const struct option_row rows[] = {
    {"probe", 0, NULL, "say whether the BPF programs work on this node",
     OPTION_FLAG(struct options, probes)},
    {"verbose", 0, NULL, "also show the messages of the kernel's verifier",
     OPTION_FLAG(struct options, is_verbose)},
    // For the watcher: writes their ids to stdout, and keeps them loaded until stdin closes.
    {"hold", OPTION_FLAG(struct options, holds)},
    {0},
};

int main(int argc, char **argv)
{
    struct options options = {0};
    struct command_line line;
    if (command_line_parse(&line, rows, 0, &options, argc, argv, NULL) < 0 || line.operand_count ||
        line.wants_help || options.probes == options.holds) {
        puts("Usage: crashlog-bpf --probe [--verbose]");
        return line.wants_help ? EXIT_SUCCESS : 2;
    }
    if (!options.is_verbose)
        libbpf_set_print(NULL);

    struct probe_registry registry = {.version = PROBES_VERSION};
    struct error error;
    const char *success = load_best(&registry, &error);
    if (!success) {
        registry.count = 0;
        snprintf(registry.failure, sizeof registry.failure, "%s", error.text);
    }
    if (options.probes) {
        fprintf(success ? stdout : stderr, "%s\n", success ? success : error.text);
    } else if (file_write_all(STDOUT_FILENO, &registry, sizeof registry) == 0) {
        close(STDOUT_FILENO);
        while (read(STDIN_FILENO, &(char){0}, 1) > 0)
            continue;
    }
    unload();
    return success ? EXIT_SUCCESS : EXIT_FAILURE;
}
