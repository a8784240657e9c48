// SPDX-License-Identifier: GPL-2.0-or-later
// Turns what the BPF programs left in their maps into a crash.
#pragma once

#include "spank/layers/bpf/programs/shared.h"
#include "spank/watcher/crash.h"

// Reads the crash's pages from their map. Its files are added to `files`.
struct crash *pages_decode(int map, uint64_t key, const struct probe_crash *raw,
                           struct crash_files *files);

// Adds another thread of the process, whose pages are under `key`.
void pages_add_thread(struct crash *crash, const struct probe_crash *raw, int map, uint64_t key,
                      const struct probe_crash *raw_thread, struct crash_files *files);

// Takes what is known only once the process has ended.
void pages_note_end(struct crash *crash, const struct probe_crash *raw);

void pages_delete(int map, uint64_t key, const struct probe_crash *raw);

// A time of the programs' as nanoseconds since the epoch. 0 stays 0.
int64_t pages_epoch_ns(uint64_t monotonic_ns);

struct handled_fault pages_decode_fault(const struct probe_fault *raw);
