// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/record/lines.h"

#include <string.h>

#include "lib/function_name.h"
#include "lib/text.h"
#include "spank/record/describe.h"

enum {
    LONGEST_NAME = 80,
    LONGEST_TEXT = 1000 // which is then broken into lines
};

// The most bytes, up to `longest`, that end between two characters.
static size_t whole_characters(const char *text, size_t longest)
{
    while (longest > 0 && (text[longest] & 0xc0) == 0x80)
        longest--;
    return longest;
}

void lines_shorten(struct strbuf *text, size_t longest)
{
    if (text->length <= longest)
        return;
    strbuf_truncate(text, whole_characters(text->data, longest));
    strbuf_puts(text, "...");
}

// Breaks a long text at spaces where it can, and indents the further lines.
static void add_lines(struct strbuf *out, const char *text)
{
    const size_t own_indent = MIN(strspn(text, " "), LINES_DEEPEST_INDENT);
    for (size_t indent = own_indent; *(text += strspn(text, " ")); indent = own_indent + 2) {
        size_t length = strlen(text);
        if (indent + length > LINES_WIDTH) {
            const char *space = memrchr(text, ' ', LINES_WIDTH - indent + 1);
            length = space ? (size_t)(space - text) : whole_characters(text, LINES_WIDTH - indent);
        }
        strbuf_printf(out, LINES_PREFIX "%*s%.*s\n", (int)indent, "", (int)length, text);
        text += length;
    }
}

void lines_say(struct strbuf *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *raw = xvasprintf(format, arguments);
    va_end(arguments);
    AUTO_STRBUF struct strbuf line = {0};
    text_escape(&line, raw, strlen(raw));
    lines_shorten(&line, LONGEST_TEXT);
    add_lines(out, strbuf_text(&line));
}

void lines_add_frame(struct strbuf *out, const struct record_frame *frame)
{
    AUTO_STRBUF struct strbuf name = {0};
    struct record_frame shown = *frame;
    if (frame->function) {
        AUTO_FREE char *brief = function_name_shorten(frame->function);
        strbuf_puts(&name, brief);
        lines_shorten(&name, LONGEST_NAME);
        shown.function = name.data;
    }
    describe_frame(out, &shown);
}

void lines_add_command(struct strbuf *line, const struct record *record, const char *store)
{
    strbuf_puts(line, "slurm-crashlog info ");
    describe_job(line, record);
    if (store) {
        strbuf_puts(line, " --dir ");
        text_shell_quote(line, store);
    }
}
