// SPDX-License-Identifier: GPL-2.0-or-later
// Native code for an interpreter to call.
int *volatile table;

int look_up(int index)
{
    return table[index];
}
