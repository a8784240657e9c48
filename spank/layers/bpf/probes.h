// SPDX-License-Identifier: GPL-2.0-or-later
// The node's one copy of the BPF programs, shared without libbpf and without pinning.
//
// crashlog-bpf loads them and names their ids in a file in run_dir. slurmd and each step then hold
// descriptors of their own, so the programs go when the last of those has, however it ends.
#pragma once

#include <stdint.h>

#include "spank/protocol/options.h"

enum probe_map {
    PROBE_STEPS,
    PROBE_FREED,
    PROBE_CRASHES,
    PROBE_PAGES,
    PROBE_DOORBELL,
    PROBE_MAP_COUNT
};

#define PROBE_MOST_OBJECTS 13

// What crashlog-bpf prints, and the file holds.
struct probe_registry {
    uint32_t version;                 // PROBES_VERSION
    uint32_t count;                   // 0 if they could not be loaded
    uint32_t ids[PROBE_MOST_OBJECTS]; // the maps, then the links
    char boot_id[40];                 // ids start again at each boot
    char failure[256];
};

struct probes {
    int fds[PROBE_MOST_OBJECTS];
    uint32_t count;
};

// Takes hold of the programs, loading them if nobody has. A load that has failed before is tried
// again only with `retry`.
int probes_acquire(struct probes *probes, const struct capture_options *options, bool retry,
                   struct error *error);

void probes_release(struct probes *probes);

// These return 0, or -1 with errno set.
int probes_lookup(int map, const void *key, void *value);
int probes_update(int map, const void *key, const void *value);
int probes_replace(int map, const void *key, const void *value); // only if the key is there
int probes_delete(int map, const void *key);
int probes_next_key(int map, const void *key, void *next); // the first if `key` is null
