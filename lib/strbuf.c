// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/strbuf.h"

#include <string.h>

#include "lib/xalloc.h"

static void reserve(struct strbuf *buffer, size_t more)
{
    if (buffer->length + more >= buffer->capacity)
        buffer->data = xgrow(buffer->data, &buffer->capacity, buffer->length + more + 1, 1);
}

void strbuf_append(struct strbuf *buffer, const void *bytes, size_t length)
{
    reserve(buffer, length);
    if (length)
        memcpy(buffer->data + buffer->length, bytes, length);
    buffer->length += length;
    buffer->data[buffer->length] = '\0';
}

char *strbuf_room(struct strbuf *buffer, size_t length)
{
    reserve(buffer, length);
    return buffer->data + buffer->length;
}

void strbuf_puts(struct strbuf *buffer, const char *text)
{
    strbuf_append(buffer, text, strlen(text));
}

void strbuf_putc(struct strbuf *buffer, char c)
{
    strbuf_append(buffer, &c, 1);
}

void strbuf_vprintf(struct strbuf *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    reserve(buffer, 64);
    const size_t room = buffer->capacity - buffer->length;
    const int length = vsnprintf(buffer->data + buffer->length, room, format, arguments);
    if (length < 0)
        xalloc_die();
    if ((size_t)length >= room) {
        reserve(buffer, (size_t)length);
        vsnprintf(buffer->data + buffer->length, (size_t)length + 1, format, again);
    }
    va_end(again);
    buffer->length += (size_t)length;
}

void strbuf_printf(struct strbuf *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    strbuf_vprintf(buffer, format, arguments);
    va_end(arguments);
}

void strbuf_separate(struct strbuf *buffer, const char *separator)
{
    if (buffer->length)
        strbuf_puts(buffer, separator);
}

void strbuf_truncate(struct strbuf *buffer, size_t length)
{
    if (length < buffer->length) {
        buffer->length = length;
        buffer->data[length] = '\0';
    }
}

const char *strbuf_text(const struct strbuf *buffer)
{
    return buffer->data ? buffer->data : "";
}

char *strbuf_take(struct strbuf *buffer)
{
    char *text = buffer->data ? buffer->data : xstrdup("");
    *buffer = (struct strbuf){0};
    return text;
}

void strbuf_free(struct strbuf *buffer)
{
    free(buffer->data);
    *buffer = (struct strbuf){0};
}
