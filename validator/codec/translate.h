// SPDX-License-Identifier: GPL-2.0-or-later
// Writes a record of one release as another release has it. Fields are matched by name. One that is
// new is empty, one that is gone is left out, and hooks may decide otherwise.
#pragma once

#include "lib/strbuf.h"
#include "validator/codec/tree.h"

// One field, or one element of a list, on its way into the result.
struct passing_value {
    const struct tree *tree;   // the record as it was
    const struct node *parent; // null within a part that is new
    // Null if the record lacks the field. Making it null empties the field, or drops the element.
    const struct node *node;
    uint64_t number;        // what an integer will hold
    struct strbuf *encoded; // if it is given any bytes, they are the field, framing included
};

// A path has no subscripts: "steps.name". That of a list's elements ends in "[]". `from` or `to` is
// null if that release lacks the field. Returns what to give to the adapter, or null for no call.
typedef void *translation_binder(void *context, const char *path, const struct field *from,
                                 const struct field *to);

// It is called for a field that is left out too, if the record has it.
typedef void translation_adapter(void *context, void *bound, struct passing_value *value);

struct translator *translator_new(const struct field *layout, release_number from,
                                  release_number to, translation_binder *bind,
                                  translation_adapter *adapt, void *context);
void translator_release(struct translator **translator); // for AUTO()

// Appends the record. It takes time linear in the record and in the result. False if a count
// in it calls for a new list too long to be real.
bool translator_run(struct translator *translator, const struct tree *tree, struct strbuf *out);
