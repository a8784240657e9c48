// SPDX-License-Identifier: GPL-2.0-or-later
// In the seal's own network every port is free, which would hide a SlurmctldPort that is not.
#pragma once

#include <netinet/in.h>

#include "validator/site/conf.h"

// Where a program other than slurmctld listens on this host, at one of slurm.conf's SlurmctldPorts.
// The port is 0 if none is known to: a socket of another user's shows its program only to root.
struct sockaddr_in ports_find_taken(const struct conf *conf);

// Listens there until the process ends.
int ports_take(const struct sockaddr_in *address);
