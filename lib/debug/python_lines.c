// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/debug/python_lines.h"

enum {
    NO_LINE_DELTA = -128,
    INSTRUCTION_BYTES = 2,
    LONGEST_VARINT_BITS = 36
};

// The kinds of entry in a table of locations. Those below the first stay on the same line.
enum {
    LOCATION_ONE_LINE = 10, // to 12: so many lines on
    LOCATION_NO_COLUMNS = 13,
    LOCATION_LONG = 14,
    LOCATION_NONE = 15,
    LOCATION_START = 0x80
};

// Mirrors PyCode_Addr2Line() of 3.9. Each pair says where the next line begins.
static int64_t search_lnotab(const uint8_t *at, const uint8_t *end, int64_t line, uint64_t offset)
{
    for (uint64_t start = 0; end - at >= 2 && (start += at[0]) <= offset; at += 2)
        line += (int8_t)at[1];
    return line;
}

// Mirrors PyLineTable_NextAddressRange() of 3.10. Each pair is a range of instructions.
static int64_t search_linetable(const uint8_t *at, const uint8_t *end, int64_t line,
                                uint64_t offset)
{
    for (uint64_t reached = 0; end - at >= 2; at += 2) {
        const bool has_line = (int8_t)at[1] != NO_LINE_DELTA;
        line += has_line ? (int8_t)at[1] : 0;
        if ((reached += at[0]) > offset)
            return has_line ? line : 0;
    }
    return 0;
}

static int64_t signed_varint(const uint8_t *at, const uint8_t *end)
{
    int64_t value = 0;
    for (unsigned shift = 0; at < end && shift < LONGEST_VARINT_BITS; shift += 6) {
        value |= (int64_t)(*at & 63) << shift;
        if (!(*at++ & 64))
            break;
    }
    return value & 1 ? -(value >> 1) : value >> 1;
}

// Mirrors advance() in Objects/codeobject.c from 3.11.
static int64_t search_locations(const uint8_t *at, const uint8_t *end, int64_t line,
                                uint64_t offset)
{
    for (uint64_t reached = 0; at < end; at++) {
        if (!(*at & LOCATION_START))
            continue;
        const unsigned kind = *at >> 3 & 15;
        if (kind == LOCATION_NO_COLUMNS || kind == LOCATION_LONG)
            line += signed_varint(at + 1, end);
        else if (kind >= LOCATION_ONE_LINE && kind != LOCATION_NONE)
            line += kind - LOCATION_ONE_LINE;
        if ((reached += ((*at & 7) + UINT64_C(1)) * INSTRUCTION_BYTES) > offset)
            return kind == LOCATION_NONE ? 0 : line;
    }
    return 0;
}

int python_line_at(enum python_line_table format, struct byte_span table, int first_line,
                   uint64_t offset)
{
    const uint8_t *start = (const uint8_t *)table.bytes;
    const uint8_t *end = start + table.length;
    const int64_t line = format == PYTHON_LNOTAB ? search_lnotab(start, end, first_line, offset)
                         : format == PYTHON_LINETABLE
                             ? search_linetable(start, end, first_line, offset)
                             : search_locations(start, end, first_line, offset);
    return line > 0 && line <= INT32_MAX ? (int)line : 0;
}
