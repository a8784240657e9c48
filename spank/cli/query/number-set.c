// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/cli/query/number-set.h"

#include <stdlib.h>

#include "lib/hash.h"
#include "lib/macros.h"
#include "lib/xalloc.h"

// The number's slot, or the free one where it belongs.
static uint64_t *find_slot(const struct number_set *set, uint64_t number)
{
    const uint64_t hash = hash_bytes(HASH_START, &number, sizeof number);
    for (size_t i = hash ^ hash >> 32;; i++) {
        uint64_t *slot = &set->slots[i & (set->capacity - 1)];
        if (!*slot || *slot == number)
            return slot;
    }
}

static void grow(struct number_set *set)
{
    const struct number_set old = *set;
    set->capacity = MAX(2 * old.capacity, 16);
    set->slots = xcalloc(set->capacity, sizeof *set->slots);
    for (size_t i = 0; i < old.capacity; i++)
        *find_slot(set, old.slots[i]) = old.slots[i];
    free(old.slots);
}

bool number_set_add(struct number_set *set, uint64_t number)
{
    if (set->count >= set->capacity / 4 * 3)
        grow(set);
    uint64_t *slot = find_slot(set, number);
    const bool is_new = !*slot;
    *slot = number;
    set->count += is_new;
    return is_new;
}

void number_set_free(struct number_set *set)
{
    free(set->slots);
    *set = (struct number_set){0};
}
