// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/layers/bpf/probes.h"

#include <linux/bpf.h>
#include <poll.h>
#include <string.h>
#include <sys/syscall.h>

#include "lib/file.h"
#include "lib/timestamp.h"
#include "lib/xalloc.h"
#include "spank/layers/bpf/probes-version.h"
#include "spank/watcher/helper.h"
#include "spank/watcher/quota.h"

#define LOAD_SECONDS 60
#define LOCK_RETRY_MS 10
#define LINK_GET_FD_BY_ID 30 // newer than some of the headers that we build against

static int call(int command, union bpf_attr *attributes)
{
    return (int)syscall(SYS_bpf, command, attributes, sizeof *attributes);
}

static int call_on_map(int command, int map, const void *key, const void *value, uint64_t flags)
{
    union bpf_attr attributes;
    memset(&attributes, 0, sizeof attributes);
    attributes.map_fd = (uint32_t)map;
    attributes.key = (uintptr_t)key;
    attributes.value = (uintptr_t)value;
    attributes.flags = flags;
    return call(command, &attributes);
}

int probes_lookup(int map, const void *key, void *value)
{
    return call_on_map(BPF_MAP_LOOKUP_ELEM, map, key, value, 0);
}

int probes_update(int map, const void *key, const void *value)
{
    return call_on_map(BPF_MAP_UPDATE_ELEM, map, key, value, BPF_ANY);
}

int probes_replace(int map, const void *key, const void *value)
{
    return call_on_map(BPF_MAP_UPDATE_ELEM, map, key, value, BPF_EXIST);
}

int probes_delete(int map, const void *key)
{
    return call_on_map(BPF_MAP_DELETE_ELEM, map, key, NULL, 0);
}

int probes_next_key(int map, const void *key, void *next)
{
    return call_on_map(BPF_MAP_GET_NEXT_KEY, map, key, next, 0);
}

void probes_release(struct probes *probes)
{
    while (probes->count)
        close(probes->fds[--probes->count]);
}

static bool take_hold(struct probes *probes, const struct probe_registry *registry)
{
    for (uint32_t i = 0; i < MIN(registry->count, PROBE_MOST_OBJECTS); i++) {
        union bpf_attr attributes;
        memset(&attributes, 0, sizeof attributes);
        attributes.start_id = registry->ids[i];
        const int fd =
            call(i < PROBE_MAP_COUNT ? BPF_MAP_GET_FD_BY_ID : LINK_GET_FD_BY_ID, &attributes);
        if (fd < 0) {
            const int reason = errno;
            probes_release(probes);
            errno = reason;
            return false;
        }
        probes->fds[probes->count++] = fd;
    }
    return probes->count > PROBE_MAP_COUNT;
}

static void read_boot_id(struct probe_registry *registry)
{
    AUTO_CLOSE int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    file_pread_all(fd, registry->boot_id, sizeof registry->boot_id, 0);
}

static bool read_registry(int fd, struct probe_registry *registry)
{
    struct probe_registry now = {0};
    read_boot_id(&now);
    return file_pread_all(fd, registry, sizeof *registry, 0) == sizeof *registry &&
           memcmp(registry->boot_id, now.boot_id, sizeof now.boot_id) == 0;
}

// The loader keeps the programs until its stdin closes.
static void load(struct probes *probes, struct probe_registry *registry)
{
    *registry = (struct probe_registry){.failure = "crashlog-bpf did not answer"};
    int ends[2] = {-1, -1};
    if (pipe2(ends, O_CLOEXEC) < 0)
        return;
    AUTO_CLOSE int input = ends[0];
    AUTO_CLOSE int input_writer = ends[1];
    const struct program program = helper_find("crashlog-bpf");
    AUTO_CLOSE int executable = program.fd;
    struct helper loader = HELPER_IDLE;
    helper_start(&loader, &(struct helper_plan){.program = &program,
                                                .arguments = (const char *[]){"--hold", NULL},
                                                .input = input,
                                                .analyses = -1,
                                                .slot = -1,
                                                .seconds = LOAD_SECONDS,
                                                .most_output = sizeof *registry});
    while (!helper_collect(&loader))
        poll(&(struct pollfd){.fd = loader.output.fd, .events = POLLIN}, 1, 1000);
    if (loader.output.text.length == sizeof *registry)
        memcpy(registry, loader.output.text.data, sizeof *registry);
    strbuf_free(&loader.output.text);
    if (registry->count && (registry->version != PROBES_VERSION || !take_hold(probes, registry)))
        *registry = (struct probe_registry){
            .failure = "the BPF programs cannot be shared, or crashlog-bpf is from another build"};
}

int probes_acquire(struct probes *probes, const struct capture_options *options, bool retry,
                   struct error *error)
{
    // An upgrade's programs run beside the old ones, which stay for as long as their steps.
    AUTO_FREE char *name = xasprintf("bpf-%08x", PROBES_VERSION);
    AUTO_CLOSE int file = quota_open_shared(options, name);
    AUTO_CLOSE int lock = -1;
    struct probe_registry registry;
    const int64_t deadline = timestamp_monotonic_ms() + LOAD_SECONDS * 1000L;
    // The file is read once more after the lock is won, as its last holder may have just loaded
    // them.
    while (file >= 0 && timestamp_monotonic_ms() < deadline) {
        const bool is_known = read_registry(file, &registry);
        if (is_known && take_hold(probes, &registry))
            return 0;
        // What this process may not do says nothing of the node, and must not go into the file.
        if (is_known && registry.count && errno == EPERM && !retry)
            return error_sys(error, "cannot open the BPF programs");
        if (is_known && !registry.count && !retry)
            return error_set(error, "%.255s", registry.failure);
        if (lock >= 0)
            break;
        lock = quota_take_sole_slot(options, name);
        if (lock < 0)
            timestamp_sleep_ms(LOCK_RETRY_MS);
    }
    if (lock < 0)
        return error_sys(error, "cannot use %s/%s", options->run_dir, name);
    load(probes, &registry);
    read_boot_id(&registry);
    file_write_all(file, &registry, sizeof registry);
    return probes->count ? 0 : error_set(error, "%.255s", registry.failure);
}
