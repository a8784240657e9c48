// SPDX-License-Identifier: GPL-2.0-or-later
// What a postmortem takes from slurmctld's log.
#include "tests/harness/unit.h"
#include "tests/postmortem/properties.h"

#define START "[2026-01-01T00:00:00.000] slurmctld version 22.05.8 started on cluster test\n"

static const struct {
    const char *log;
    const char *fatal;
    size_t errors;
} runs[] = {
    {START "error: a\nerror: a\nfine\nfatal: b\nslurmscriptd: error: gone\n", "fatal: b", 1},
    {START "error: a\nfatal: b\n" START "Running as primary controller\n", NULL, 0},
    {START "error: a\nsched: error: b\nfine\n", NULL, 2},
    {START "a comment said fatal: b\n", NULL, 0},
    {"slurmctld.service: Main process exited, code=killed, status=9/KILL\n", NULL, 1},
    {"", NULL, 0},
};

START_TEST(takes_only_the_last_run)
{
    AUTO(crash_free) struct crash crash = {0};
    last_run_parse(&crash, xstrdup(runs[_i].log));
    ck_assert_pstr_eq(crash.fatal, runs[_i].fatal);
    ck_assert_uint_eq(crash.last_errors.count, runs[_i].errors);
}
END_TEST

static const struct {
    const char *line;
    uint32_t job_id;
    const char *file;
} lines[] = {
    {"fatal: no nodes for JobId=12", 12, NULL},
    {"fatal: JobId=10_2(31) is bad", 31, NULL},
    {"fatal: JobId=10+1(11) is bad", 11, NULL},
    {"fatal: JobId=10_*", 10, NULL},
    {"fatal: StepId=7.batch is bad", 7, NULL},
    {"fatal: job 99999999999 is bad", 0, NULL},
    {"fatal: cronjob 5", 0, NULL},
    {"fatal: Incomplete job state save file", 0, "job_state"},
    {"fatal: Incomplete node data checkpoint file", 0, "node_state"},
    {"fatal: Can not recover assoc_usage state", 0, "assoc_usage"},
};

START_TEST(finds_the_job_or_the_file_of_a_line)
{
    const struct state_kind *kind = last_run_file_in(lines[_i].line);
    ck_assert_uint_eq(last_run_job_in(lines[_i].line), lines[_i].job_id);
    ck_assert_pstr_eq(kind ? kind->name : NULL, lines[_i].file);
}
END_TEST

START_TEST(holds_for_spoiled_logs)
{
    unsigned seed = (unsigned)_i;
    for (size_t round = 0; round < 500; round++) {
        AUTO_FREE char *text = xasprintf("%s%s", runs[round % ARRAY_SIZE(runs)].log,
                                         lines[round % ARRAY_SIZE(lines)].line);
        const size_t length = strlen(text);
        // NOLINTBEGIN(cert-msc30-c,cert-msc50-cpp): the seed is to repeat
        for (int spoiled = 0; spoiled < 3; spoiled++)
            text[(size_t)rand_r(&seed) % length] = (char)rand_r(&seed);
        // NOLINTEND(cert-msc30-c,cert-msc50-cpp)
        ck_assert(last_run_properties_hold((const uint8_t *)text, length));
    }
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, takes_only_the_last_run, 0, ARRAY_SIZE(runs));
    tcase_add_loop_test(tests, finds_the_job_or_the_file_of_a_line, 0, ARRAY_SIZE(lines));
    tcase_add_loop_test(tests, holds_for_spoiled_logs, 0, 8);
}
