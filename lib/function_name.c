// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/function_name.h"

#include <ctype.h>
#include <string.h>

#include "lib/strbuf.h"
#include "lib/text.h"

#define ANONYMOUS "(anonymous namespace)"

// The length of the brackets that open at `text`, with all that is in them.
static size_t bracketed_length(const char *text)
{
    size_t depth = 0;
    size_t i = 0;
    do {
        depth += text[i] == '<' || text[i] == '(';
        depth -= text[i] == ')' || (text[i] == '>' && text[i - 1] != '-');
    } while (text[++i] && depth);
    return i;
}

// The length of what follows the word "operator": its sign, or a type or "new" after a space.
static size_t operator_length(const char *text)
{
    if (text_starts_with(text, "()"))
        return 2;
    const size_t length = *text == ' ' ? strcspn(text, "<(") : strspn(text, "<>=!+-*/%&|^~[],");
    return length + (text[length] == ' ');
}

// Whether a bracket here holds the arguments of the name before it. Otherwise it is a name itself,
// as in Rust's "<T as Trait>::next" and Go's "main.(*Grid).At".
static bool follows_name(const struct strbuf *name)
{
    return name->length && !strchr(":.", name->data[name->length - 1]);
}

char *function_name_shorten(const char *name)
{
    struct strbuf brief = {0};
    for (size_t length; *name; name += length) {
        length = 1;
        if (text_starts_with(name, "operator") && !isalnum((unsigned char)name[8]) &&
            name[8] != '_') {
            length = 8 + operator_length(name + 8);
            strbuf_append(&brief, name, length);
        } else if (*name == '<' || *name == '(') {
            length = bracketed_length(name);
            if (text_starts_with(name, ANONYMOUS) ||
                (!follows_name(&brief) && !(brief.length && *name == '<')))
                strbuf_append(&brief, name, length);
            else if (*name == '<')
                strbuf_puts(&brief, "<>");
            else
                length += text_starts_with(name + length, " const") ? strlen(" const") : 0;
        } else if (*name == ' ' && name[1] != '&' && name[1] != '[' && strchr(name, '(')) {
            strbuf_truncate(&brief, 0); // what came before was the return type
        } else {
            strbuf_putc(&brief, *name);
        }
    }
    return strbuf_take(&brief);
}
