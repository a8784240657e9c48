// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/protocol/programs.h"

#include <string.h>

// `names` has a space on both sides of each.
static bool is_among(const char *names, const char *path)
{
    const char *name = basename(path);
    const size_t length = strlen(name);
    for (const char *at = names; length && (at = strstr(at + 1, name));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

bool program_is_wrapper(const char *path)
{
    return is_among(" sh bash dash zsh ksh ksh93 mksh csh bsd-csh tcsh slurm_script time timeout "
                    "flock starter starter-suid bwrap ",
                    path);
}

bool program_is_open_mpi_daemon(const char *path)
{
    return is_among(" orted prted ", path);
}

bool program_is_launcher(const char *path)
{
    return program_is_open_mpi_daemon(path) ||
           is_among(" srun mpirun mpiexec orterun prterun prte mpiexec.hydra hydra_pmi_proxy "
                    "hydra_bstrap_proxy mpirun_rsh mpispawn torchrun pt_elastic "
                    "crashlog-relay ",
                    path);
}
