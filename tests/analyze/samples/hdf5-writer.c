// SPDX-License-Identifier: GPL-2.0-or-later
// Adds data sets to a file that HDF5 holds in memory, until that fails or 1 GiB is written.
#include <hdf5.h>
#include <stdio.h>
#include <unistd.h>

enum {
    VALUES = 1 << 19
};

int main(void)
{
    static double values[VALUES];
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_core(access, sizeof values, 0);
    const hid_t file = H5Fcreate("growing.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
    const hid_t shape = H5Screate_simple(1, (hsize_t[]){VALUES}, NULL);
    for (int step = 0; step < 256; step++) {
        char name[16];
        snprintf(name, sizeof name, "step%d", step);
        const hid_t data =
            H5Dcreate2(file, name, H5T_NATIVE_DOUBLE, shape, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
        if (H5Dwrite(data, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0)
            _exit(1);
    }
    return 0;
}
