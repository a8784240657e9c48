// SPDX-License-Identifier: GPL-2.0-or-later
// The step's cgroups, v1 or v2, found from where slurmstepd is rather than from Slurm's names.
#pragma once

#include <stdint.h>
#include <sys/types.h>

// Moves this process out of the job's cgroups, where it would be killed with the step, be charged
// to it, and keep Slurm from removing them.
void cgroup_leave_job(void);

struct cgroup_memory {
    uint64_t limit, peak; // of the tightest cgroup around the tasks; 0 if there is no limit
    uint64_t oom_kills;   // in the step
};

struct cgroup_memory cgroup_read_memory(pid_t stepd);

// The directory of the step's memory cgroup if that has a tighter limit than the job's, and else of
// the job's. Returns a new string, or null.
char *cgroup_find_limited(pid_t stepd);

// Reads a file of cgroupfs or procfs, whose stated size means nothing. Returns `text`, which is
// empty if that failed.
char *cgroup_read_text(const char *directory, const char *name, char *text, size_t size);

// The number after `label`, which may be empty. Returns 0 if there is none, or it means no limit.
uint64_t cgroup_find_number(const char *text, const char *label);
