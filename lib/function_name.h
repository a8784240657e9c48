// SPDX-License-Identifier: GPL-2.0-or-later
// The names of C++ and Rust functions, made short enough to read.
#pragma once

// Returns a new string without the return type, parameters and template arguments:
// "std::map<>::operator[]". Any other language's name comes back as it is.
char *function_name_shorten(const char *name);
