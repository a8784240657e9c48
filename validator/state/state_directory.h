// SPDX-License-Identifier: GPL-2.0-or-later
// What a directory holds, judged by the names in it.
#pragma once

#include <stdbool.h>

struct state_contents {
    bool has_any;             // of the names that slurmctld gives to state
    bool has_saved_files;     // more than clustername and the heartbeat, which come with the start
    bool has_job_directories; // a hash.N, even an empty one
    bool has_other_files;     // that no new state directory has
};

// A `directory` of -1, or one that cannot be listed, holds nothing.
struct state_contents state_directory_contents(int directory);
