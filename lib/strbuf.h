// SPDX-License-Identifier: GPL-2.0-or-later
// A growing string. All zeroes is an empty one. It may hold any bytes, and always ends with a NUL.
#pragma once

#include <stdarg.h>
#include <stddef.h>

#include "lib/cleanup.h"
#include "lib/macros.h"

struct strbuf {
    char *data;
    size_t length;
    size_t capacity;
};

#define AUTO_STRBUF AUTO(strbuf_free)

void strbuf_append(struct strbuf *buffer, const void *bytes, size_t length);
void strbuf_puts(struct strbuf *buffer, const char *text);
void strbuf_putc(struct strbuf *buffer, char c);
void strbuf_printf(struct strbuf *buffer, const char *format, ...) PRINTF_LIKE(2);
void strbuf_vprintf(struct strbuf *buffer, const char *format, va_list arguments) VPRINTF_LIKE(2);

// Appends `separator` unless the buffer is empty: call it before each item of a list.
void strbuf_separate(struct strbuf *buffer, const char *separator);

// Where up to `length` more bytes may be written. The caller then adds to buffer->length, and must
// end with one of the appending calls, which write the NUL.
char *strbuf_room(struct strbuf *buffer, size_t length);

// Keeps only the first `length` bytes.
void strbuf_truncate(struct strbuf *buffer, size_t length);

// The text, never null; valid until the next change.
const char *strbuf_text(const struct strbuf *buffer);

// The text, for the caller to free. Leaves the buffer empty.
char *strbuf_take(struct strbuf *buffer);

void strbuf_free(struct strbuf *buffer);
