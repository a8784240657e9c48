// SPDX-License-Identifier: GPL-2.0-or-later
// Tells the frames that are a program's own from those of what it runs on.
#pragma once

#include "spank/record/record.h"

// Whether the frame is in the C library, the loader, a system header, or the runtime or standard
// library of C++, Fortran, Rust or Go.
bool runtime_has_frame(const struct record_frame *frame);

// Whether the frames above the first of the program's own include one of these functions.
// `names` ends with null. C++ parameters and the C library's internal prefixes are ignored.
bool runtime_was_in(const struct record *record, const char *const *names);

// Whether the file is a library that holds only such frames.
bool runtime_has_module(const char *path);
