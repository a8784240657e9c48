// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdlib.h>

#include "lib/timestamp.h"
#include "spank/cli/query/timespec.h"
#include "tests/harness/unit.h"

static const time_t NOW = 1710498030; // 2024-03-15T10:20:30 UTC

static const struct {
    const char *text;
    const char *expected; // null if it must be refused
} cases[] = {
    {"2024-01-02", "2024-01-02T00:00:00"},
    {"2024-01-02T03:04", "2024-01-02T03:04:00"},
    {"2024-07-02T03:04:05", "2024-07-02T03:04:05"},
    {"09:30", "2024-03-15T09:30:00"},
    {"1:30:15 PM", "2024-03-15T13:30:15"},
    {"12:05am", "2024-03-15T00:05:00"},
    {"0301", "2024-03-01T00:00:00"},
    {"030123", "2023-03-01T00:00:00"},
    {"03.01.23", "2023-03-01T00:00:00"},
    {"12/24", "2023-12-24T00:00:00"},
    {"03/01/22-04:05", "2022-03-01T04:05:00"},
    {"03/01-04:05:06", "2024-03-01T04:05:06"},
    {"midnight", "2024-03-15T00:00:00"},
    {"teatime", "2024-03-15T16:00:00"},
    {"yesterday", "2024-03-14T00:00:00"},
    {"now", "2024-03-15T11:20:30"},
    {"now-90", "2024-03-15T11:19:00"},
    {"now+1hour", "2024-03-15T12:20:30"},
    {"now-2weeks", "2024-03-01T11:20:30"},
    {"", NULL},
    {"now-", NULL},
    {"now-1months", NULL},
    {"2023-02-29", NULL},
    {"25:00", NULL},
    {"2024-01-02T", NULL},
    {"13/01", NULL},
};

START_TEST(reads_slurms_spellings_in_local_time)
{
    setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
    tzset();
    int64_t seconds = 0;
    const int result = timespec_parse(cases[_i].text, NOW, &seconds, NULL);
    ck_assert_int_eq(result, cases[_i].expected ? 0 : -1);
    const struct time_text time = timestamp_format(seconds);
    if (cases[_i].expected)
        ck_assert_str_eq(time.text, cases[_i].expected);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, reads_slurms_spellings_in_local_time, 0, ARRAY_SIZE(cases));
}
