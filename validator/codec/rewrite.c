// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/codec/rewrite.h"

#include <assert.h>

struct known_number {
    const char *name;
    uint64_t value;
};

struct rewrite {
    struct strbuf *out;
    release_number release;
    const struct tree *tree;
    const struct change *change;
    VECTOR(struct known_number) in_scope; // as written, innermost last
    uint64_t new_elements;
};

// The nodes of the old record that are still to come within one parent.
struct siblings {
    const struct node *next;
    const struct node *end;
    size_t offset; // of the first byte not yet passed; SIZE_MAX if there is no old parent
};

static void write_rows(struct rewrite *rewrite, const struct field *rows, struct siblings *old,
                       bool is_wanted);

void rewrite_put_integer(struct strbuf *out, uint64_t value, size_t width)
{
    const uint64_t big_endian = htobe64(value);
    strbuf_append(out, (const char *)&big_endian + sizeof big_endian - width, width);
}

static struct siblings children_of(const struct node *parent)
{
    if (!parent)
        return (struct siblings){.offset = SIZE_MAX};
    const bool has_lead = !parent->is_element && parent->field->framing != FRAME_SENTINEL;
    return (struct siblings){parent + 1, parent + 1 + parent->descendants,
                             parent->start + (has_lead ? parent->field->width : 0U)};
}

// The next old node, if it is of `field`.
static const struct node *take(struct siblings *old, const struct field *field)
{
    if (old->next == old->end || old->next->field != field)
        return NULL;
    old->offset = old->next->end;
    return TAKE(old->next, old->next + old->next->descendants + 1);
}

static enum change_kind change_at(const struct rewrite *rewrite, const struct node *node)
{
    return node && node == rewrite->change->node ? rewrite->change->kind : CHANGE_NONE;
}

static void copy(struct rewrite *rewrite, size_t start, size_t length)
{
    strbuf_append(rewrite->out, rewrite->tree->bytes + start, length);
}

static uint64_t number_of(const struct rewrite *rewrite, const char *name)
{
    for (size_t i = rewrite->in_scope.count; i-- > 0;)
        if (strcmp(rewrite->in_scope.items[i].name, name) == 0)
            return rewrite->in_scope.items[i].value;
    return 0;
}

// `least`, unless the field may hold only certain values.
static uint64_t least_allowed(const struct field *field, uint64_t least)
{
    for (size_t i = 0; i < field->allowed.count; i++)
        if (field->allowed.values[i] >= least)
            return field->allowed.values[i];
    return least;
}

void rewrite_put_string(struct strbuf *out, const char *text)
{
    rewrite_put_integer(out, text ? strlen(text) + 1 : 0, sizeof(uint32_t));
    if (text)
        strbuf_append(out, text, strlen(text) + 1);
}

void rewrite_put_empty(struct strbuf *out, const struct field *field)
{
    if (wire_is_number(field->wire))
        rewrite_put_integer(out, least_allowed(field, 0), field->width);
    else if (field->framing != FRAME_REST)
        rewrite_put_integer(out, field->wire == WIRE_BITMAP ? NO_VAL : 0, 4);
}

uint64_t rewrite_presence_mark(const struct field *group)
{
    return group->marker ? group->marker : least_allowed(group, 1);
}

static void write_value(struct rewrite *rewrite, const struct field *field, const struct node *old)
{
    if (old)
        copy(rewrite, old->start, old->end - old->start);
    else
        rewrite_put_empty(rewrite->out, field);
}

static void write_members(struct rewrite *rewrite, const struct field *rows, const struct node *old)
{
    const size_t outer_scope = rewrite->in_scope.count;
    struct siblings members = children_of(old);
    write_rows(rewrite, rows, &members, true);
    rewrite->in_scope.count = outer_scope;
}

static void write_group(struct rewrite *rewrite, const struct field *field, const struct node *old)
{
    const bool was_present = old && old->number;
    const bool is_added = !was_present && change_at(rewrite, old) == CHANGE_ADD;
    if (field->framing == FRAME_SENTINEL) {
        if (!was_present && !is_added)
            rewrite_put_integer(rewrite->out, NO_VAL, field->width);
    } else if (old && !is_added) {
        copy(rewrite, old->start, field->width);
    } else {
        rewrite_put_integer(rewrite->out, is_added ? rewrite_presence_mark(field) : 0,
                            field->width);
    }
    if (was_present || is_added || field->framing == FRAME_NONE)
        write_members(rewrite, field->members, was_present ? old : NULL);
}

static void write_element(struct rewrite *rewrite, const struct field *list, struct siblings *old)
{
    if (list->framing == FRAME_MARKER)
        rewrite_put_integer(rewrite->out, list->marker, list->width);
    if (field_has_bare_elements(list)) {
        write_rows(rewrite, list->members, old, true);
        return;
    }
    const struct node *element = take(old, list);
    const enum change_kind change = change_at(rewrite, element);
    if (change == CHANGE_REPLACE)
        strbuf_append(rewrite->out, rewrite->change->bytes, rewrite->change->length);
    else
        write_members(rewrite, list->members, change == CHANGE_CLEAR ? NULL : element);
}

// The element that the change removes from this list, or null.
static const struct node *removed_from(const struct rewrite *rewrite, const struct node *list)
{
    if (list && list->field->framing != FRAME_COUNTED && list->field->framing != FRAME_FIXED)
        NODE_FOREACH(element, list)
            if (change_at(rewrite, element) == CHANGE_CLEAR)
                return element;
    return NULL;
}

static void write_list(struct rewrite *rewrite, const struct field *field, const struct node *old)
{
    const struct node *removed = removed_from(rewrite, old);
    const uint64_t old_count = old ? old->number : 0;
    uint64_t count = old_count + (change_at(rewrite, old) == CHANGE_ADD) - (removed != NULL);
    if (field->framing == FRAME_COUNTED)
        count = number_of(rewrite, field->counter);
    else if (field->framing == FRAME_FIXED)
        count = field->fixed_count;
    else if (field->framing == FRAME_COUNT && old && count == old_count)
        copy(rewrite, old->start, field->width); // none may be 0 or NO_VAL
    else if (field->framing == FRAME_COUNT)
        rewrite_put_integer(rewrite->out, count, field->width);

    rewrite->new_elements += count - MIN(count, old_count);
    struct siblings elements = children_of(old);
    for (uint64_t i = 0; i < count && rewrite->new_elements <= MOST_NEW_ELEMENTS; i++) {
        if (removed && elements.next == removed)
            take(&elements, removed->field);
        write_element(rewrite, field, &elements);
    }
    if (field->framing == FRAME_MARKER && old)
        copy(rewrite, old->end - field->width, field->width);
    else if (field->framing == FRAME_MARKER)
        rewrite_put_integer(rewrite->out, 0, field->width);
}

static void write_field(struct rewrite *rewrite, const struct field *field, const struct node *old)
{
    const enum change_kind change = change_at(rewrite, old);
    if (change == CHANGE_CLEAR)
        old = NULL;
    if (change == CHANGE_REPLACE)
        strbuf_append(rewrite->out, rewrite->change->bytes, rewrite->change->length);
    else if (field->wire == WIRE_GROUP)
        write_group(rewrite, field, old);
    else if (field->wire == WIRE_LIST)
        write_list(rewrite, field, old);
    else
        write_value(rewrite, field, old);

    if (wire_is_number(field->wire)) {
        const uint8_t *end = (const uint8_t *)rewrite->out->data + rewrite->out->length;
        const uint64_t value = wire_integer(end - field->width, field->width);
        VECTOR_PUSH(&rewrite->in_scope, (struct known_number){field->name, value});
    }
}

// A group without a name has no node, so its flag is found by its place. Returns the flag.
static bool write_inline_flag(struct rewrite *rewrite, const struct field *field,
                              struct siblings *old)
{
    assert(field->framing == FRAME_FLAG && !field->condition.field);
    uint64_t flag = 0;
    if (old->offset != SIZE_MAX) {
        flag = wire_integer(rewrite->tree->bytes + old->offset, field->width);
        old->offset += field->width;
    }
    rewrite_put_integer(rewrite->out, flag, field->width);
    return flag;
}

// Rows that are not wanted are walked too, to pass over their old nodes.
static void write_rows(struct rewrite *rewrite, const struct field *rows, struct siblings *old,
                       bool is_wanted)
{
    for (const struct field *field = rows; field->wire != WIRE_END; field++) {
        if (!field_is_in(field, rewrite->release))
            continue;
        const struct condition *condition = &field->condition;
        const bool is_written =
            is_wanted &&
            (!condition->field || condition_holds(condition, number_of(rewrite, condition->field)));
        if (!field->name) {
            if (field->framing == FRAME_NONE || write_inline_flag(rewrite, field, old))
                write_rows(rewrite, field->members, old, is_written);
            continue;
        }
        const struct node *node = take(old, field);
        if (is_written)
            write_field(rewrite, field, node);
    }
}

bool rewrite_record(struct strbuf *out, const struct field *layout, release_number release,
                    const struct tree *tree, const struct change *change)
{
    struct rewrite rewrite = {.out = out, .release = release, .tree = tree, .change = change};
    write_members(&rewrite, layout, tree ? tree->nodes.items : NULL);
    VECTOR_FREE(&rewrite.in_scope);
    return rewrite.new_elements <= MOST_NEW_ELEMENTS;
}
