// SPDX-License-Identifier: GPL-2.0-or-later
// The slurmctld that is running on this host. One on another host cannot be seen from here.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "lib/error.h"
#include "validator/site/conf.h"

struct controller {
    bool running;
    pid_t pid;       // 0 if it is in another pid namespace
    int64_t started; // or 0 if that is not known
};

// Finds the controller of `conf` by its lock on the pid file. One started with --systemd, as from
// 23.11, writes no pid file, and is looked for among the processes. Fails if the pid file is there
// but cannot be tested.
int controller_find(const struct conf *conf, struct controller *controller, struct error *error);

// Looks for a slurmctld, run by root or by the directory's owner, whose own slurm.conf names this
// open directory as StateSaveLocation. Returns its process id, or 0. It needs no slurm.conf of
// ours, and sees into containers, but it cannot see out of one.
pid_t controller_find_by_state(int state_directory);

// The version that a running controller was started from, even if that file has been replaced, for
// the caller to free. Null if it cannot be read, which usually takes root.
char *controller_version(const struct controller *controller);

// This host's place among the SlurmctldHost lines, 0 for the primary, or -1 if it is not there.
int controller_index(const struct conf *conf);
