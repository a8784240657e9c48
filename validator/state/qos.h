// SPDX-License-Identifier: GPL-2.0-or-later
// What slurmctld's cache of slurmdbd, assoc_mgr_state, says of each QOS.
#pragma once

#include <stdint.h>

#include "lib/vector.h"

typedef VECTOR(uint32_t) qos_ids;

// Appends those that have the flag PartitionTimeLimit. A file that cannot be read has none.
void qos_overriding_max_time(int directory, qos_ids *ids);
