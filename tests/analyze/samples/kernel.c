// SPDX-License-Identifier: GPL-2.0-or-later
// What a code generator compiles while its job runs. Every thread writes to the field.
void advance(double *field, int count)
{
#pragma omp parallel for
    for (int i = 0; i < count; i++)
        field[i] = i; // FAULT
}
