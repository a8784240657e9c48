// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/text.h"
#include "tests/harness/unit.h"

static const struct {
    const char *input;
    const char *escaped;
    const char *utf8;
} cases[] = {
    {"caf\xc3\xa9", "caf\xc3\xa9", "caf\xc3\xa9"},
    {"a\033[2J\n", "a\\x1b[2J\\n", "a\033[2J\n"},
    {"\xc2\x9b", "\\xc2\\x9b", "\xc2\x9b"},                                      // a C1 control
    {"\xff", "\\xff", "\xef\xbf\xbd"},                                           // never valid
    {"\xc0\xaf", "\\xc0\\xaf", "\xef\xbf\xbd\xef\xbf\xbd"},                      // overlong
    {"\xed\xa0\x80", "\\xed\\xa0\\x80", "\xef\xbf\xbd\xef\xbf\xbd\xef\xbf\xbd"}, // a surrogate
    {"x\xe2\x82", "x\\xe2\\x82", "x\xef\xbf\xbd\xef\xbf\xbd"},                   // cut short
};

START_TEST(makes_any_bytes_safe)
{
    AUTO_FREE char *escaped = text_escaped(cases[_i].input);
    ck_assert_str_eq(escaped, cases[_i].escaped);
    AUTO_STRBUF struct strbuf utf8 = {0};
    text_to_utf8(&utf8, cases[_i].input, strlen(cases[_i].input));
    ck_assert_str_eq(strbuf_text(&utf8), cases[_i].utf8);
}
END_TEST

START_TEST(quotes_for_the_shell)
{
    AUTO_STRBUF struct strbuf words = {0};
    text_shell_quote(&words, "/plain/path");
    text_shell_quote(&words, "it's $HOME");
    text_shell_quote(&words, "");
    ck_assert_str_eq(strbuf_text(&words), "/plain/path'it'\\''s $HOME'''");
}
END_TEST

START_TEST(measures_columns)
{
    ck_assert_uint_eq(text_width("e\xcc\x81"), 1);
    ck_assert_uint_eq(text_width("\xe8\xa8\x88x"), 3);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, makes_any_bytes_safe, 0, ARRAY_SIZE(cases));
    tcase_add_test(tests, quotes_for_the_shell);
    tcase_add_test(tests, measures_columns);
}
