// SPDX-License-Identifier: GPL-2.0-or-later
// Seeded properties of what reads lists of ranks, nodes' answers and scontrol's output.
#include <string.h>

#include "spank/cli/live/answer.h"
#include "spank/protocol/event.h"
#include "spank/record/ranges.h"
#include "spank/store/job-status.h"
#include "tests/harness/unit.h"

enum {
    SEEDS = 200,
    NUMBERS = 64,
    NODES = 3
};

static unsigned below(unsigned *seed, unsigned limit)
{
    return (unsigned)rand_r(seed) % limit; // NOLINT(cert-msc30-c,cert-msc50-cpp): it must repeat
}

START_TEST(a_folded_list_names_exactly_what_was_added)
{
    unsigned seed = (unsigned)_i;
    bool is_member[NUMBERS] = {false};
    size_t distinct = 0;
    AUTO(ranges_free) struct ranges added = {0};
    for (unsigned left = below(&seed, 2 * NUMBERS); left; left--) {
        const unsigned number = below(&seed, NUMBERS);
        distinct += !TAKE(is_member[number], true);
        ranges_add(&added, number);
    }
    AUTO_STRBUF struct strbuf text = {0};
    ck_assert_uint_eq(ranges_fold(&text, &added), distinct);
    AUTO(ranges_free) struct ranges read = {0};
    ranges_add_text(&read, strbuf_text(&text));
    size_t runs = 0;
    for (unsigned number = 0; number < NUMBERS; number++) {
        ck_assert(ranges_contain(&read, number) == is_member[number]);
        runs += is_member[number] && (!number || !is_member[number - 1]);
    }
    ck_assert_uint_eq(read.count, runs);
}
END_TEST

START_TEST(a_list_is_read_up_to_its_first_fault_and_a_huge_range_is_cheap)
{
    AUTO(ranges_free) struct ranges ranges = {0};
    ranges_add_text(&ranges, "7,9-3,20");
    ranges_add_text(&ranges, "100-4294967295,4294967296");
    AUTO_STRBUF struct strbuf text = {0};
    ck_assert_uint_eq(ranges_fold(&text, &ranges), 4294967197);
    ck_assert_str_eq(text.data, "7,100-4294967295");
}
END_TEST

// The last node's answer is cut before its end.
START_TEST(answers_that_are_mixed_in_any_order_give_each_record_whole)
{
    unsigned seed = (unsigned)_i;
    char *json[NODES];
    size_t sent[NODES] = {0};
    for (int node = 0; node < NODES; node++)
        json[node] = xasprintf("{\"schema_version\":1,\"time_us\":1,\"job_id\":1,\"user_id\":0,"
                               "\"step_id\":\"0\",\"node\":\"n%d\",\"script\":\"a + b = .\"}",
                               node);
    AUTO_STRBUF struct strbuf text = {0};
    for (int done = 0; done < NODES;) {
        const unsigned node = below(&seed, NODES);
        const size_t length = strnlen(json[node] + sent[node], 1 + below(&seed, 30));
        if (!length) {
            strbuf_puts(&text, "srun: a remark\n");
            continue;
        }
        strbuf_printf(&text, EVENT_ANSWER_PREFIX "n%u %c%.*s\n", node, sent[node] ? '+' : '=',
                      (int)length, json[node] + sent[node]);
        sent[node] += length;
        done += !json[node][sent[node]];
        if (!json[node][sent[node]] && node < NODES - 1)
            strbuf_printf(&text, EVENT_ANSWER_PREFIX "n%u .\n", node);
    }
    AUTO(answer_free) struct answer answer = {0};
    answer_parse(&answer, text.data);
    ck_assert_uint_eq(answer.records.count, NODES - 1);
    VECTOR_FOREACH(record, &answer.records) {
        ck_assert_str_eq(record->script, "a + b = .");
        ck_assert(answer_has_node(&answer, record->node));
    }
    ck_assert(!answer_has_node(&answer, "n2"));
    for (int node = 0; node < NODES; node++)
        free(json[node]);
}
END_TEST

START_TEST(a_jobs_name_and_paths_change_none_of_its_other_fields)
{
    static const char *const words[] = {
        " JobState=TIMEOUT", " Reason=TimeLimit", " UserId=root(0)", " ExitCode=0:53",
        " BatchFlag=0",      " NodeList=x",       "JobId=9",         " "};
    unsigned seed = (unsigned)_i;
    AUTO_STRBUF struct strbuf name = {0};
    for (unsigned left = 1 + below(&seed, 6); left; left--)
        strbuf_puts(&name, words[below(&seed, ARRAY_SIZE(words))]);
    AUTO_FREE char *text = xasprintf(
        "JobId=7 JobName=%s\n   UserId=alice(1000) GroupId=a(1)\n   JobState=RUNNING Reason=None\n"
        "   Requeue=1 BatchFlag=1 ExitCode=0:0\n   ReqNodeList=(null)\n   NodeList=cn[1-2]\n"
        "   StdOut=/%s\n\n",
        name.data, name.data);
    AUTO(job_status_free) struct job_status status = {0};
    ck_assert(job_status_parse(&status, text));
    AUTO_FREE char *seen =
        xasprintf("%s %s %s %s %s %s %d %d", status.id, status.user, status.state, status.reason,
                  status.exit_code, status.nodes, status.has_script, status.is_one_job);
    ck_assert_str_eq(seen, "7 alice(1000) RUNNING None 0:0 cn[1-2] 1 1");
    ck_assert_str_eq(status.output + 1, name.data);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_folded_list_names_exactly_what_was_added, 0, SEEDS);
    tcase_add_test(tests, a_list_is_read_up_to_its_first_fault_and_a_huge_range_is_cheap);
    tcase_add_loop_test(tests, answers_that_are_mixed_in_any_order_give_each_record_whole, 0,
                        SEEDS);
    tcase_add_loop_test(tests, a_jobs_name_and_paths_change_none_of_its_other_fields, 0, SEEDS);
}
