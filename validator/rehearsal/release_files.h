// SPDX-License-Identifier: GPL-2.0-or-later
// The files that belong with a slurmctld: its commands, and if it is only unpacked, its libraries.
#pragma once

#include <stdbool.h>

// Each is null if there is none.
struct release_files {
    char *commands; // the directory of scontrol
    // Of a release that is not where it was built for: its plugins' directory, where it expects
    // that to be, and the directories in which its programs are to look for libraries.
    char *plugins;
    char *plugins_place;
    char *library_path;
};

void release_files_find(struct release_files *files, const char *program, bool may_be_unpacked);
void release_files_free(struct release_files *files);
