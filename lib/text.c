// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/text.h"

#include <stdint.h>
#include <string.h>

struct code_range {
    uint32_t first;
    uint32_t last;
};

// Controls, line separators and the marks that change the direction of text.
static const struct code_range unprintable[] = {
    {0x00, 0x1f},     {0x7f, 0x9f},     {0x061c, 0x061c},
    {0x200e, 0x200f}, {0x2028, 0x202e}, {0x2066, 0x2069},
};
static const struct code_range zero_width[] = {
    {0x0300, 0x036f},
    {0x200b, 0x200d},
    {0xfe00, 0xfe0f},
};
static const struct code_range double_width[] = {
    {0x1100, 0x115f}, {0x2e80, 0xa4cf},   {0xac00, 0xd7a3},   {0xf900, 0xfaff},
    {0xff00, 0xff60}, {0x1f300, 0x1faff}, {0x20000, 0x3fffd},
};

static bool in_ranges(uint32_t code, const struct code_range *ranges, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (code >= ranges[i].first && code <= ranges[i].last)
            return true;
    return false;
}

// Returns the length of the UTF-8 sequence at `bytes`, or 0 if there is no valid one.
static size_t decode(const char *bytes, size_t available, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t lead = (uint8_t)bytes[0];
    *code = lead;
    if (lead < 0x80)
        return 1;
    const size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc0 || lead > 0xf4 || length > available)
        return 0;
    *code = lead & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if (((uint8_t)bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | ((uint8_t)bytes[i] & 0x3fU);
    }
    const bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < smallest[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

void text_escape(struct strbuf *out, const char *bytes, size_t length)
{
    for (size_t at = 0; at < length;) {
        uint32_t code;
        const size_t size = decode(bytes + at, length - at, &code);
        if (size && !in_ranges(code, unprintable, ARRAY_SIZE(unprintable))) {
            strbuf_append(out, bytes + at, size);
            at += size;
            continue;
        }
        const uint8_t byte = (uint8_t)bytes[at++];
        if (byte == '\n' || byte == '\t')
            strbuf_puts(out, byte == '\n' ? "\\n" : "\\t");
        else
            strbuf_printf(out, "\\x%02x", byte);
    }
}

char *text_escaped(const char *text)
{
    struct strbuf out = {0};
    if (text)
        text_escape(&out, text, strlen(text));
    return strbuf_take(&out);
}

void text_print(FILE *out, const char *text)
{
    AUTO_FREE char *escaped = text_escaped(text);
    fputs(escaped, out);
}

void text_to_utf8(struct strbuf *out, const char *bytes, size_t length)
{
    for (size_t at = 0; at < length;) {
        uint32_t code;
        const size_t size = decode(bytes + at, length - at, &code);
        if (size)
            strbuf_append(out, bytes + at, size);
        else
            strbuf_puts(out, "\xef\xbf\xbd");
        at += MAX(size, 1);
    }
}

static bool is_plain_in_json(char c)
{
    return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

void text_json_string(struct strbuf *out, const char *bytes, size_t length)
{
    static const char named[] = "\"\\\b\f\n\r\t";
    strbuf_putc(out, '"');
    for (size_t at = 0; at < length;) {
        const size_t start = at;
        while (at < length && is_plain_in_json(bytes[at]))
            at++;
        strbuf_append(out, bytes + start, at - start);
        if (at == length)
            break;
        uint32_t code;
        const size_t size = decode(bytes + at, length - at, &code);
        const char *name = bytes[at] ? strchr(named, bytes[at]) : NULL;
        if (name)
            strbuf_printf(out, "\\%c", "\"\\bfnrt"[name - named]);
        else if (size && in_ranges(code, unprintable, ARRAY_SIZE(unprintable)))
            strbuf_printf(out, "\\u%04x", code);
        else
            text_to_utf8(out, bytes + at, MAX(size, 1));
        at += MAX(size, 1);
    }
    strbuf_putc(out, '"');
}

bool text_is_utf8(const char *bytes, size_t length)
{
    for (size_t at = 0; at < length;) {
        uint32_t code;
        const size_t size = decode(bytes + at, length - at, &code);
        if (!size)
            return false;
        at += size;
    }
    return true;
}

void text_shell_quote(struct strbuf *out, const char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@%";
    if (*text && !text[strspn(text, plain)]) {
        strbuf_puts(out, text);
        return;
    }
    strbuf_putc(out, '\'');
    for (; *text; text++) {
        if (*text == '\'')
            strbuf_puts(out, "'\\''");
        else
            strbuf_putc(out, *text);
    }
    strbuf_putc(out, '\'');
}

size_t text_width(const char *text)
{
    const size_t length = strlen(text);
    size_t width = 0;
    for (size_t at = 0; at < length;) {
        uint32_t code;
        const size_t size = decode(text + at, length - at, &code);
        at += MAX(size, 1);
        if (in_ranges(code, double_width, ARRAY_SIZE(double_width)))
            width += 2;
        else if (!in_ranges(code, zero_width, ARRAY_SIZE(zero_width)))
            width++;
    }
    return width;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    const size_t length = strlen(text);
    const size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

bool text_has_word(const char *list, const char *word)
{
    for (const char *item = list; *item; item += strspn(item, ", ")) {
        const size_t length = strcspn(item, ", ");
        if (length == strlen(word) && !strncasecmp(item, word, length))
            return true;
        item += length;
    }
    return false;
}

const char *text_plural(size_t count)
{
    return count == 1 ? "" : "s";
}
