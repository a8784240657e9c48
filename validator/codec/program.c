// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/codec/program.h"

#include <assert.h>

#include "lib/cleanup.h"

struct compiler {
    struct program *program;
    release_number release;
    uint8_t registers_used;
    VECTOR(size_t) in_scope; // the integer ops that a condition may name, innermost last
};

// Where the fields being compiled are bound: a view, and their path within it.
struct place {
    const struct view *view;
    const char *prefix;
};

static void compile_layout(struct compiler *compiler, const struct field *layout,
                           struct place place);

static size_t emit(struct compiler *compiler, struct op op)
{
    VECTOR_PUSH(&compiler->program->ops, op);
    return compiler->program->ops.count - 1;
}

static void close_block(struct compiler *compiler, size_t opener)
{
    struct program *program = compiler->program;
    program->ops.items[opener].nested = (uint32_t)(program->ops.count - opener - 1);
}

// Gives the named field a register, so that its value outlasts its op.
static uint8_t register_of(struct compiler *compiler, const char *name)
{
    for (size_t i = compiler->in_scope.count; i-- > 0;) {
        struct op *op = &compiler->program->ops.items[compiler->in_scope.items[i]];
        if (strcmp(op->field->name, name) != 0)
            continue;
        if (!op->reg)
            op->reg = ++compiler->registers_used;
        assert(op->reg < PROGRAM_REGISTERS);
        return op->reg;
    }
    abort(); // a condition or a count names no earlier field
}

static const struct binding *find_binding(struct place place, const struct field *field)
{
    if (!place.view || !field->name)
        return NULL;
    const size_t length = strlen(place.prefix);
    for (const struct binding *binding = place.view->bindings; binding->path; binding++)
        if (strncmp(binding->path->text, place.prefix, length) == 0 &&
            strcmp(binding->path->text + length, field->name) == 0)
            return binding;
    return NULL;
}

static bool binding_fits(const struct op *op)
{
    const size_t size = op->binding->size;
    switch (op->code) {
    case OP_INTEGER:
        return size >= op->width && size <= sizeof(uint64_t);
    case OP_STRING:
        return size == sizeof(const char *);
    case OP_BITMAP:
        return size == sizeof(struct wire_bitmap);
    case OP_BYTES:
    case OP_ARRAY:
        return size == sizeof(struct wire_array);
    case OP_GROUP:
        return size == sizeof(bool);
    default:
        return op->binding->element != NULL;
    }
}

static void compile_members(struct compiler *compiler, const struct op *opener, struct place place)
{
    const struct field *field = opener->field;
    if (!field->name) {
        compile_layout(compiler, field->members, place);
        return;
    }
    const size_t outer_scope = compiler->in_scope.count;
    AUTO_FREE char *prefix = xasprintf("%s%s.", place.prefix, field->name);
    if (field->wire == WIRE_LIST)
        place = (struct place){opener->binding ? opener->binding->element : NULL, ""};
    else
        place.prefix = prefix;
    compile_layout(compiler, field->members, place);
    compiler->in_scope.count = outer_scope;
}

static void compile_field(struct compiler *compiler, const struct field *field, struct place place)
{
    static const enum opcode opcodes[] = {
        [WIRE_INTEGER] = OP_INTEGER, [WIRE_TIME] = OP_INTEGER, [WIRE_DOUBLE] = OP_INTEGER,
        [WIRE_STRING] = OP_STRING,   [WIRE_BYTES] = OP_BYTES,  [WIRE_BITMAP] = OP_BITMAP,
        [WIRE_ARRAY] = OP_ARRAY,     [WIRE_GROUP] = OP_GROUP,  [WIRE_LIST] = OP_LIST,
    };
    if (!field->name && field->framing == FRAME_NONE) {
        compile_layout(compiler, field->members, place);
        return;
    }
    const struct op op = {
        .code = opcodes[field->wire],
        .width = field->wire == WIRE_BYTES    ? 1
                 : field->wire == WIRE_STRING ? 4
                                              : field->width,
        .reg = field->counter ? register_of(compiler, field->counter) : 0,
        .field = field,
        .binding = find_binding(place, field),
    };
    assert(!op.binding || binding_fits(&op));
    const size_t index = emit(compiler, op);
    if (op.code == OP_INTEGER)
        VECTOR_PUSH(&compiler->in_scope, index);
    if (field->members) {
        compile_members(compiler, &op, place);
        close_block(compiler, index);
    }
}

static void compile_layout(struct compiler *compiler, const struct field *layout,
                           struct place place)
{
    for (const struct field *field = layout; field->wire != WIRE_END; field++) {
        if (!field_is_in(field, compiler->release))
            continue;
        if (!field->condition.field) {
            compile_field(compiler, field, place);
            continue;
        }
        const uint8_t reg = register_of(compiler, field->condition.field);
        const size_t test = emit(compiler, (struct op){.code = OP_IF, .reg = reg, .field = field});
        compile_field(compiler, field, place);
        close_block(compiler, test);
    }
}

static bool is_unwanted(const struct op *op, enum opcode code)
{
    return op->code == code && !op->binding && !op->reg && !op->field->allowed.count;
}

static void choose_shortcut(struct op *op)
{
    static const enum shortcut keep[] = {[1] = SHORTCUT_KEEP_8,
                                         [2] = SHORTCUT_KEEP_16,
                                         [4] = SHORTCUT_KEEP_32,
                                         [8] = SHORTCUT_KEEP_64};
    const struct field *field = op->field;
    const bool is_framed = (op->code == OP_GROUP || op->code == OP_LIST) && op->width;
    op->member_offset = op->binding ? (uint32_t)op->binding->offset : 0;
    op->empty_value = is_framed && field->framing == FRAME_SENTINEL ? NO_VAL : 0;
    if (op->code == OP_SKIP_STRINGS)
        op->shortcut = SHORTCUT_SKIP_STRINGS;
    else if (field->allowed.count)
        op->shortcut = SHORTCUT_NONE;
    else if (op->code == OP_INTEGER && op->binding && op->binding->size == op->width)
        op->shortcut = keep[op->width];
    else if (is_framed || op->code == OP_STRING)
        op->shortcut = SHORTCUT_EMPTY;
}

// Copies the ops from `op` to `end`, folding unwanted fields into their neighbours.
static void merge_unwanted(struct compiler *merged, const struct op *op, const struct op *end)
{
    uint32_t skip = 0;
    while (op < end) {
        if (is_unwanted(op, OP_INTEGER)) {
            skip += op++->width;
            continue;
        }
        struct op copy = *op;
        copy.skip = TAKE(skip, 0);
        for (; op < end && is_unwanted(op, OP_STRING); op++) {
            copy.code = OP_SKIP_STRINGS;
            copy.repeat++;
        }
        choose_shortcut(&copy);
        const size_t index = emit(merged, copy);
        if (copy.code != OP_SKIP_STRINGS) {
            merge_unwanted(merged, op + 1, op + 1 + op->nested);
            close_block(merged, index);
            op += 1 + op->nested;
        }
    }
    if (skip)
        emit(merged, (struct op){.code = OP_SKIP, .skip = skip});
}

void program_compile(struct program *program, const struct field *layout, release_number release,
                     const struct view *view, bool every_field)
{
    *program = (struct program){0};
    struct compiler compiler = {.program = program, .release = release};
    compile_layout(&compiler, layout, (struct place){view, ""});
    VECTOR_FREE(&compiler.in_scope);
    if (!every_field && program->ops.count) {
        AUTO(program_free) struct program full = TAKE(*program, (struct program){0});
        merge_unwanted(&compiler, full.ops.items, full.ops.items + full.ops.count);
    }
    VECTOR_FOREACH(op, &program->ops)
        op->next = op + 1 + op->nested;
}

void program_free(struct program *program)
{
    VECTOR_FREE(&program->ops);
}
