// SPDX-License-Identifier: GPL-2.0-or-later
// Facts about slurmctld's cache of slurmdbd.
#pragma once

// The type of the slurmdbd message that each list in assoc_mgr_state is saved as.
enum {
    SAVED_ASSOCIATIONS = 1404,
    SAVED_USERS = 1406,
    SAVED_QOS = 1447,
    SAVED_WCKEYS = 1452,
    SAVED_RESOURCES = 1477,
};

// Mirrors the first file that dump_assoc_mgr_state() writes.