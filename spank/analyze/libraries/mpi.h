// SPDX-License-Identifier: GPL-2.0-or-later
// The MPI call that a thread is in.
#pragma once

#include "spank/record/record.h"

#define MPI_ABORT_CALL "MPI_Abort"

// The name of the call that the program made, as "MPI_Allreduce", or null. It points into the
// record.
const char *mpi_find_call(const struct record *record);

// Whether the program has called MPI_Abort, or the library has after an error.
bool mpi_is_aborting(const struct record *record);

// Whether that call waits for other ranks.
bool mpi_call_waits(const char *call);

// Drops the frames within that call, which differ from one moment to the next.
void mpi_drop_inner_frames(struct record *record);

// How many of the innermost frames are of that call, with the library's bindings for a language.
size_t mpi_count_frames(const struct record *record);
