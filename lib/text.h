// SPDX-License-Identifier: GPL-2.0-or-later
// Users' text, made safe for where it is going. The input may hold any bytes.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "lib/strbuf.h"

// Appends `bytes` fit for a terminal or a log line: control characters, characters that reorder
// text, and invalid UTF-8 become \n, \t or \xNN.
void text_escape(struct strbuf *out, const char *bytes, size_t length);

// The same for a C string, as a new string. Null gives "".
char *text_escaped(const char *text);

// Writes `text` to `out`, escaped.
void text_print(FILE *out, const char *text);

// Appends `bytes` as valid UTF-8: each invalid byte becomes U+FFFD.
void text_to_utf8(struct strbuf *out, const char *bytes, size_t length);

// Appends `bytes` as a JSON string, with its quotes. Invalid bytes become U+FFFD, and all that
// text_escape() hides is escaped here too.
void text_json_string(struct strbuf *out, const char *bytes, size_t length);

bool text_is_utf8(const char *bytes, size_t length);

// Appends `text` as one word for a POSIX shell, quoted only if it needs to be.
void text_shell_quote(struct strbuf *out, const char *text);

// The columns that escaped text takes on a terminal, whatever the locale.
size_t text_width(const char *text);

bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

// Whether a list with commas or spaces between its words has this one, in any letter case.
bool text_has_word(const char *list, const char *word);

// "" for one, "s" for any other count.
const char *text_plural(size_t count);
