// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/cli/keymap.h"

#include <search.h>
#include <string.h>

#include "lib/strbuf.h"
#include "lib/xalloc.h"

struct slot {
    size_t number;
    char key[];
};

static int compare_slots(const void *left, const void *right)
{
    return strcmp(((const struct slot *)left)->key, ((const struct slot *)right)->key);
}

size_t *keymap_at(struct keymap *map, const char *key_format, ...)
{
    va_list arguments;
    va_start(arguments, key_format);
    AUTO_FREE char *key = xvasprintf(key_format, arguments);
    va_end(arguments);
    const size_t size = strlen(key) + 1;
    struct slot *slot = xcalloc(1, sizeof *slot + size);
    memcpy(slot->key, key, size);
    struct slot **kept = tsearch(slot, &map->tree, compare_slots);
    if (!kept)
        xalloc_die();
    if (*kept != slot)
        free(slot);
    return &(*kept)->number;
}

void keymap_free(struct keymap *map)
{
    tdestroy(map->tree, free);
    map->tree = NULL;
}
