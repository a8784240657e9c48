// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/command_line.h"
#include "tests/harness/unit.h"

#define MOST_WORDS 24

struct options {
    bool is_quiet;
    const char *name;
    uint32_t count;
};

static const struct option_row rows[] = {
    {"quiet", 'q', NULL, NULL, OPTION_FLAG(struct options, is_quiet)},
    {"name", 'n', "TEXT", NULL, OPTION_TEXT(struct options, name)},
    {"count", 0, "N", NULL, OPTION_NUMBER(struct options, count, 1, 9), .family = 1},
    {0},
};

// Cuts `text` into words at its spaces.
static int parse(char *text, unsigned families, struct options *options, struct command_line *line,
                 struct error *error)
{
    static char *argv[MOST_WORDS + 1];
    int argc = 0;
    while ((argv[argc] = strsep(&text, " ")))
        argc++;
    return command_line_parse(line, rows, families, options, argc, argv, error);
}

START_TEST(options_and_operands_mean_the_same_in_any_order_and_spelling)
{
    static const char *const spellings[] = {"-q -n -x", "-qn-x", "--quiet --name=-x",
                                            "--na -x --q"};
    unsigned seed = (unsigned)_i;
    const int place = rand_r(&seed) % 3;
    const char *spelling = spellings[(size_t)rand_r(&seed) % ARRAY_SIZE(spellings)];
    char text[200];
    snprintf(text, sizeof text, "program %s a %s - %s -- --count", place == 0 ? spelling : "-q",
             place == 1 ? spelling : "--count 7", place == 2 ? spelling : "--count=7");
    struct options options = {0};
    struct command_line line;
    ck_assert_int_eq(parse(text, 1, &options, &line, NULL), 0);
    ck_assert(options.is_quiet && options.count == 7);
    ck_assert_str_eq(options.name, "-x");
    ck_assert_uint_eq(line.count_before_dashes, 2);
    ck_assert_uint_eq(line.operand_count, 3);
    ck_assert_str_eq(line.operands[0], "a");
    ck_assert_str_eq(line.operands[1], "-");
    ck_assert_str_eq(line.operands[2], "--count");
    ck_assert_ptr_null(line.operands[3]);
}
END_TEST

static const struct {
    const char *text;
    unsigned families;
    const char *message;
} mistakes[] = {
    {"program --count=7", 2, "this command has no option --count=7"},
    {"program --count=0", 1, "--count: \"0\" is not a whole number from 1 to 9"},
    {"program a -qzq", 1, "this command has no option -z"},
    {"program a -n", 1, "--name needs a value"},
    {"program --quiet=yes", 1, "--quiet takes no value"},
};

START_TEST(each_mistake_is_named)
{
    char text[200];
    snprintf(text, sizeof text, "%s", mistakes[_i].text);
    struct error error;
    ck_assert_int_eq(
        parse(text, mistakes[_i].families, &(struct options){0}, &(struct command_line){0}, &error),
        -1);
    ck_assert_str_eq(error.text, mistakes[_i].message);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, options_and_operands_mean_the_same_in_any_order_and_spelling, 0, 24);
    tcase_add_loop_test(tests, each_mistake_is_named, 0, ARRAY_SIZE(mistakes));
}
