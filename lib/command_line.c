// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/command_line.h"

#include <getopt.h>
#include <string.h>

#include "lib/strbuf.h"
#include "lib/vector.h"

enum {
    OPERAND = 1, // what getopt gives for one, when its list starts with "-"
    FIRST_LONG_CODE = 256,
    HELP_COLUMN = 26,
    LINE_WIDTH = 80,
};

static const struct option_row standard_rows[] = {
    {"help", 'h', NULL, "show this help", OPTION_FLAG(struct command_line, wants_help)},
    {"version", 'V', NULL, "show the version", OPTION_FLAG(struct command_line, wants_version)},
    {0},
};

static bool is_taken(const struct option_row *row, unsigned families)
{
    return !row->family || row->family & families;
}

struct binding {
    const struct option_row *row;
    void *member;
};

// The rows that count, and at the same indexes, what getopt needs to know of them.
struct grammar {
    VECTOR(struct binding) bindings;
    VECTOR(struct option) longs;
    struct strbuf letters;
};

static void grammar_free(struct grammar *grammar)
{
    VECTOR_FREE(&grammar->bindings);
    VECTOR_FREE(&grammar->longs);
    strbuf_free(&grammar->letters);
}

static void grammar_add(struct grammar *grammar, const struct option_row *rows, unsigned families,
                        void *target)
{
    for (const struct option_row *row = rows; row->name; row++) {
        if (!is_taken(row, families))
            continue;
        const int value = row->is_value_optional ? optional_argument : row->value_name != NULL;
        const int code = row->letter ? row->letter : FIRST_LONG_CODE + (int)grammar->longs.count;
        VECTOR_PUSH(&grammar->longs, (struct option){row->name, value, NULL, code});
        VECTOR_PUSH(&grammar->bindings, (struct binding){row, (char *)target + row->offset});
        if (row->letter)
            strbuf_printf(&grammar->letters, "%c%.*s", row->letter, value, "::");
    }
}

static const struct binding *grammar_find(const struct grammar *grammar, int code)
{
    for (size_t i = 0; i < grammar->bindings.count; i++)
        if (grammar->longs.items[i].val == code)
            return &grammar->bindings.items[i];
    return NULL;
}

// `typed` is the last word that getopt has finished.
static int take_option(const struct grammar *grammar, int code, const char *typed,
                       struct error *error)
{
    const struct binding *binding = grammar_find(grammar, code);
    if (binding) {
        const struct option_row *row = binding->row;
        return row->set(row, optarg, binding->member, error) < 0
                   ? error_prefix(error, "--%s", row->name)
                   : 0;
    }
    binding = grammar_find(grammar, optopt);
    if (binding)
        return error_set(error, code == ':' ? "--%s needs a value" : "--%s takes no value",
                         binding->row->name);
    return optopt ? error_set(error, "this command has no option -%c", optopt)
                  : error_set(error, "this command has no option %s", typed);
}

int command_line_parse(struct command_line *line, const struct option_row *rows, unsigned families,
                       void *target, int argc, char **argv, struct error *error)
{
    *line = (struct command_line){.operands = argv + (argc > 0)};
    AUTO(grammar_free) struct grammar grammar = {0};
    strbuf_puts(&grammar.letters, "-:");
    grammar_add(&grammar, rows, families, target);
    grammar_add(&grammar, standard_rows, families, line);
    VECTOR_PUSH(&grammar.longs, (struct option){0});

    optind = 0;
    for (int code;
         !line->wants_help && !line->wants_version &&
         (code = getopt_long(argc, argv, grammar.letters.data, grammar.longs.items, NULL)) != -1;) {
        if (code == OPERAND)
            line->operands[line->operand_count++] = optarg;
        else if (take_option(&grammar, code, argv[optind - 1], error) < 0)
            return -1;
    }
    line->count_before_dashes = line->operand_count;
    for (int i = optind; i < argc && !line->wants_help && !line->wants_version; i++)
        line->operands[line->operand_count++] = argv[i];
    line->operands[line->operand_count] = NULL;
    return 0;
}

bool command_line_value_follows(const struct option_row *rows, const char *argument)
{
    for (const struct option_row *row = rows; argument[0] == '-' && row->name; row++) {
        const bool is_short = row->letter && argument[1] == row->letter && !argument[2];
        if (is_short || (argument[1] == '-' && strcmp(argument + 2, row->name) == 0))
            return row->value_name && !row->is_value_optional;
    }
    return false;
}

static void print_row(const struct option_row *row)
{
    int column = row->letter ? printf("  -%c, ", row->letter) : printf("      ");
    column += printf("--%s", row->name);
    if (row->value_name)
        column += printf(row->is_value_optional ? "[=%s]" : "=%s", row->value_name);
    bool is_first = true;
    for (const char *word = row->help; *word; word += strspn(word, " "), is_first = false) {
        const int length = (int)strcspn(word, " ");
        if (is_first ? column + 2 > HELP_COLUMN : column + 1 + length > LINE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column += printf("%*s%.*s", MAX(HELP_COLUMN - column, 1), "", length, word);
        word += length;
    }
    putchar('\n');
}

static void print_rows(const struct option_row *rows, unsigned families)
{
    for (const struct option_row *row = rows; row->name; row++)
        if (row->help && is_taken(row, families))
            print_row(row);
}

void command_line_print_help(const struct option_row *rows, unsigned families)
{
    print_rows(rows, families);
    print_rows(standard_rows, families);
}
