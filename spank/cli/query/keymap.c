// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/cli/query/keymap.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/hash.h"
#include "lib/xalloc.h"

struct keymap_slot {
    uint64_t hash;
    struct keymap_entry *entry; // null if the slot is free
};

struct keymap_entry {
    size_t number;
    char key[];
};

// The key's slot, or the free one where it belongs. With a null key, just a free one.
static struct keymap_slot *find_slot(const struct keymap *map, uint64_t hash, const char *key)
{
    for (size_t i = hash ^ hash >> 32;; i++) {
        struct keymap_slot *slot = &map->slots[i & (map->capacity - 1)];
        if (!slot->entry || (key && slot->hash == hash && strcmp(slot->entry->key, key) == 0))
            return slot;
    }
}

static void grow(struct keymap *map)
{
    const struct keymap old = *map;
    map->capacity = MAX(2 * old.capacity, 16);
    map->slots = xcalloc(map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].entry)
            *find_slot(map, old.slots[i].hash, NULL) = old.slots[i];
    free(old.slots);
}

size_t *keymap_at(struct keymap *map, const char *key_format, ...)
{
    char key[KEYMAP_LONGEST_KEY + 1];
    va_list arguments;
    va_start(arguments, key_format);
    vsnprintf(key, sizeof key, key_format, arguments);
    va_end(arguments);

    if (map->count >= map->capacity / 4 * 3)
        grow(map);
    const uint64_t hash = hash_text(key);
    struct keymap_slot *slot = find_slot(map, hash, key);
    if (!slot->entry) {
        const size_t size = strlen(key) + 1;
        slot->hash = hash;
        slot->entry = xcalloc(1, sizeof *slot->entry + size);
        memcpy(slot->entry->key, key, size);
        map->count++;
    }
    return &slot->entry->number;
}

void keymap_free(struct keymap *map)
{
    for (size_t i = 0; i < map->capacity; i++)
        free(map->slots[i].entry);
    free(map->slots);
    *map = (struct keymap){0};
}
