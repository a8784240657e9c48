// SPDX-License-Identifier: GPL-2.0-or-later
// The kernel's core_pattern, read as the kernel reads it. See core(5).
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "lib/strbuf.h"

struct core_pattern {
    char text[256]; // the kernel keeps 128 bytes
    bool uses_pid;  // core_uses_pid
};

enum core_destination {
    CORE_TO_FILE,
    CORE_TO_NOWHERE,
    CORE_TO_SYSTEMD,
    CORE_TO_APPORT,
    CORE_TO_ABRT,
    CORE_TO_OTHER_HANDLER,
};

// What the specifiers stand for. A number that is negative, or a text that is null, is not known.
struct core_values {
    int64_t pid, tid;           // %p and %i
    int64_t host_pid, host_tid; // %P and %I
    int64_t uid, gid, signal, dump_mode;
    uint64_t limit;
    const char *host, *thread_name, *executable;
};

// This host's setting. If it cannot be read, the kernel's default.
struct core_pattern core_pattern_read(void);

enum core_destination core_pattern_destination(const struct core_pattern *pattern);

// Whether the pattern has this specifier, such as 'p'.
bool core_pattern_has(const struct core_pattern *pattern, char specifier);

// The core file's name as a pattern for fnmatch(), for the caller to free. It has a * for each
// value that is not known, which %t and %C never are.
char *core_pattern_expand(const struct core_pattern *pattern, const struct core_values *values);

// Appends where cores go: "to systemd-coredump", "to files named core in the working directory".
void core_pattern_describe(struct strbuf *out, const struct core_pattern *pattern);
