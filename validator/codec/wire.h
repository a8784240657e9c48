// SPDX-License-Identifier: GPL-2.0-or-later
// Slurm's encoding of single values, and views of the variable-sized ones where they lie.
#pragma once

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// Slurm's marks for "not set" and "no limit".
#define NO_VAL UINT32_C(0xfffffffe)
#define NO_VAL16 UINT16_C(0xfffe)
#define NO_VAL64 UINT64_C(0xfffffffffffffffe)
#define INFINITE32 UINT32_C(0xffffffff)

// A big-endian integer of 1, 2, 4 or 8 bytes.
static inline uint64_t wire_integer(const uint8_t *bytes, size_t width)
{
    uint64_t wide;
    uint32_t word;
    switch (width) {
    case 8:
        memcpy(&wide, bytes, sizeof wide);
        return be64toh(wide);
    case 4:
        memcpy(&word, bytes, sizeof word);
        return be32toh(word);
    case 2:
        return (uint64_t)bytes[0] << 8 | bytes[1];
    default:
        return bytes[0];
    }
}

struct wire_array {
    const uint8_t *bytes;
    uint32_t count;
    uint8_t width;
};

static inline uint64_t wire_array_at(const struct wire_array *array, size_t index)
{
    return wire_integer(array->bytes + index * array->width, array->width);
}

uint64_t wire_array_sum(const struct wire_array *array);
bool wire_array_has_zero(const struct wire_array *array);

struct wire_bitmap {
    const char *hex; // null if there is no bitmap; the last digit holds bits 0 to 3
    uint32_t digits;
    uint32_t size; // in bits
};

// Whether it is all hexadecimal digits, with no bit set beyond its size.
bool wire_bitmap_is_valid(const struct wire_bitmap *bitmap);
bool wire_bitmap_test(const struct wire_bitmap *bitmap, uint64_t bit);
uint64_t wire_bitmap_count(const struct wire_bitmap *bitmap);

// A bitmap from its text, with or without "0x". Null text gives no bitmap.
struct wire_bitmap wire_bitmap_from_text(const char *text, uint32_t size);

double wire_double(uint64_t bits);
