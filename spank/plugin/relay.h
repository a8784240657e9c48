// SPDX-License-Identifier: GPL-2.0-or-later
// Open MPI's mpirun starts its daemons with srun, and sends that srun's stderr to /dev/null. This
// takes our own lines, and no others, from there to the job's output.
#pragma once

// For srun, before it starts a step that runs `command`. Does nothing unless it is such an srun.
void relay_start(const char *command, const char *helper_dir);
