// SPDX-License-Identifier: GPL-2.0-or-later
// Reads a data set into a buffer that is too small. What glibc says depends on which of two
// neighbouring buffers is freed first, which the argument chooses.
#include <hdf5.h>
#include <stdlib.h>

enum {
    ROOM = 8192
};

int main(int argc, char **argv)
{
    static const double zeroes[ROOM + 2];
    double *volatile buffers[] = {malloc(ROOM * sizeof(double)), malloc(ROOM * sizeof(double))};
    const hid_t file = H5Fcreate("overrun.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    const hid_t shape = H5Screate_simple(1, (hsize_t[]){ROOM + 2}, NULL);
    const hid_t data =
        H5Dcreate2(file, "field", H5T_NATIVE_DOUBLE, shape, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    H5Dwrite(data, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, zeroes);
    H5Dread(data, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, buffers[0]);
    H5free_memory(buffers[argc > 1 && *argv[1] == '1']);
    return H5Fclose(file);
}
