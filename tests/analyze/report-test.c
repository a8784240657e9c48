// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/text.h"
#include "spank/analyze/report.h"
#include "tests/analyze/fixture.h"

enum {
    TASKS = 64
};

static struct record records[TASKS];

// Every task of a node crashes, in `kinds` different functions, with a stack `depth` deep.
static struct event_step crash_all(const char *function, int kinds, int depth)
{
    for (int rank = 0; rank < TASKS; rank++) {
        struct record *record = &records[rank];
        *record = record_init();
        record->job_id = FIXTURE_JOB;
        record->rank = record->pid = rank;
        record->time_us = rank == 5 ? 1 : 2 + rank;
        record->node = xstrdup("cn1");
        record->executable = xstrdup("/opt/model");
        record->signal = xstrdup("SIGSEGV");
        record->cause = CAUSE_NULL_POINTER;
        record->culprit_frame = 0;
        for (int i = 0; i < depth; i++)
            VECTOR_PUSH(
                &record->frames,
                (struct record_frame){.function = xasprintf("%d%s", rank % kinds, function)});
    }
    return (struct event_step){.crashes = TASKS,
                               .local_tasks = TASKS,
                               .node_count = 1,
                               .node = "cn1",
                               .report = EVENT_REPORT_BRIEF};
}

static void free_records(void)
{
    for (size_t i = 0; i < TASKS; i++)
        record_free(&records[i]);
}

static size_t count_lines(const struct strbuf *text)
{
    size_t lines = 0;
    for (size_t i = 0; i < text->length; i++)
        lines += text->data[i] == '\n';
    return lines;
}

START_TEST(like_ranks_are_told_once)
{
    const struct event_step step = crash_all("solve", 1, 1);
    AUTO_STRBUF struct strbuf text = {0};
    report_write(&text, &step, records, TASKS, "/srv/crash log");
    ck_assert_str_eq(text.data,
                     "crashlog: model crashed, ranks 0-63 on cn1: null-pointer, SIGSEGV in 0solve\n"
                     "crashlog:   first here: rank 5, pid 5\n"
                     "crashlog:     #0 0solve\n"
                     "crashlog:   core: none\n"
                     "crashlog: Details: slurm-crashlog info 7 --dir '/srv/crash log'\n");
}
END_TEST

START_TEST(three_thousand_nodes_fit_on_two_screens)
{
    struct event_step step = crash_all("solve", 1, 20);
    AUTO_STRBUF struct strbuf text = {0};
    step.crashes = step.local_tasks = _i ? 4 : 1;
    step.node_count = 3000;
    for (; step.node_index < step.node_count; step.node_index++)
        report_write(&text, &step, records, step.crashes, NULL);
    ck_assert_uint_le(count_lines(&text), 100);
    ck_assert(text_ends_with(text.data, "slurm-crashlog info 7\n"));
}
END_TEST

START_TEST(a_lone_failure_on_any_node_is_told)
{
    struct event_step step = crash_all("solve", 1, 20);
    AUTO_STRBUF struct strbuf text = {0};
    step.crashes = 1;
    step.node_count = 3000;
    step.node_index = 2999;
    report_write(&text, &step, records, 1, NULL);
    ck_assert_str_eq(text.data, "crashlog: model crashed, rank 0 on cn1: null-pointer, SIGSEGV in "
                                "0solve. Details: slurm-crashlog info 7\n");
}
END_TEST

START_TEST(hostile_names_stay_text_and_leave_room_for_the_last_line)
{
    char name[4000];
    memset(name, '\033', sizeof name);
    name[1] = '\n';
    name[sizeof name - 1] = '\0';
    struct event_step step = crash_all(name, TASKS, RECORD_MAX_FRAMES);
    AUTO_STRBUF struct strbuf text = {0};
    step.report = _i ? EVENT_REPORT_FULL : EVENT_REPORT_BRIEF;
    report_write(&text, &step, records, TASKS, NULL);
    ck_assert_uint_le(text.length, 16 * 1024);
    ck_assert_ptr_null(strchr(text.data, '\033'));
    for (const char *line = text.data; *line; line = strchr(line, '\n') + 1)
        ck_assert(text_starts_with(line, "crashlog: ") && strcspn(line, "\n") <= 160);
    assert_has(text.data, "more crashes on cn1");
    ck_assert(text_ends_with(text.data, "slurm-crashlog info 7\n"));
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, free_records);
    tcase_add_test(tests, like_ranks_are_told_once);
    tcase_add_loop_test(tests, three_thousand_nodes_fit_on_two_screens, 0, 2);
    tcase_add_test(tests, a_lone_failure_on_any_node_is_told);
    tcase_add_loop_test(tests, hostile_names_stay_text_and_leave_room_for_the_last_line, 0, 2);
}
