// SPDX-License-Identifier: GPL-2.0-or-later
// What else in a job is using memory when the kernel kills one of its processes. The kernel chooses
// the largest process, which may have used only a small part.
#pragma once

#include <sys/types.h>

#include "spank/protocol/event.h"

// Looks at the processes of `uid`, other than `killed`, that share a memory limit with the step.
// Reads only files that the kernel gives without waiting for a process. Returns -1 if the step has
// no memory cgroup.
int memory_use_measure(struct event_memory_use *use, pid_t stepd, uid_t uid, uint32_t killed);
