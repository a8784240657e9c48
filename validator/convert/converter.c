// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/convert/converter.h"

struct bound_field {
    char *path;
    bool is_new;
    bool is_dropped;
    VECTOR(const struct field_change *) changes; // in the order in which they apply
};

static bool goes_down(const struct converter *converter)
{
    return converter->passage->to < converter->passage->from;
}

static void add_changes(const struct converter *converter, struct bound_field *field,
                        const struct field_change *changes)
{
    for (const struct field_change *change = changes; change->layout; change++)
        if (change->layout == converter->layout && strcmp(change->path, field->path) == 0)
            VECTOR_PUSH(&field->changes, change);
}

static void *bind_changes(void *context, const char *path, const struct field *from,
                          const struct field *to)
{
    static const struct field_change plain_loss = {.loss = LOSS_DETAIL};
    struct converter *converter = context;
    const struct passage *passage = converter->passage;
    struct bound_field *field = xcalloc(1, sizeof *field);
    *field = (struct bound_field){xstrdup(path), .is_new = !from, .is_dropped = !to};
    VECTOR_PUSH(&converter->fields, field);
    for (enum release release = passage->from; release > passage->to; release--)
        add_changes(converter, field, step_changes(release));
    for (enum release release = passage->from; release < passage->to; release++)
        add_changes(converter, field, step_changes(release + 1));
    add_changes(converter, field, changes_of_any_step);
    if (!to && !field->changes.count)
        VECTOR_PUSH(&field->changes, &plain_loss);
    return field->changes.count ? field : NULL;
}

static void note_loss(struct converter *converter, enum loss loss, const char *what)
{
    struct lost_value *lost = NULL;
    VECTOR_FOREACH(known, &converter->losses)
        if (strcmp(known->what, what) == 0)
            lost = known;
    if (!lost) {
        VECTOR_PUSH(&converter->losses, (struct lost_value){loss, .what = xstrdup(what)});
        lost = &converter->losses.items[converter->losses.count - 1];
    }
    lost->records += !converter_has_just_lost(converter, lost);
    lost->latest_record = converter->records;
}

static bool is_set(const struct node *node, const struct field_change *change)
{
    const unsigned bits = 8U * (node->field->wire == WIRE_INTEGER ? node->field->width : 4U);
    return node->number && node->number != change->initial &&
           node->number != (UINT64_MAX >> (64 - bits)) - 1; // NO_VAL, of that width
}

static uint64_t renumber(const struct renumbering *pairs, uint64_t number, bool is_down)
{
    for (const struct renumbering *pair = pairs; pair && (pair->older || pair->newer); pair++)
        if (number == (is_down ? pair->newer : pair->older))
            return is_down ? pair->older : pair->newer;
    return number;
}

// Returns whether something is lost.
static bool apply(const struct converter *converter, const struct bound_field *field,
                  const struct field_change *change, struct passing_value *value)
{
    const bool is_down = goes_down(converter);
    value_rule *const rule = is_down ? change->down : change->up;
    if (field->is_dropped)
        return rule ? rule(converter->passage, value) : is_set(value->node, change);
    if (field->is_new && change->initial)
        value->number = change->initial;
    bool is_lost = is_down && value->number & change->new_bits;
    value->number = renumber(change->renumbering, value->number & ~change->new_bits, is_down);
    if (is_down && change->first_new_value && value->number >= change->first_new_value) {
        value->number = 0;
        is_lost = true;
    }
    return (rule && rule(converter->passage, value)) || is_lost;
}

static void adapt(void *context, void *bound, struct passing_value *value)
{
    struct converter *converter = context;
    const struct bound_field *field = bound;
    VECTOR_FOREACH(each, &field->changes) {
        const struct field_change *change = *each;
        if (apply(converter, field, change, value) && change->loss != LOSS_NONE)
            note_loss(converter, change->loss, change->what ? change->what : field->path);
    }
}

void converter_open(struct converter *converter, const struct field *layout,
                    const struct passage *passage)
{
    *converter = (struct converter){passage, .layout = layout};
    converter->translator =
        translator_new(layout, passage->from, passage->to, bind_changes, adapt, converter);
}

void converter_close(struct converter *converter)
{
    translator_release(&converter->translator);
    VECTOR_FOREACH(field, &converter->fields) {
        free((*field)->path);
        VECTOR_FREE(&(*field)->changes);
        free(*field);
    }
    VECTOR_FREE(&converter->fields);
    VECTOR_FOREACH(lost, &converter->losses)
        free(lost->what);
    VECTOR_FREE(&converter->losses);
    strbuf_free(&converter->result);
}

int converter_run(struct converter *converter, const struct tree *record, struct error *error)
{
    converter->records++;
    strbuf_truncate(&converter->result, 0);
    if (translator_run(converter->translator, record, &converter->result))
        return 0;
    return error_set(error,
                     "record %zu has a count of nodes or devices that is too high to be real",
                     converter->records);
}
