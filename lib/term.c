// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/term.h"

#include <string.h>
#include <sys/ioctl.h>

#include "lib/text.h"
#include "lib/xalloc.h"

enum {
    WIDEST_PARAGRAPH = 110
};

const char *term_style(FILE *out, enum term_style style)
{
    static const char *const sequences[] = {
        [TERM_RESET] = "\033[0m",  [TERM_BOLD] = "\033[1m",      [TERM_DIM] = "\033[2m",
        [TERM_RED] = "\033[1;31m", [TERM_YELLOW] = "\033[1;33m", [TERM_GREEN] = "\033[1;32m",
    };
    const char *no_color = getenv("NO_COLOR");
    const char *term = getenv("TERM");
    if ((no_color && *no_color) || (term && strcmp(term, "dumb") == 0) || !isatty(fileno(out)))
        return "";
    return sequences[style];
}

static size_t line_width(FILE *out)
{
    struct winsize size;
    if (ioctl(fileno(out), TIOCGWINSZ, &size) < 0)
        return (size_t)-1;
    return size.ws_col ? MIN(size.ws_col, WIDEST_PARAGRAPH) : 80;
}

// Like strsep() at a space. A `command` counts as one word, so that it can be copied and run.
static char *next_word(char **rest)
{
    char *word = *rest;
    if (!word)
        return NULL;
    const char *closing = word[0] == '`' ? strchr(word + 1, '`') : NULL;
    char *space = strchr(closing ? closing : word, ' ');
    if (space)
        *space = '\0';
    *rest = space ? space + 1 : NULL;
    return word;
}

void term_paragraph(FILE *out, const char *label, const char *text)
{
    AUTO_FREE char *escaped = text_escaped(text);
    const size_t limit = line_width(out);
    const size_t indent = text_width(label);
    size_t column = indent;
    fputs(label, out);
    for (char *rest = escaped, *word; (word = next_word(&rest));) {
        const size_t width = text_width(word);
        if (word != escaped && column + 1 + width > limit) {
            fprintf(out, "\n%*s", (int)indent, "");
            column = indent;
        } else if (word != escaped) {
            fputc(' ', out);
            column++;
        }
        fputs(word, out);
        column += width;
    }
    fputc('\n', out);
}

void term_format(FILE *out, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = xvasprintf(format, arguments);
    va_end(arguments);
    term_paragraph(out, label, text);
}

void term_message(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *message = xvasprintf(format, arguments);
    va_end(arguments);
    AUTO_FREE char *escaped = text_escaped(message);
    fflush(stdout); // keeps the order when both go to one file
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, escaped);
}

bool term_finish_output(void)
{
    errno = 0;
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    term_message("cannot write the output: %s", strerror(errno ? errno : EIO));
    return false;
}
