// SPDX-License-Identifier: GPL-2.0-or-later
// What a snapshot holds of a process's address space.
#pragma once

#include <stdbool.h>

#include "spank/capture/batch.h"

// Copies bytes of the process's memory. Returns false unless all of them were captured.
bool space_read(const struct batch_crash *crash, uint64_t address, void *bytes, size_t length);

// The mapping that holds `address`, or null.
const struct batch_mapping *space_mapping(const struct batch_crash *crash, uint64_t address);

// Whether `address` is in a mapping that allows `access`.
bool space_allows(const struct batch_crash *crash, uint64_t address, enum snapshot_access access);
