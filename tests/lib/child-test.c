// SPDX-License-Identifier: GPL-2.0-or-later
#include <signal.h>
#include <string.h>

#include "lib/child.h"
#include "tests/harness/unit.h"

static struct child_plan shell(const char *script)
{
    static const char *argv[] = {"sh", "-c", NULL, NULL};
    argv[2] = script;
    return (struct child_plan){.argv = argv, .out = CHILD_CAPTURE, .err = CHILD_CAPTURE};
}

START_TEST(a_program_gives_its_status_and_both_streams)
{
    signal(SIGCHLD, SIG_IGN);
    const struct child_plan plan = shell("cat; head -c 300000 /dev/zero; echo why >&2; exit 7");
    AUTO_CHILD struct child child = CHILD_INIT;
    ck_assert_int_eq(child_run(&child, &plan, NULL), 7);
    ck_assert_uint_eq(child.out.text.length, 300000);
    ck_assert_str_eq(strbuf_text(&child.err.text), "why\n");
}
END_TEST

START_TEST(a_program_that_cannot_be_run_is_named_with_the_reason)
{
    AUTO_CHILD struct child child = CHILD_INIT;
    struct error error;
    const struct child_plan plan = {.argv = (const char *[]){"/no/such/program", NULL}};
    ck_assert_int_eq(child_run(&child, &plan, &error), -1);
    ck_assert_int_eq(error.errnum, ENOENT);
    ck_assert_str_eq(error.text, "cannot run /no/such/program: No such file or directory");
}
END_TEST

// The pipe's end is read only when every process that inherited it has gone.
START_TEST(nothing_that_the_child_started_outlives_it_or_its_time_limit)
{
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    struct child_plan plan = shell(_i ? "sleep 600 & sleep 600" : "sleep 600 & exit 0");
    plan.timeout_ms = _i ? 50 : 0;
    AUTO_CHILD struct child child = CHILD_INIT;
    struct error error = {0};
    ck_assert_int_eq(child_run(&child, &plan, &error), -_i);
    ck_assert_int_eq(error.errnum, _i ? ETIMEDOUT : 0);
    close(ends[1]);
    ck_assert_int_eq(read(ends[0], &(char){0}, 1), 0);
}
END_TEST

START_TEST(output_past_the_limit_is_cut)
{
    struct child_plan plan = shell("exec yes");
    plan.most_output = 4;
    AUTO_CHILD struct child child = CHILD_INIT;
    ck_assert_int_ne(child_run(&child, &plan, NULL), 0);
    ck_assert_str_eq(strbuf_text(&child.out.text), "y\ny\n");
}
END_TEST

static int act(void *context, struct error *error)
{
    int *number = context;
    if (*number == 1)
        return error_set(error, "it went wrong");
    if (*number == 2)
        _exit(EXIT_SUCCESS);
    if (*number == 3)
        raise(SIGKILL);
    printf("hello");
    *number = 42;
    return 1000;
}

START_TEST(a_function_gives_its_result_and_context_or_says_why_not)
{
    static const char *const reasons[] = {"", "it went wrong", "act ended before it was done",
                                          "act was ended by signal 9 (Killed)"};
    int number = _i;
    const struct child_plan plan = {.name = "act",
                                    .function = act,
                                    .context = &number,
                                    .context_size = sizeof number,
                                    .out = CHILD_CAPTURE};
    AUTO_CHILD struct child child = CHILD_INIT;
    struct error error = {0};
    ck_assert_int_eq(child_run(&child, &plan, &error), _i ? -1 : 1000);
    ck_assert_int_eq(number, _i ? _i : 42);
    ck_assert_str_eq(strbuf_text(&child.out.text), _i ? "" : "hello");
    ck_assert_str_eq(error.text, reasons[_i]);
}
END_TEST

START_TEST(a_function_may_prepare_for_a_program)
{
    struct child_plan plan = shell("echo ' there'");
    plan.function = act;
    plan.context = &(int){0};
    AUTO_CHILD struct child child = CHILD_INIT;
    ck_assert_int_eq(child_run(&child, &plan, NULL), 0);
    ck_assert_str_eq(strbuf_text(&child.out.text), "hello there\n");
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, a_program_gives_its_status_and_both_streams);
    tcase_add_test(tests, a_program_that_cannot_be_run_is_named_with_the_reason);
    tcase_add_loop_test(tests, nothing_that_the_child_started_outlives_it_or_its_time_limit, 0, 2);
    tcase_add_test(tests, output_past_the_limit_is_cut);
    tcase_add_loop_test(tests, a_function_gives_its_result_and_context_or_says_why_not, 0, 4);
    tcase_add_test(tests, a_function_may_prepare_for_a_program);
}
