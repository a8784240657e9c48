// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/table.h"

#include <string.h>

#include "lib/text.h"
#include "lib/xalloc.h"

enum {
    ROWS_HELD = 4096,
    COLUMN_GAP = 2
};

struct table {
    FILE *out;
    enum table_style style;
    const struct table_column *columns;
    size_t column_count;
    size_t *widths;
    struct strbuf held; // escaped cells not yet written, each ended by a NUL
    size_t held_count;
    bool widths_are_final;
};

struct table *table_begin(FILE *out, enum table_style style, bool with_header,
                          const struct table_column *columns, size_t column_count)
{
    struct table *table = xcalloc(1, sizeof *table);
    *table = (struct table){
        .out = out,
        .style = style,
        .columns = columns,
        .column_count = column_count,
        .widths = xcalloc(column_count, sizeof *table->widths),
    };
    for (size_t i = 0; with_header && i < column_count; i++)
        table_text(table, columns[i].title);
    return table;
}

static void add_parsable(const struct table *table, struct strbuf *line, size_t column,
                         const char *cell)
{
    for (; *cell; cell++) {
        if (*cell == '|')
            strbuf_puts(line, "\\x7c");
        else
            strbuf_putc(line, *cell);
    }
    if (column + 1 < table->column_count || table->style == TABLE_PARSABLE)
        strbuf_putc(line, '|');
}

static void add_aligned(const struct table *table, struct strbuf *line, size_t column,
                        const char *cell)
{
    const size_t width = text_width(cell);
    const int padding = (int)(MAX(table->widths[column], width) - width);
    const int before = table->columns[column].align_right ? padding : 0;
    strbuf_printf(line, "%*s%s%*s", before, "", cell, padding - before + COLUMN_GAP, "");
    if (column + 1 == table->column_count)
        while (line->length && line->data[line->length - 1] == ' ')
            strbuf_truncate(line, line->length - 1);
}

static void write_held(struct table *table)
{
    AUTO_STRBUF struct strbuf line = {0};
    const char *cell = table->held.data;
    for (size_t i = 0; i < table->held_count; i++, cell += strlen(cell) + 1) {
        const size_t column = i % table->column_count;
        (table->style == TABLE_ALIGNED ? add_aligned : add_parsable)(table, &line, column, cell);
        if (column + 1 == table->column_count) {
            fprintf(table->out, "%s\n", strbuf_text(&line));
            strbuf_truncate(&line, 0);
        }
    }
    strbuf_truncate(&table->held, 0);
    table->held_count = 0;
    table->widths_are_final = true;
}

void table_text(struct table *table, const char *text)
{
    const size_t start = table->held.length;
    if (text)
        text_escape(&table->held, text, strlen(text));
    strbuf_putc(&table->held, '\0');
    if (!table->widths_are_final) {
        size_t *width = &table->widths[table->held_count % table->column_count];
        const size_t cell_width = text_width(table->held.data + start);
        *width = MAX(*width, cell_width);
    }
    if (++table->held_count == ROWS_HELD * table->column_count)
        write_held(table);
}

void table_printf(struct table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = xvasprintf(format, arguments);
    va_end(arguments);
    table_text(table, text);
}

void table_end(struct table *table)
{
    write_held(table);
    strbuf_free(&table->held);
    free(table->widths);
    free(table);
}
