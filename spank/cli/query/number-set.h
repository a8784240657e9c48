// SPDX-License-Identifier: GPL-2.0-or-later
// A set of numbers other than 0. All zeroes is an empty one.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct number_set {
    uint64_t *slots;
    size_t capacity; // a power of two
    size_t count;
};

// Returns whether the number is new.
bool number_set_add(struct number_set *set, uint64_t number);

void number_set_free(struct number_set *set);
