// SPDX-License-Identifier: GPL-2.0-or-later
// Allocation that ends the program when memory runs out. Not for code loaded into Slurm's daemons.
#pragma once

#include <stdarg.h>
#include <stddef.h>

#include "lib/macros.h"

#define RETURNS_NONNULL __attribute__((returns_nonnull))

// The status to exit with when memory runs out; EXIT_FAILURE unless the command sets another.
extern int xalloc_exit_status;

_Noreturn void xalloc_die(void);

void *xcalloc(size_t count, size_t size) RETURNS_NONNULL;
void *xreallocarray(void *old, size_t count, size_t size) RETURNS_NONNULL;

// Returns `items`, moved if need be so that *capacity is at least `needed`. Growth is geometric.
void *xgrow(void *items, size_t *capacity, size_t needed, size_t size) RETURNS_NONNULL;

// A copy of `text`, or null if `text` is null.
char *xstrdup(const char *text);
char *xstrndup(const char *text, size_t length) RETURNS_NONNULL;
char *xasprintf(const char *format, ...) PRINTF_LIKE(1) RETURNS_NONNULL;
char *xvasprintf(const char *format, va_list arguments) VPRINTF_LIKE(1) RETURNS_NONNULL;
