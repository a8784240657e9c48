// SPDX-License-Identifier: GPL-2.0-or-later
// Input: a byte for core_uses_pid, then the pattern, thread name, executable and host, with NULs.
#include <assert.h>
#include <string.h>

#include "lib/debug/core_pattern.h"
#include "lib/macros.h"
#include "lib/xalloc.h"
#include "tests/fuzz/fuzz.h"

static size_t count_slashes(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '/';
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    const char *parts[4];
    AUTO_FREE char *input = xcalloc(length + 1 + ARRAY_SIZE(parts), 1);
    memcpy(input, bytes, length);
    for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
        parts[i] = i ? parts[i - 1] + strlen(parts[i - 1]) + 1 : input + 1;

    struct core_pattern pattern = {.uses_pid = *input & 1};
    snprintf(pattern.text, sizeof pattern.text, "%s", parts[0]);
    struct core_values values = {
        .pid = 7, .tid = -1, .thread_name = parts[1], .executable = parts[2], .host = parts[3]};
    AUTO_FREE char *chosen = core_pattern_expand(&pattern, &values);
    values.thread_name = values.executable = values.host = "x";
    AUTO_FREE char *plain = core_pattern_expand(&pattern, &values);
    // No name that a user chooses adds a directory.
    assert(count_slashes(chosen) == count_slashes(plain));

    AUTO_STRBUF struct strbuf words = {0};
    core_pattern_describe(&words, &pattern);
    return 0;
}
