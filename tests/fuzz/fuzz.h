// SPDX-License-Identifier: GPL-2.0-or-later
// What libFuzzer calls.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Tries one input, and returns 0. A broken promise is an abort().
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);
