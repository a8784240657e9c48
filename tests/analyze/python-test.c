// SPDX-License-Identifier: GPL-2.0-or-later
// The reader of Python's frames on damaged memory. Real Pythons judge its offsets, in the live
// tests.
#include "lib/cleanup.h"
#include "tests/analyze/python-memory.h"
#include "tests/harness/unit.h"

static char memory[PYTHON_MEMORY_BYTES];

// Any frame that is given has the right names, and the right line or none.
static void assert_nothing_is_wrong(const struct python_stack *stack)
{
    ck_assert_uint_le(stack->frames.count, PYTHON_MEMORY_FRAMES);
    VECTOR_FOREACH(frame, &stack->frames) {
        ck_assert_str_eq(frame->file, "a.py");
        ck_assert_str_eq(frame->function, "\u03c0");
        ck_assert(frame->line == 12 || frame->line == 0);
    }
}

START_TEST(a_circle_of_frames_is_read_once)
{
    const struct python_version *version = &python_versions[_i];
    python_memory_make(memory, version);
    put_pointer(memory, PYTHON_MEMORY_BYTES - FRAME_SIZE + (size_t)version->previous, AT_FRAMES);
    AUTO(python_stack_free)
    struct python_stack stack = python_memory_read(memory, sizeof memory, version);
    assert_nothing_is_wrong(&stack);
    ck_assert_uint_eq(stack.frames.count, PYTHON_MEMORY_FRAMES);
    ck_assert_int_eq(stack.frames.items[0].line, 12);
    ck_assert(!stack.complete);
}
END_TEST

// An overrun writes a run of one byte, or of one number.
START_TEST(an_overrun_anywhere_gives_no_wrong_frame)
{
    const struct python_version *version = &python_versions[_i];
    unsigned seed = (unsigned)_i;
    for (size_t start = 0; start < sizeof memory; start += 8) {
        python_memory_make(memory, version);
        const size_t length = 8 * (8 + (size_t)rand_r(&seed) % 16);
        memset(memory + start, 0x80 | rand_r(&seed), MIN(length, sizeof memory - start));
        AUTO(python_stack_free)
        struct python_stack stack = python_memory_read(memory, sizeof memory, version);
        assert_nothing_is_wrong(&stack);
    }
}
END_TEST

START_TEST(memory_that_is_cut_short_is_not_called_complete)
{
    const struct python_version *version = &python_versions[_i];
    python_memory_make(memory, version);
    for (size_t length = 0; length <= sizeof memory; length += 8) {
        AUTO(python_stack_free)
        struct python_stack stack = python_memory_read(memory, length, version);
        assert_nothing_is_wrong(&stack);
        ck_assert(!stack.complete || stack.frames.count == PYTHON_MEMORY_FRAMES);
    }
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_circle_of_frames_is_read_once, 0, PYTHON_VERSION_COUNT);
    tcase_add_loop_test(tests, an_overrun_anywhere_gives_no_wrong_frame, 0, PYTHON_VERSION_COUNT);
    tcase_add_loop_test(tests, memory_that_is_cut_short_is_not_called_complete, 0,
                        PYTHON_VERSION_COUNT);
}
