// SPDX-License-Identifier: GPL-2.0-or-later
// Without BPF a snapshot has no registers or stack, but a core has them. The core may hold
// anything.
#pragma once

#include "lib/debug/machine.h"
#include "lib/vector.h"

struct loaded_core {
    struct batch_crash crash; // points into the original crash, and into what follows
    VECTOR(struct batch_mapping) mappings;
    VECTOR(struct batch_memory) memory;
    void *bytes;
    size_t size;
};

// Makes core->crash a copy of *crash with the signal, registers, mappings and memory of the core
// behind an O_PATH descriptor. Returns false if it has no registers. *core must start as all
// zeroes, and be freed either way.
bool core_load(struct loaded_core *core, int found, const struct machine *machine,
               const struct batch_crash *crash);

// The same for a core that is in memory, which must outlive *core.
bool core_load_bytes(struct loaded_core *core, struct batch_bytes file,
                     const struct machine *machine, const struct batch_crash *crash);

void core_load_free(struct loaded_core *core);
