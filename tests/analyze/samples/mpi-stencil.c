// SPDX-License-Identifier: GPL-2.0-or-later
// Each rank has the library that argv[1] names write to a page that may only be read. Rank 2 goes
// first, and the others together once it has died.
#include <dlfcn.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank, level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    void (*advance)(double *, int) = dlsym(dlopen(argv[1], RTLD_NOW), "advance");
    double *field = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    printf("rank %d field %p\n", rank, (void *)field);
    fflush(stdout);
    int first = getpid();
    MPI_Bcast(&first, 1, MPI_INT, 2, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    while (rank != 2 && !kill(first, 0))
        usleep(10000);
    advance(field, 512);
    return MPI_Finalize();
}
