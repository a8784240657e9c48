// SPDX-License-Identifier: GPL-2.0-or-later
// Numbers found by a text key. All zeroes is an empty map.
#pragma once

#include <stddef.h>

#include "lib/macros.h"

enum {
    KEYMAP_LONGEST_KEY = 511 // what follows does not count
};

struct keymap {
    struct keymap_slot *slots;
    size_t capacity; // a power of two
    size_t count;
};

// The number kept for the key, which is 0 at first. It stays where it is until the map is freed.
size_t *keymap_at(struct keymap *map, const char *key_format, ...) PRINTF_LIKE(2);

void keymap_free(struct keymap *map);
