// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/codec/wire.h"

uint64_t wire_array_sum(const struct wire_array *array)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < array->count; i++)
        sum += wire_array_at(array, i);
    return sum;
}

// The four bits of the digit at `index`, counted from the last.
static unsigned nibble(const struct wire_bitmap *bitmap, uint64_t index)
{
    const unsigned digit = (unsigned char)bitmap->hex[bitmap->digits - 1 - index];
    return (digit <= '9' ? digit : digit + 9) & 0xf;
}

bool wire_bitmap_is_valid(const struct wire_bitmap *bitmap)
{
    if (!bitmap->hex || strspn(bitmap->hex, "0123456789ABCDEFabcdef") != bitmap->digits)
        return false;
    for (uint64_t bit = bitmap->size; bit < (uint64_t)bitmap->digits * 4; bit++)
        if (wire_bitmap_test(bitmap, bit))
            return false;
    return true;
}

bool wire_bitmap_test(const struct wire_bitmap *bitmap, uint64_t bit)
{
    return bit / 4 < bitmap->digits && (nibble(bitmap, bit / 4) >> bit % 4 & 1);
}

uint64_t wire_bitmap_count(const struct wire_bitmap *bitmap)
{
    uint64_t count = 0;
    for (size_t i = 0; i < bitmap->digits; i++)
        count += (uint64_t)__builtin_popcount(nibble(bitmap, i));
    return count;
}

struct wire_bitmap wire_bitmap_from_text(const char *text, uint32_t size)
{
    if (!text)
        return (struct wire_bitmap){0};
    if (text[0] == '0' && text[1] == 'x')
        text += 2;
    return (struct wire_bitmap){.hex = text, .digits = (uint32_t)strlen(text), .size = size};
}

double wire_double(uint64_t bits)
{
    double scaled;
    memcpy(&scaled, &bits, sizeof scaled);
    return scaled / 1e6;
}

bool wire_array_has_zero(const struct wire_array *array)
{
    for (size_t i = 0; i < array->count; i++)
        if (!wire_array_at(array, i))
            return true;
    return false;
}
