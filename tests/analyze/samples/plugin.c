// SPDX-License-Identifier: GPL-2.0-or-later
// A plugin that has something to clean up when MPI ends.
int clean_up(void)
{
    return 0;
}
