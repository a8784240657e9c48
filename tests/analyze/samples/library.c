// SPDX-License-Identifier: GPL-2.0-or-later
// What load.c loads.
#include <stdlib.h>

static int count;
int *counter = &count; // set by the loader

int work(void)
{
    return ++*counter;
}

void free_twice(void)
{
    void *volatile block = malloc(32);
    free(block);
    free(block);
    count++;
}
