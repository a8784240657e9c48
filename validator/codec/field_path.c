// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/codec/field_path.h"

#include <assert.h>
#include <stdio.h>

struct field_path field_path_of(const char *text)
{
    struct field_path path;
    if ((size_t)snprintf(path.text, sizeof path.text, "%s", text) >= sizeof path.text)
        return (struct field_path){"?"};
    return path;
}

const struct field_path *field_path_in(struct field_path *result, const struct field_path *list,
                                       size_t index, const struct field_path *member)
{
    const int length = snprintf(result->text, sizeof result->text, "%s[%zu]%s%s", list->text, index,
                                member ? "." : "", member ? member->text : "");
    assert(length > 0 && (size_t)length < sizeof result->text);
    return result;
}
