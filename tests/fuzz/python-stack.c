// SPDX-License-Identifier: GPL-2.0-or-later
// Input: a byte that chooses the version, then bytes to XOR onto the memory of a sound Python
// thread. So every input starts from a stack that can be read.
#include <assert.h>

#include "lib/cleanup.h"
#include "lib/macros.h"
#include "tests/analyze/python-memory.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    if (!length)
        return 0;
    const struct python_version *version = &python_versions[*bytes % PYTHON_VERSION_COUNT];
    const size_t size = MAX(length - 1, PYTHON_MEMORY_BYTES);
    AUTO_FREE char *memory = xcalloc(size, 1);
    python_memory_make(memory, version);
    for (size_t i = 1; i < length; i++)
        memory[i - 1] = (char)(memory[i - 1] ^ bytes[i]);
    AUTO(python_stack_free) struct python_stack stack = python_memory_read(memory, size, version);
    assert(stack.frames.count <= PYTHON_MOST_FRAMES);
    VECTOR_FOREACH(frame, &stack.frames)
        assert(frame->line >= 0 && frame->function &&
               strlen(frame->file) <= (size_t)4 * PYTHON_LONGEST_TEXT);
    return 0;
}
