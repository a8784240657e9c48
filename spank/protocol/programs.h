// SPDX-License-Identifier: GPL-2.0-or-later
// The programs that only start others, and so are never what a user wants to hear about. Each
// function takes a path or a name. Never allocates, so it is safe inside slurmstepd.
#pragma once

#include <stdbool.h>

// A shell, or a wrapper such as timeout: it usually ends with the status of its last child.
bool program_is_wrapper(const char *path);

// srun, mpirun and their kin.
bool program_is_launcher(const char *path);

// The daemon that Open MPI's mpirun starts on each other node, through srun.
bool program_is_open_mpi_daemon(const char *path);
