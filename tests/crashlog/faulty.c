// SPDX-License-Identifier: GPL-2.0-or-later
// Reads through a null pointer, or with any argument aborts.
#include <stdlib.h>

static int read_cell(const volatile int *cell)
{
    return *cell; // NOLINT(clang-analyzer-core.NullDereference): the faulty line
}

static void give_up(void)
{
    abort();
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1)
        give_up();
    return read_cell(NULL);
}
