// SPDX-License-Identifier: GPL-2.0-or-later
// A function's name as its author wrote it.
#pragma once

// Undoes the mangling of C++, of Rust and of gfortran's modules, and drops what the compiler and
// linker add, such as ".cold" and "@GLIBC_2.2.5". Returns a new string of bounded length, or null
// for null.
char *demangle(const char *symbol);
