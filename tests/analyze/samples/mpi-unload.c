// SPDX-License-Identifier: GPL-2.0-or-later
// Has MPI_Finalize call into the plugin that argv[1] names, and unloads the plugin first.
#include <dlfcn.h>
#include <mpi.h>

int main(int argc, char **argv)
{
    int key;
    MPI_Init(&argc, &argv);
    void *plugin = dlopen(argv[1], RTLD_NOW);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, dlsym(plugin, "clean_up"), &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    dlclose(plugin);
    return MPI_Finalize() != MPI_SUCCESS;
}
