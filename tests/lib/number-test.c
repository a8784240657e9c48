// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/number.h"
#include "lib/timestamp.h"
#include "tests/harness/unit.h"

START_TEST(parses_only_whole_numbers_in_range)
{
    uint64_t value = 0;
    ck_assert(number_parse("255", 255, &value));
    ck_assert(!number_parse("256", 255, &value));
    ck_assert(!number_parse("", 255, &value));
    ck_assert(!number_parse("-1", UINT64_MAX, &value));
    ck_assert(!number_parse("1x", 255, &value));
    ck_assert(!number_parse("18446744073709551616", UINT64_MAX, &value));
    ck_assert_uint_eq(value, 255);
}
END_TEST

START_TEST(reads_and_writes_sizes)
{
    uint64_t bytes;
    ck_assert(!number_parse_size("16E", &bytes));
    ck_assert(!number_parse_size("1Q", &bytes));
    ck_assert(number_parse_size("1536m", &bytes));
    const struct size_text size = number_format_size(bytes);
    ck_assert_str_eq(size.text, "1.5 GiB");
}
END_TEST

START_TEST(names_durations)
{
    const struct time_text one = timestamp_duration(1);
    const struct time_text many = timestamp_duration(5400);
    ck_assert_str_eq(one.text, "1 second");
    ck_assert_str_eq(many.text, "90 minutes");
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, parses_only_whole_numbers_in_range);
    tcase_add_test(tests, reads_and_writes_sizes);
    tcase_add_test(tests, names_durations);
}
