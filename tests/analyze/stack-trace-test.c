// SPDX-License-Identifier: GPL-2.0-or-later
// lib/debug's entry point, on a real process.
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "lib/cleanup.h"
#include "lib/debug/stack_trace.h"
#include "tests/harness/unit.h"

static int compare_and_abort(const void *left, const void *right)
{
    if (left != right)
        abort();
    return 0;
}

static bool has_function(const struct stack_trace *trace, const char *name)
{
    VECTOR_FOREACH(frame, &trace->frames)
        if (frame->function && !strcmp(frame->function, name))
            return true;
    return false;
}

START_TEST(follows_a_stopped_thread_through_the_c_library)
{
    const pid_t child = fork();
    if (child == 0) {
        if (!ptrace(PTRACE_TRACEME, 0, NULL, NULL))
            qsort((int[]){1, 2}, 2, sizeof(int), compare_and_abort);
        _exit(0);
    }
    int status = 0;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    if (WIFEXITED(status)) // qemu-user has no ptrace
        return;
    AUTO(stack_trace_free) struct stack_trace trace = {0};
    struct error error;
    const int result = stack_trace_of_thread(&trace, child, &error);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    ck_assert_msg(result == 0, "%s", error.text);
    ck_assert_int_eq(trace.signal, SIGABRT);
    ck_assert(has_function(&trace, "compare_and_abort") && has_function(&trace, "main"));
    ck_assert(trace.complete);
}
END_TEST

START_TEST(refuses_what_is_no_stopped_thread)
{
    struct stack_trace trace = {0};
    struct error error;
    ck_assert_int_eq(stack_trace_of_thread(&trace, getpid(), &error), -1);
    ck_assert_ptr_nonnull(strstr(error.text, "cannot read the registers"));
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, follows_a_stopped_thread_through_the_c_library);
    tcase_add_test(tests, refuses_what_is_no_stopped_thread);
}
