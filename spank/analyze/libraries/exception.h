// SPDX-License-Identifier: GPL-2.0-or-later
// What the stack shows of a C++ exception that nothing caught.
#pragma once

#include "lib/debug/unwind.h"

// Whether the C++ runtime had just printed that the exception was std::bad_alloc.
bool exception_is_bad_alloc(const struct unwound *stack, struct object_cache *objects,
                            const struct process_image *image);
