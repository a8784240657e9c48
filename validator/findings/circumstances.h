// SPDX-License-Identifier: GPL-2.0-or-later
// What a rule may depend on, besides the version. Each has a bit of its own, so a check of one
// family cannot satisfy a rule of another by accident.
#pragma once

#include <stdint.h>

enum {
#define CIRCUMSTANCE(name, ...) BIT_OF_##name,
#include "validator/findings/circumstances.def"
#undef CIRCUMSTANCE
    CIRCUMSTANCE_COUNT
};
_Static_assert(CIRCUMSTANCE_COUNT <= 64, "a set of circumstances has 64 bits");

// A set of them. It is wider than `unsigned`, so -Wconversion refuses to keep one in that.
enum circumstances {
#define CIRCUMSTANCE(name, ...) name = UINT64_C(1) << BIT_OF_##name,
#include "validator/findings/circumstances.def"
#undef CIRCUMSTANCE
};
