// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/codec/decoder.h"

#include <inttypes.h>
#include <stdio.h>

#include "validator/codec/program.h"

// The elements of every instance of one bound list in the current record.
struct pool {
    char *items;
    size_t count;
    size_t capacity;
};

struct decoder {
    const struct view *view;
    struct field root;
    struct program quick;
    struct program full;
    struct pool *pools; // one for each op of `quick`
    VECTOR(struct pool *) pools_in_use;
    struct tree tree;
};

// One pass over one record. Functions take the position and return the next, or null on a fault.
struct walk {
    struct decoder *decoder;
    const uint8_t *start;
    const uint8_t *end;
    struct tree *tree; // null on a quick pass
    struct fault *fault;
    bool pool_moved;
    uint64_t registers[PROGRAM_REGISTERS];
};

static const uint8_t *run(struct walk *walk, const struct op *op, const struct op *end,
                          const uint8_t *at, char *target);

// Faults. A quick pass words none: salvage fails at nearly every byte that it tries.

PRINTF_LIKE(2)
__attribute__((cold)) static const uint8_t *refuse(struct walk *walk, const char *format, ...)
{
    if (walk->tree) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(walk->fault->reason, sizeof walk->fault->reason, format, arguments);
        va_end(arguments);
    }
    return NULL;
}

static inline bool has(struct walk *walk, const uint8_t *at, uint64_t size)
{
    if (__builtin_expect(size <= (size_t)(walk->end - at), true))
        return true;
    walk->fault->needed = (uint64_t)(at - walk->start) + size;
    refuse(walk, "it needs %" PRIu64 " bytes", size);
    return false;
}

// Called for each enclosing field as a fault unwinds.
static void name_fault(struct walk *walk, const char *name)
{
    char *path = walk->fault->field;
    char longer[sizeof walk->fault->field];
    snprintf(longer, sizeof longer, "%s%s%s", name, *name && *path && *path != '[' ? "." : "",
             path);
    memcpy(path, longer, sizeof longer);
}

// Values.

static inline void store(const struct op *op, char *target, const void *value, size_t size)
{
    if (op->binding)
        memcpy(target + op->binding->offset, value, size);
}

static inline void store_integer(const struct op *op, char *target, uint64_t value)
{
    switch (op->binding->size) {
    case 1:
        store(op, target, &(uint8_t){(uint8_t)value}, 1);
        break;
    case 2:
        store(op, target, &(uint16_t){(uint16_t)value}, 2);
        break;
    case 4:
        store(op, target, &(uint32_t){(uint32_t)value}, 4);
        break;
    default:
        store(op, target, &value, 8);
    }
}

static inline const uint8_t *read_number(struct walk *walk, const uint8_t *at, size_t width,
                                         uint64_t *number)
{
    if (!has(walk, at, width))
        return NULL;
    *number = wire_integer(at, width);
    return at + width;
}

static inline const uint8_t *read_integer(struct walk *walk, const struct op *op, const uint8_t *at,
                                          char *target, uint64_t *value)
{
    if (!(at = read_number(walk, at, op->width, value)))
        return NULL;
    walk->registers[op->reg] = *value;
    if (op->binding)
        store_integer(op, target, *value);
    if (op->field->allowed.count && !value_set_has(&op->field->allowed, *value))
        return refuse(walk, "%" PRIu64 " (0x%" PRIx64 ") is not a value that Slurm writes there",
                      *value, *value);
    return at;
}

static inline const uint8_t *read_string(struct walk *walk, const uint8_t *at, uint64_t *length)
{
    if (!(at = read_number(walk, at, 4, length)) || !*length)
        return at;
    if (!has(walk, at, *length))
        return NULL;
    if (at[*length - 1])
        return refuse(walk, "its %" PRIu64 " bytes do not end with a NUL, as a string must",
                      *length);
    return at + *length;
}

static const uint8_t *read_bitmap(struct walk *walk, const struct op *op, const uint8_t *at,
                                  char *target, uint64_t *size)
{
    uint64_t length;
    if (!(at = read_number(walk, at, 4, size)) || *size == NO_VAL)
        return at;
    if (!(at = read_string(walk, at, &length)) || *size == 0)
        return at;
    const char *text = length ? (const char *)at - length : NULL;
    const struct wire_bitmap bitmap = wire_bitmap_from_text(text, (uint32_t)*size);
    if (!wire_bitmap_is_valid(&bitmap))
        return refuse(walk, "it is not a bitmap of %" PRIu64 " bits", *size);
    store(op, target, &bitmap, sizeof bitmap);
    return at;
}

static const uint8_t *read_array(struct walk *walk, const struct op *op, const uint8_t *at,
                                 char *target, uint64_t *count)
{
    if (op->field->framing == FRAME_REST)
        *count = (uint64_t)(walk->end - at);
    else if (!(at = read_number(walk, at, 4, count)))
        return NULL;
    if (op->field->framing == FRAME_HOST)
        *count = htobe32((uint32_t)*count);
    if (!has(walk, at, *count * op->width))
        return NULL;
    const struct wire_array array = {at, (uint32_t)*count, op->width};
    store(op, target, &array, sizeof array);
    return at + *count * op->width;
}

// The tree.

static size_t open_node(struct walk *walk, const struct field *field, const uint8_t *at)
{
    const uint32_t start = (uint32_t)(at - walk->start);
    VECTOR_PUSH(&walk->tree->nodes, (struct node){.field = field, .start = start});
    walk->fault->offset = start;
    return walk->tree->nodes.count - 1;
}

static struct node *close_node(struct walk *walk, size_t index, const uint8_t *at, uint64_t number)
{
    struct node *node = &walk->tree->nodes.items[index];
    node->number = number;
    node->end = (uint32_t)(at - walk->start);
    node->descendants = (uint32_t)(walk->tree->nodes.count - index - 1);
    return node;
}

// Groups and lists.

static const uint8_t *read_group(struct walk *walk, const struct op *op, const uint8_t *at,
                                 char *target, uint64_t *present)
{
    const struct field *field = op->field;
    uint64_t lead = 1;
    const uint8_t *after_lead = op->width ? read_number(walk, at, op->width, &lead) : at;
    if (!after_lead)
        return NULL;
    if (field->allowed.count && !value_set_has(&field->allowed, lead))
        return refuse(walk, "%" PRIu64 " is not a valid mark for whether this part is present",
                      lead);
    *present = field->framing == FRAME_MARKER     ? lead == field->marker
               : field->framing == FRAME_SENTINEL ? lead != NO_VAL
                                                  : lead != 0;
    if (!*present)
        return after_lead;
    store(op, target, &(bool){true}, sizeof(bool));
    at = field->framing == FRAME_SENTINEL ? at : after_lead;
    return run(walk, op + 1, op->next, at, target);
}

static char *new_element(struct walk *walk, struct pool *pool, size_t size)
{
    if (!pool->count)
        VECTOR_PUSH(&walk->decoder->pools_in_use, pool);
    if (pool->count == pool->capacity) {
        pool->items = xgrow(pool->items, &pool->capacity, pool->count + 1, size);
        walk->pool_moved = true;
    }
    return memset(pool->items + pool->count++ * size, 0, size);
}

static const uint8_t *read_element(struct walk *walk, const struct op *op, const uint8_t *at,
                                   char *element, uint64_t index)
{
    if (!walk->tree)
        return run(walk, op + 1, op->next, at, element);
    const bool is_record = !field_has_bare_elements(op->field);
    const size_t node = is_record ? open_node(walk, op->field, at) : 0;
    at = run(walk, op + 1, op->next, at, element);
    if (!at) {
        char subscript[24];
        snprintf(subscript, sizeof subscript, "[%" PRIu64 "]", index);
        name_fault(walk, subscript);
    } else if (is_record) {
        close_node(walk, node, at, 1)->is_element = true;
    }
    return at;
}

// Finds how many elements follow, or for a marked list, that there is no telling.
static const uint8_t *read_count(struct walk *walk, const struct op *op, const uint8_t *at,
                                 uint64_t *count)
{
    if (op->field->framing == FRAME_MARKER) {
        *count = UINT64_MAX;
        return at;
    }
    if (op->field->framing == FRAME_COUNTED)
        *count = walk->registers[op->reg];
    else if (op->field->framing == FRAME_FIXED)
        *count = op->field->fixed_count;
    else if (!(at = read_number(walk, at, op->width, count)))
        return NULL;
    else if (*count == NO_VAL && !op->field->is_never_null)
        *count = 0;
    // No element is empty, so an absurd count fails here and not after a long walk.
    return has(walk, at, *count) ? at : NULL;
}

static const uint8_t *read_list(struct walk *walk, const struct op *op, const uint8_t *at,
                                char *target, uint64_t *count)
{
    uint64_t most;
    if (!(at = read_count(walk, op, at, &most)))
        return NULL;
    const size_t size = op->binding ? op->binding->element->size : 0;
    struct pool *pool = size ? &walk->decoder->pools[op - walk->decoder->quick.ops.items] : NULL;
    for (*count = 0; *count < most; ++*count) {
        if (op->field->framing == FRAME_MARKER) {
            uint64_t marker;
            if (walk->tree)
                walk->fault->offset = (uint64_t)(at - walk->start);
            if (!(at = read_number(walk, at, op->width, &marker)))
                return NULL;
            if (marker != op->field->marker)
                break;
        }
        if (!(at = read_element(walk, op, at, pool ? new_element(walk, pool, size) : NULL, *count)))
            return NULL;
    }
    if (pool && *count) {
        const LIST_OF(char) list = {pool->items + (pool->count - *count) * size, *count};
        store(op, target, &list, sizeof list);
    }
    return at;
}

__attribute__((always_inline)) static inline const uint8_t *
read_field(struct walk *walk, const struct op *op, const uint8_t *at, char *target,
           uint64_t *number)
{
    switch (op->code) {
    case OP_SKIP:
        return at;
    case OP_SKIP_STRINGS:
        for (uint32_t i = 0; at && i < op->repeat; i++)
            at = read_string(walk, at, number);
        return at;
    case OP_INTEGER:
        return read_integer(walk, op, at, target, number);
    case OP_STRING:
        if ((at = read_string(walk, at, number)) && *number)
            store(op, target, &(const char *){(const char *)at - *number}, sizeof(const char *));
        return at;
    case OP_BITMAP:
        return read_bitmap(walk, op, at, target, number);
    case OP_BYTES:
    case OP_ARRAY:
        return read_array(walk, op, at, target, number);
    case OP_IF:
        if (!condition_holds(&op->field->condition, walk->registers[op->reg]))
            return at;
        return run(walk, op + 1, op->next, at, target);
    case OP_GROUP:
        return read_group(walk, op, at, target, number);
    case OP_LIST:
        return read_list(walk, op, at, target, number);
    }
    __builtin_unreachable();
}

static const uint8_t *read_node(struct walk *walk, const struct op *op, const uint8_t *at)
{
    const bool is_named = op->code != OP_IF && op->field->name;
    const size_t node = is_named ? open_node(walk, op->field, at) : 0;
    uint64_t number = 0;
    at = read_field(walk, op, at, NULL, &number);
    if (is_named && at)
        close_node(walk, node, at, number);
    else if (is_named)
        name_fault(walk, op->field->name);
    return at;
}

// Kept out of line, so that the loop below holds its few variables in registers.
__attribute__((noinline)) static const uint8_t *
read_in_general(struct walk *walk, const struct op *op, const uint8_t *at, char *target)
{
    uint64_t number;
    return has(walk, at, op->skip) ? read_field(walk, op, at + op->skip, target, &number) : NULL;
}

#define KEEP(type)                                                  \
    do {                                                            \
        const type value = (type)wire_integer(field, sizeof value); \
        memcpy(target + op->member_offset, &value, sizeof value);   \
        walk->registers[op->reg] = value;                           \
        return field + sizeof value;                                \
    } while (0)

static inline const uint8_t *skip_strings(const uint8_t *field, const uint8_t *end, uint32_t count)
{
    for (; count; count--) {
        const uint64_t length = wire_integer(field, 4);
        // The next length must fit too.
        if (length + 8 > (size_t)(end - field))
            return NULL;
        field += 4;
        // Most are absent, and then the next read need not wait for this one.
        if (length && (field += length)[-1])
            return NULL;
    }
    return field;
}

// Returns null where the shortcut does not apply, or near the end of the bytes or a fault, all of
// which are left to the general way. At least eight bytes lie between `field` and `end`.
static inline const uint8_t *take_shortcut(struct walk *walk, const struct op *op,
                                           const uint8_t *field, const uint8_t *end, char *target)
{
    // Not a switch: the processor foresees these branches far better than a jump through a table.
    const unsigned shortcut = op->shortcut;
    if (shortcut & SHORTCUT_EMPTY)
        return wire_integer(field, 8) >> (64 - 8 * op->width) == op->empty_value ? field + op->width
                                                                                 : NULL;
    if (shortcut & SHORTCUT_SKIP_STRINGS)
        return skip_strings(field, end, op->repeat);
    if (shortcut & SHORTCUT_KEEP_32)
        KEEP(uint32_t);
    if (shortcut & SHORTCUT_KEEP_16)
        KEEP(uint16_t);
    if (shortcut & SHORTCUT_KEEP_64)
        KEEP(uint64_t);
    if (shortcut & SHORTCUT_KEEP_8)
        KEEP(uint8_t);
    return NULL;
}

static const uint8_t *run(struct walk *walk, const struct op *op, const struct op *end,
                          const uint8_t *at, char *target)
{
    if (walk->tree) {
        for (; at && op < end; op = op->next)
            at = read_node(walk, op, at);
        return at;
    }
    const uint8_t *const bytes_end = walk->end;
    for (; op < end; op = op->next) {
        const bool has_room = op->skip + sizeof(uint64_t) <= (size_t)(bytes_end - at);
        const uint8_t *next =
            has_room ? take_shortcut(walk, op, at + op->skip, bytes_end, target) : NULL;
        if (!(at = next ? next : read_in_general(walk, op, at, target)))
            return NULL;
    }
    return at;
}

static const uint8_t *run_program(struct walk *walk, const struct program *program, void *target)
{
    walk->fault->needed = 0;
    if (!program->ops.count)
        return walk->start;
    const struct op *ops = program->ops.items;
    return run(walk, ops, ops + program->ops.count, walk->start, target);
}

// Sets all but the registers, which are written before they are read and costly to clear.
static void begin_walk(struct walk *walk, struct decoder *decoder, const uint8_t *bytes,
                       size_t available, struct fault *fault)
{
    walk->decoder = decoder;
    walk->start = bytes;
    walk->end = bytes + MIN(available, UINT32_MAX);
    walk->tree = NULL;
    walk->fault = fault;
    walk->pool_moved = false;
}

bool decoder_run(struct decoder *decoder, const uint8_t *bytes, size_t available, void *target,
                 size_t *length, struct fault *fault)
{
    struct walk walk;
    const uint8_t *end;
    // A pool that grew has left earlier lists pointing at its old place, so go again.
    do {
        begin_walk(&walk, decoder, bytes, available, fault);
        while (decoder->pools_in_use.count)
            decoder->pools_in_use.items[--decoder->pools_in_use.count]->count = 0;
        if (decoder->view)
            memset(target, 0, decoder->view->size);
        end = run_program(&walk, &decoder->quick, target);
    } while (walk.pool_moved);
    *length = end ? (size_t)(end - bytes) : 0;
    return end != NULL;
}

const struct tree *decoder_tree(struct decoder *decoder, const uint8_t *bytes, size_t available,
                                struct fault *fault)
{
    struct walk walk;
    begin_walk(&walk, decoder, bytes, available, fault);
    *fault = (struct fault){0};
    walk.tree = &decoder->tree;
    walk.tree->bytes = bytes;
    walk.tree->nodes.count = 0;
    const size_t root = open_node(&walk, &decoder->root, bytes);
    const uint8_t *end = run_program(&walk, &decoder->full, NULL);
    if (!end)
        return NULL;
    close_node(&walk, root, end, 1);
    return walk.tree;
}

struct decoder *decoder_new(const struct field *layout, release_number release,
                            const struct view *view)
{
    struct decoder *decoder = xcalloc(1, sizeof *decoder);
    decoder->view = view;
    decoder->root = (struct field)GROUP(, layout);
    program_compile(&decoder->quick, layout, release, view, false);
    program_compile(&decoder->full, layout, release, NULL, true);
    decoder->pools = xcalloc(decoder->quick.ops.count, sizeof *decoder->pools);
    return decoder;
}

void decoder_free(struct decoder *decoder)
{
    if (!decoder)
        return;
    for (size_t i = 0; i < decoder->quick.ops.count; i++)
        free(decoder->pools[i].items);
    free(decoder->pools);
    VECTOR_FREE(&decoder->pools_in_use);
    VECTOR_FREE(&decoder->tree.nodes);
    program_free(&decoder->quick);
    program_free(&decoder->full);
    free(decoder);
}

void decoder_release(struct decoder **decoder)
{
    decoder_free(*decoder);
    *decoder = NULL;
}
