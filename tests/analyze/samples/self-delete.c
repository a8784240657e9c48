// SPDX-License-Identifier: GPL-2.0-or-later
// Deletes its own file, and then crashes.
#include <unistd.h>

int main(int argc, char **argv)
{
    unlink(argv[argc - 1]);
    return *(volatile int *)8; // FAULT
}
