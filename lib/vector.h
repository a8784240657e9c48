// SPDX-License-Identifier: GPL-2.0-or-later
// A growable array of any type. All zeroes is an empty one.
#pragma once

#include <stdlib.h>

#include "lib/xalloc.h"

#define VECTOR(type)                                                  \
    struct {                                                          \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */ \
        size_t count;                                                 \
        size_t capacity;                                              \
    }

// Appends a value. Pointers to earlier items, even within the value's expression, may go stale.
#define VECTOR_PUSH(vector, ...)                                                               \
    do {                                                                                       \
        if ((vector)->count == (vector)->capacity)                                             \
            (vector)->items = xgrow((vector)->items, &(vector)->capacity, (vector)->count + 1, \
                                    sizeof(__typeof__(*(vector)->items)));                     \
        (vector)->items[(vector)->count] = (__VA_ARGS__);                                      \
        (vector)->count++;                                                                     \
    } while (0)

// Declares `item`, a pointer to each element in turn.
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is being declared
#define VECTOR_FOREACH(item, vector)                           \
    for (__typeof__(*(vector)->items) *item = (vector)->items; \
         (item) && (item) < (vector)->items + (vector)->count; (item)++)
// NOLINTEND(bugprone-macro-parentheses)

#define VECTOR_SORT(vector, compare)                                                      \
    do {                                                                                  \
        if ((vector)->count > 1)                                                          \
            qsort((vector)->items, (vector)->count, sizeof(__typeof__(*(vector)->items)), \
                  compare);                                                               \
    } while (0)

// The element that `compare` finds equal to *key in a sorted vector, or null.
#define VECTOR_SEARCH(vector, key, compare)                                   \
    ((vector)->count ? bsearch(key, (vector)->items, (vector)->count,         \
                               sizeof(__typeof__(*(vector)->items)), compare) \
                     : NULL)

#define VECTOR_FREE(vector)                       \
    do {                                          \
        free((vector)->items);                    \
        (vector)->items = NULL;                   \
        (vector)->count = (vector)->capacity = 0; \
    } while (0)
