// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/codec/translate.h"

#include <assert.h>

#include "validator/codec/rewrite.h"

// A field that the older record may have, and its node in the record at hand.
struct slot {
    const struct field *field;
    const struct node *node;
    void *bound; // if the result has no place for it
    bool is_taken;
};

// A field of the result. The rows of a group without a name follow it, as `inlined` of them.
struct row {
    const struct field *field;
    struct slot *slot; // null if it is new
    void *bound;
    void *element_bound;
    struct members *members;
    const struct row *tested;  // by its condition
    const struct row *counter; // of a list
    size_t inlined;
    bool is_verbatim;
    uint64_t written;
};

struct members {
    VECTOR(struct slot) slots;
    VECTOR(struct row) rows;
    const struct members *outer;
    bool is_verbatim;
};

struct translator {
    release_number from;
    release_number to;
    translation_binder *bind;
    translation_adapter *adapt;
    void *context;
    struct members *root;
    struct strbuf encoded;

    // While a record is written. Neighbouring bytes that do not change are copied in one go.
    const struct tree *tree;
    struct strbuf *out;
    uint64_t new_elements;
    uint32_t copy_start;
    uint32_t copy_end;
};

// Matching the two layouts.

static void add_slots(struct members *members, const struct field *rows, release_number release)
{
    for (const struct field *field = rows; field && field->wire != WIRE_END; field++) {
        if (field_is_in(field, release) && field->name)
            VECTOR_PUSH(&members->slots, (struct slot){.field = field});
        else if (field_is_in(field, release))
            add_slots(members, field->members, release);
    }
}

static void add_rows(struct members *members, const struct field *rows, release_number release)
{
    for (const struct field *field = rows; field->wire != WIRE_END; field++) {
        if (!field_is_in(field, release))
            continue;
        const size_t index = members->rows.count;
        VECTOR_PUSH(&members->rows, (struct row){.field = field});
        if (!field->name)
            add_rows(members, field->members, release);
        members->rows.items[index].inlined = members->rows.count - index - 1;
    }
}

static struct slot *take_slot(const struct members *members, const struct field *field)
{
    VECTOR_FOREACH(slot, &members->slots) {
        if (!slot->is_taken && strcmp(slot->field->name, field->name) == 0) {
            assert(slot->field->wire == field->wire);
            slot->is_taken = true;
            return slot;
        }
    }
    return NULL;
}

static const struct row *find_row(const struct members *members, const char *name)
{
    for (; name && members; members = members->outer)
        VECTOR_FOREACH(row, &members->rows)
            if (row->field->name && strcmp(row->field->name, name) == 0)
                return row;
    return NULL;
}

static void *bind_field(struct translator *translator, const char *prefix, const char *suffix,
                        const struct field *from, const struct field *to)
{
    const char *name = (to ? to : from)->name;
    AUTO_FREE char *path = xasprintf("%s%s%s", prefix, name, suffix);
    return *name ? translator->bind(translator->context, path, from, to) : NULL;
}

static struct members *match(struct translator *translator, const struct field *from,
                             const struct field *to, const char *prefix,
                             const struct members *outer);

static void match_row(struct translator *translator, struct members *members, struct row *row,
                      const char *prefix)
{
    const struct field *field = row->field;
    row->slot = take_slot(members, field);
    const struct field *old = row->slot ? row->slot->field : NULL;
    row->bound = bind_field(translator, prefix, "", old, field);
    row->counter = find_row(members, field->counter);
    if (field->wire == WIRE_LIST && !row->counter && !field->fixed_count)
        row->element_bound = bind_field(translator, prefix, "[]", old, field);
    if (field->members) {
        AUTO_FREE char *inner = xasprintf("%s%s.", prefix, field->name);
        row->members = match(translator, old ? old->members : NULL, field->members, inner, members);
    }
    row->is_verbatim = old && !row->bound && !row->element_bound && old->width == field->width &&
                       old->framing == field->framing &&
                       (!row->members || (old == field && row->members->is_verbatim));
}

static struct members *match(struct translator *translator, const struct field *from,
                             const struct field *to, const char *prefix,
                             const struct members *outer)
{
    struct members *members = xcalloc(1, sizeof *members);
    members->outer = outer;
    add_slots(members, from, translator->from);
    add_rows(members, to, translator->to);
    members->is_verbatim = members->slots.count == members->rows.count;
    VECTOR_FOREACH(row, &members->rows) {
        row->tested = find_row(members, row->field->condition.field);
        if (row->field->name)
            match_row(translator, members, row, prefix);
        members->is_verbatim &= row->is_verbatim && row->slot->field == row->field &&
                                (!row->tested || row->tested->is_verbatim);
    }
    VECTOR_FOREACH(slot, &members->slots)
        if (!slot->is_taken)
            slot->bound = bind_field(translator, prefix, "", slot->field, NULL);
    return members;
}

static void members_free(struct members *members)
{
    if (!members)
        return;
    VECTOR_FOREACH(row, &members->rows)
        members_free(row->members);
    VECTOR_FREE(&members->rows);
    VECTOR_FREE(&members->slots);
    free(members);
}

struct translator *translator_new(const struct field *layout, release_number from,
                                  release_number to, translation_binder *bind,
                                  translation_adapter *adapt, void *context)
{
    struct translator *translator = xcalloc(1, sizeof *translator);
    *translator = (struct translator){from, to, bind, adapt, .context = context};
    translator->root = match(translator, layout, layout, "", NULL);
    return translator;
}

void translator_release(struct translator **translator)
{
    if (!*translator)
        return;
    members_free((*translator)->root);
    strbuf_free(&(*translator)->encoded);
    free(TAKE(*translator, NULL));
}

// Writing a record.

static struct strbuf *flush(struct translator *translator)
{
    if (translator->copy_end > translator->copy_start)
        strbuf_append(translator->out, translator->tree->bytes + translator->copy_start,
                      translator->copy_end - translator->copy_start);
    translator->copy_start = translator->copy_end;
    return translator->out;
}

static void copy(struct translator *translator, const struct node *node)
{
    if (node->start != translator->copy_end) {
        flush(translator);
        translator->copy_start = node->start;
    }
    translator->copy_end = node->end;
}

static void put(struct translator *translator, uint64_t number, size_t width)
{
    rewrite_put_integer(flush(translator), number, width);
}

static struct passing_value pass(struct translator *translator, void *bound,
                                 const struct node *parent, const struct node *node)
{
    struct passing_value value = {translator->tree, parent, node, node ? node->number : 0,
                                  &translator->encoded};
    translator->encoded.length = 0;
    if (bound)
        translator->adapt(translator->context, bound, &value);
    return value;
}

static void write_rows(struct translator *translator, struct members *members,
                       const struct node *parent);

// The record's nodes come in the order of the slots, but for those whose condition does not hold.
static void write_members(struct translator *translator, struct members *members,
                          const struct node *parent)
{
    const struct node *next = parent ? parent + 1 : NULL;
    const struct node *const end = parent ? next + parent->descendants : NULL;
    VECTOR_FOREACH(slot, &members->slots) {
        slot->node = NULL;
        if (next == end || next->field != slot->field)
            continue;
        slot->node = next;
        next += next->descendants + 1;
        if (slot->bound)
            pass(translator, slot->bound, parent, slot->node);
    }
    write_rows(translator, members, parent);
}

static void write_group(struct translator *translator, const struct row *row,
                        const struct node *node)
{
    const struct field *field = row->field;
    const bool is_present = node && node->number;
    if (field->framing == FRAME_SENTINEL && !is_present)
        put(translator, NO_VAL, field->width);
    else if (field->framing != FRAME_SENTINEL)
        put(translator, is_present ? rewrite_presence_mark(field) : 0, field->width);
    if (is_present || field->framing == FRAME_NONE)
        write_members(translator, row->members, is_present ? node : NULL);
}

static void write_element(struct translator *translator, const struct row *list,
                          const struct node *element)
{
    if (list->field->framing == FRAME_MARKER)
        put(translator, list->field->marker, list->field->width);
    if (!field_has_bare_elements(list->field)) {
        write_members(translator, list->members, element);
        return;
    }
    if (list->members->slots.count)
        list->members->slots.items->node = element;
    write_rows(translator, list->members, NULL);
}

static void write_list(struct translator *translator, const struct row *row,
                       const struct node *node)
{
    const struct field *field = row->field;
    const size_t count_offset = flush(translator)->length;
    if (field->framing == FRAME_COUNT)
        put(translator, 0, field->width);
    uint64_t count = 0;
    if (node)
        NODE_FOREACH(element, node) {
            if (pass(translator, row->element_bound, node, element).node) {
                write_element(translator, row, element);
                count++;
            }
        }
    for (const uint64_t least = row->counter ? row->counter->written : field->fixed_count;
         count < least && ++translator->new_elements <= MOST_NEW_ELEMENTS; count++)
        write_element(translator, row, NULL);

    if (field->framing == FRAME_MARKER)
        put(translator, 0, field->width);
    if (field->framing != FRAME_COUNT)
        return;
    // No list is not the same as an empty one.
    if (node && !node->number && node->field->framing == FRAME_COUNT)
        count = wire_integer(translator->tree->bytes + node->start, node->field->width);
    const uint64_t big_endian = htobe64(count);
    memcpy(translator->out->data + count_offset,
           (const char *)&big_endian + sizeof big_endian - field->width, field->width);
}

static void write_field(struct translator *translator, struct row *row, const struct node *parent)
{
    const struct field *field = row->field;
    const struct node *node = row->slot ? row->slot->node : NULL;
    if (node && row->is_verbatim) {
        row->written = node->number;
        copy(translator, node);
        return;
    }
    const struct passing_value value = pass(translator, row->bound, parent, node);
    row->written = value.number;
    if (value.encoded->length)
        strbuf_append(flush(translator), value.encoded->data, value.encoded->length);
    else if (wire_is_number(field->wire))
        put(translator, value.number, field->width);
    else if (field->wire == WIRE_GROUP)
        write_group(translator, row, value.node);
    else if (field->wire == WIRE_LIST)
        write_list(translator, row, value.node);
    else if (value.node)
        copy(translator, value.node);
    else
        rewrite_put_empty(flush(translator), field);
}

static void write_rows(struct translator *translator, struct members *members,
                       const struct node *parent)
{
    struct row *const end = members->rows.items + members->rows.count;
    for (struct row *row = members->rows.items; row < end; row++) {
        const struct field *field = row->field;
        bool is_written = !row->tested || condition_holds(&field->condition, row->tested->written);
        if (is_written && field->name) {
            write_field(translator, row, parent);
        } else if (is_written && field->framing == FRAME_FLAG) {
            is_written = parent && parent->descendants;
            put(translator, is_written, field->width);
        }
        if (!is_written)
            row += row->inlined;
    }
}

bool translator_run(struct translator *translator, const struct tree *tree, struct strbuf *out)
{
    translator->tree = tree;
    translator->out = out;
    translator->new_elements = translator->copy_start = translator->copy_end = 0;
    write_members(translator, translator->root, tree->nodes.items);
    flush(translator);
    return translator->new_elements <= MOST_NEW_ELEMENTS;
}
