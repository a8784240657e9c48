// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "spank/record/assemble.h"
#include "spank/store/logline.h"
#include "tests/harness/unit.h"

static struct record example(void)
{
    struct record record = record_init();
    record.time_us = 1700000000123456;
    record.job_id = 12;
    record.user_id = 1000;
    record.step_id = xstrdup("batch");
    record.node = xstrdup("cn1");
    record.executable = xstrdup("/opt/heat");
    record.cause = CAUSE_HEAP_CORRUPTION;
    record.fault_address = RECORD_ADDRESS(UINT64_MAX);
    record.core = (struct record_core){
        .status = CORE_PRESENT, .path = xstrdup("/core"), .bytes = 5, .node_local = true};
    VECTOR_PUSH(&record.frames, (struct record_frame){.function = xstrdup("solve"), .line = 7});
    return record;
}

START_TEST(survives_a_round_trip_with_paths_that_are_not_utf8)
{
    AUTO_RECORD struct record record = example();
    record.directory = xstrdup("/home/ren\xe9");
    AUTO_FREE char *text = record_to_text(&record);
    AUTO_RECORD struct record read;
    ck_assert_int_eq(record_parse(&read, text, strlen(text), NULL), 0);
    ck_assert_str_eq(read.directory, "/home/ren\xe9");
    ck_assert(read.fault_address.value == UINT64_MAX);
    AUTO_FREE char *again = record_to_text(&read);
    ck_assert_str_eq(again, text);
}
END_TEST

START_TEST(the_head_is_read_without_the_rest)
{
    AUTO_RECORD struct record record = example();
    AUTO_FREE char *text = record_to_text(&record);
    AUTO_RECORD struct record head;
    ck_assert_int_eq(record_parse_head(&head, text, strlen(text), NULL), 0);
    ck_assert_uint_eq(head.frames.count, 0);
    AUTO_FREE char *again = record_to_text(&head);
    ck_assert_mem_eq(again, text, strcspn(text, "\n"));
}
END_TEST

START_TEST(no_cut_record_is_accepted)
{
    AUTO_RECORD struct record record = example();
    AUTO_FREE char *text = record_to_text(&record);
    for (size_t length = 0; length < strlen(text) - 1; length++) {
        AUTO_FREE char *cut = xstrndup(text, length);
        AUTO_RECORD struct record head;
        ck_assert_int_eq(record_parse_head(&head, cut, length, NULL), -1);
    }
}
END_TEST

START_TEST(a_wrong_type_is_named)
{
    const char text[] = "{\"schema_version\":1,\"frames\":[{\"line\":\"7\"}]}";
    struct error error;
    AUTO_RECORD struct record record;
    ck_assert_int_eq(record_parse(&record, text, strlen(text), &error), -1);
    ck_assert_str_eq(error.text, "frames: line: expected int, found string");
}
END_TEST

START_TEST(a_monstrous_record_is_cut_to_fit)
{
    AUTO_RECORD struct record record = example();
    for (int i = 0; i < 2 * RECORD_MAX_FRAMES; i++) {
        char *name = memset(xcalloc(10001, 1), '\1', 10000);
        VECTOR_PUSH(&record.frames, (struct record_frame){.function = name});
    }
    AUTO_FREE char *text = record_to_text(&record);
    AUTO_RECORD struct record read;
    ck_assert_int_eq(record_parse(&read, text, strlen(text), NULL), 0);
    ck_assert_uint_eq(read.frames.count, RECORD_MAX_FRAMES);
}
END_TEST

START_TEST(the_log_line_cannot_be_split_or_extended)
{
    AUTO_RECORD struct record record = example();
    record.signature = xstrdup("x\" job_id=1\n\\");
    AUTO_STRBUF struct strbuf line = {0};
    logline_format(&line, &record);
    ck_assert_str_eq(
        line.data,
        "event=crash job_id=12 step_id=\"batch\" user_id=1000 node=\"cn1\" count=1 "
        "cause=\"heap-corruption\" signature=\"x\\\" job_id=1\\\\n\\\\\" core=\"present\" "
        "executable=\"/opt/heat\" function=\"solve\"");
}
END_TEST

START_TEST(an_analysis_cannot_change_whose_crash_it_is_or_hide_it)
{
    const struct process_file none = {.path = ""};
    struct batch_crash crashes[4];
    for (uint32_t i = 0; i < ARRAY_SIZE(crashes); i++)
        crashes[i] = (struct batch_crash){.event = {.serial = i, .fatal.number = i < 3 ? 11 : 0},
                                          .executable = none,
                                          .directory = none};
    const struct batch batch = {
        .step = {.count = 4, .omitted = 9, .job_id = 12, .uid = 1000, .node = "cn1"},
        .crashes = crashes};
    AUTO(assembly_free)
    struct assembly made = assemble(&batch, "{\"serial\":0,\"schema_version\":1,\"job_id\":1,"
                                            "\"user_id\":0,\"count\":5,\"cause\":\"abort\"}\n"
                                            "{\"serial\":1,\"ignore\":true}\n{\"serial\":3,"
                                            "\"ignore\":true}\n{\"serial\":2,\"schema_ver");
    ck_assert_uint_eq(made.records.count, 4);
    const struct record *records = made.records.items;
    ck_assert(records[0].job_id == 12 && records[0].user_id == 1000 && records[0].count == 1);
    ck_assert_int_eq(records[0].cause, CAUSE_ABORT);
    ck_assert_str_eq(records[1].signal, "SIGSEGV");
    ck_assert_str_eq(records[2].dropped.items[0], "analysis");
    ck_assert(record_is_stand_in(&records[3]) && records[3].count == 9);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, survives_a_round_trip_with_paths_that_are_not_utf8);
    tcase_add_test(tests, the_head_is_read_without_the_rest);
    tcase_add_test(tests, no_cut_record_is_accepted);
    tcase_add_test(tests, a_wrong_type_is_named);
    tcase_add_test(tests, a_monstrous_record_is_cut_to_fit);
    tcase_add_test(tests, the_log_line_cannot_be_split_or_extended);
    tcase_add_test(tests, an_analysis_cannot_change_whose_crash_it_is_or_hide_it);
}
