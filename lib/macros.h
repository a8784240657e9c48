// SPDX-License-Identifier: GPL-2.0-or-later
// Small macros that every module needs.
#pragma once

#include <sys/param.h> // MIN and MAX

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define VPRINTF_LIKE(format_index) __attribute__((format(printf, format_index, 0)))

// -1, 0 or 1, as qsort wants, without the overflow of a subtraction.
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
