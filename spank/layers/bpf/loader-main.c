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

#define EARLY_EXIT_PROGRAM "crashlog_early"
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

// The tracepoint moved ahead of the release of memory when it gained its second argument.
static int has_memory_at_exit(struct error *error)
{
    struct btf *kernel = btf__parse("/sys/kernel/btf/vmlinux", NULL);
    if (is_error(kernel))
        return error_sys(error, "the kernel has no BTF in /sys/kernel/btf/vmlinux");
    const int id = btf__find_by_name(kernel, "btf_trace_sched_process_exit");
    const struct btf_type *type = id > 0 ? btf__type_by_id(kernel, (unsigned)id) : NULL;
    while (type && (btf_is_typedef(type) || btf_is_ptr(type)))
        type = btf__type_by_id(kernel, type->type);
    const bool has_it = type && btf_vlen(type) > 2; // the first is the tracer's own
    btf__free(kernel);
    return has_it;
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

static int load(struct probe_registry *registry, bool hooks_early_exit, struct error *error)
{
    registry->count = 0;
    struct bpf_object *opened = bpf_object__open_mem(object_bytes, sizeof object_bytes, NULL);
    if (is_error(opened))
        return error_sys(error, "libbpf cannot read the programs");
    object = opened;
    struct bpf_program *early = bpf_object__find_program_by_name(object, EARLY_EXIT_PROGRAM);
    bpf_program__set_autoload(early, hooks_early_exit);
    const int failure = bpf_object__load(object);
    errno = -failure;
    if (failure)
        return error_sys(error, "the kernel refuses the BPF programs");
    for (size_t i = 0; i < PROBE_MAP_COUNT; i++)
        if (add_id(registry, bpf_object__find_map_fd_by_name(object, map_names[i]), error) < 0)
            return -1;

    struct bpf_program *program;
    bpf_object__for_each_program(program, object)
    {
        if (program == early && !hooks_early_exit)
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
    const int has_memory = has_memory_at_exit(error);
    if (has_memory < 0)
        return NULL;
    if (!has_memory && !fentry_may_deadlock() && load(registry, true, error) == 0)
        return "BPF works";
    unload();
    if (load(registry, false, error) < 0)
        return NULL;
    return has_memory ? "BPF works"
                      : "BPF works, but without fentry: a crash that ends in exit may be missed";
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
