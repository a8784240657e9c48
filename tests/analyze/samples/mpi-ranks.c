// SPDX-License-Identifier: GPL-2.0-or-later
// mpi-ranks MODE RANK: that rank does what MODE says, while the others wait for it.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile long counter;

__attribute__((noinline)) static void write_restart(const char *mode)
{
    if (!strcmp(mode, "hang"))
        pause(); // HANG
    if (!strcmp(mode, "abort"))
        MPI_Abort(MPI_COMM_WORLD, 7); // ABORT
    if (!strcmp(mode, "exit"))
        exit(3); // EXIT
    if (!strcmp(mode, "crash"))
        *(volatile int *)8 = 0; // CRASH
    if (!strcmp(mode, "receive"))
        MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    counter++;
}

int main(int argc, char **argv)
{
    int rank;
    int sum;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == atoi(argv[2])) {
        usleep(500000); // until the others are waiting
        puts("ready");
        fflush(stdout);
        write_restart(argv[1]);
    }
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); // WAIT
    MPI_Finalize();
    return 0;
}
