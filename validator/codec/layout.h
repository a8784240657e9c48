// SPDX-License-Identifier: GPL-2.0-or-later
// The vocabulary of layout tables. A layout is an array of fields, in the order in which Slurm
// writes them, ended by END. Checking, dumping and repair all read the same rows.
//
// The comment above a layout names the function of Slurm that writes those bytes. A small layout
// that names none is a part of the layout that uses it, and is written by the same function.
#pragma once

#include <stddef.h>

#include "lib/macros.h"
#include "validator/codec/wire.h"

// The codec only compares releases: a later one has a higher number, and 0 is none.
typedef unsigned release_number;

enum wire {
    WIRE_END,
    WIRE_INTEGER, // `width` bytes, big-endian
    WIRE_TIME,    // i64 seconds
    WIRE_DOUBLE,  // the IEEE bits of the value times a million
    WIRE_STRING,  // u32 length that counts the final NUL; 0 for no string
    WIRE_BYTES,   // u32 length, then bytes that only a plugin understands
    WIRE_BITMAP,  // u32 size in bits, or NO_VAL for none; then a hexadecimal string
    WIRE_ARRAY,   // u32 count, then integers of `width` bytes
    WIRE_GROUP,   // `members`, once or not at all
    WIRE_LIST,    // `members`, any number of times
};

// How the file says whether a group is there, or how long a list is.
enum framing {
    FRAME_NONE,     // a group that is always there
    FRAME_FLAG,     // an integer of `width` bytes, not zero if the group follows
    FRAME_MARKER,   // u16 `marker` before the group or each element; any other value ends it
    FRAME_SENTINEL, // a group whose first u32 is NO_VAL, and stands alone, if it is absent
    FRAME_COUNT,    // a count of `width` bytes; NO_VAL means no list, unless `is_never_null`
    FRAME_COUNTED,  // as many elements as the earlier field `counter` says
    FRAME_FIXED,    // always `fixed_count` elements
    FRAME_HOST,     // bytes whose length is in the byte order of the machine that wrote them
    FRAME_REST,     // bytes of text with no length: all that are left of the file
};

struct value_set {
    const uint64_t *values;
    size_t count;
};

enum test {
    TEST_ONE_OF,
    TEST_NONE_OF,
    TEST_ANY_BITS,
};

// A test of an earlier integer field: the nearest of that name in this or an enclosing layout.
struct condition {
    const char *field;
    enum test test;
    struct value_set operands;
};

struct field {
    // Null for a group whose members belong to its parent. Empty for a list's only member, which
    // is then the element itself.
    const char *name;
    enum wire wire;
    uint8_t width;
    bool is_private; // users' text or a secret, which --redact leaves out
    release_number since;
    release_number through;
    struct condition condition;
    struct value_set allowed; // if not empty, any other value is a fault
    const struct field *members;
    enum framing framing;
    bool is_never_null;
    uint16_t marker;
    uint16_t fixed_count;
    const char *counter;
};

extern const struct field layout_of_string[];
extern const struct field layout_of_text[];
extern const struct field layout_of_bitmap[];

// clang-format off
// Rows. Each takes the field's name, then any of the qualifiers below.
#define U8(id, ...)      {.name = #id, .wire = WIRE_INTEGER, .width = 1, __VA_ARGS__}
#define U16(id, ...)     {.name = #id, .wire = WIRE_INTEGER, .width = 2, __VA_ARGS__}
#define U32(id, ...)     {.name = #id, .wire = WIRE_INTEGER, .width = 4, __VA_ARGS__}
#define U64(id, ...)     {.name = #id, .wire = WIRE_INTEGER, .width = 8, __VA_ARGS__}
#define TIME(id, ...)    {.name = #id, .wire = WIRE_TIME, .width = 8, __VA_ARGS__}
#define DOUBLE(id, ...)  {.name = #id, .wire = WIRE_DOUBLE, .width = 8, __VA_ARGS__}
#define STRING(id, ...)  {.name = #id, .wire = WIRE_STRING, __VA_ARGS__}
#define TEXT(id, ...)    {.name = #id, .wire = WIRE_STRING, .is_private = true, __VA_ARGS__}
#define BYTES(id, ...)   {.name = #id, .wire = WIRE_BYTES, .is_private = true, __VA_ARGS__}
#define REST(id)         {.name = #id, .wire = WIRE_BYTES, .framing = FRAME_REST}
#define BITMAP(id, ...)  {.name = #id, .wire = WIRE_BITMAP, __VA_ARGS__}
#define ARRAY16(id, ...) {.name = #id, .wire = WIRE_ARRAY, .width = 2, __VA_ARGS__}
#define ARRAY32(id, ...) {.name = #id, .wire = WIRE_ARRAY, .width = 4, __VA_ARGS__}
#define ARRAY64(id, ...) {.name = #id, .wire = WIRE_ARRAY, .width = 8, __VA_ARGS__}
#define TEXTS(id, ...)   {.name = #id, .wire = WIRE_LIST, .members = layout_of_text, PLAIN_COUNT32, __VA_ARGS__}
#define GROUP(id, layout, ...) {.name = #id, .wire = WIRE_GROUP, .members = (layout), __VA_ARGS__}
#define LIST(id, layout, ...)  {.name = #id, .wire = WIRE_LIST, .members = (layout), __VA_ARGS__}
#define INLINE(layout, ...)    {.wire = WIRE_GROUP, .members = (layout), __VA_ARGS__}
#define END {.wire = WIRE_END}

// Which releases write the field.
#define SINCE(release)   .since = (release)
#define THROUGH(release) .through = (release)
#define ONLY(release)    .since = (release), .through = (release)

// When they write it, and what it may hold.
#define VALUES(...) {(const uint64_t[]){__VA_ARGS__}, ARRAY_SIZE(((const uint64_t[]){__VA_ARGS__}))}
#define IF_IS(id, ...)     .condition = {#id, TEST_ONE_OF, VALUES(__VA_ARGS__)}
#define IF_IS_NOT(id, ...) .condition = {#id, TEST_NONE_OF, VALUES(__VA_ARGS__)}
#define IF_HAS(id, bits)   .condition = {#id, TEST_ANY_BITS, VALUES(bits)}
#define IF_SET(id)         IF_IS_NOT(id, 0)
#define ONE_OF(...)        .allowed = VALUES(__VA_ARGS__)

// The framing of a group or a list.
#define FLAG8          .framing = FRAME_FLAG, .width = 1
#define FLAG16         .framing = FRAME_FLAG, .width = 2
#define MARKED(value)  .framing = FRAME_MARKER, .width = 2, .marker = (value)
#define UNLESS_NO_VAL  .framing = FRAME_SENTINEL, .width = 4
#define COUNT16        .framing = FRAME_COUNT, .width = 2
#define COUNT32        .framing = FRAME_COUNT, .width = 4
#define PLAIN_COUNT32  COUNT32, .is_never_null = true
#define COUNTED_BY(id) .framing = FRAME_COUNTED, .counter = #id
#define FIXED(count)   .framing = FRAME_FIXED, .fixed_count = (count)
#define HOST_COUNT     .framing = FRAME_HOST
// clang-format on

static inline bool field_is_in(const struct field *field, release_number release)
{
    return release >= field->since && (!field->through || release <= field->through);
}

// Whether a list's elements are bare values and not records.
static inline bool field_has_bare_elements(const struct field *list)
{
    return list->members->name && !list->members->name[0];
}

static inline bool value_set_has(const struct value_set *set, uint64_t value)
{
    for (size_t i = 0; i < set->count; i++)
        if (set->values[i] == value)
            return true;
    return false;
}

static inline bool condition_holds(const struct condition *condition, uint64_t value)
{
    if (condition->test == TEST_ANY_BITS)
        return value & condition->operands.values[0];
    return value_set_has(&condition->operands, value) == (condition->test == TEST_ONE_OF);
}
