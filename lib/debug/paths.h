// SPDX-License-Identifier: GPL-2.0-or-later
// Reaches the files of a process that has ended, and that may have had a root of its own.
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

#include "lib/debug/process_image.h"

// Opens an absolute path, as the process would have written it, with O_PATH. Returns -1 on failure.
int paths_find(const struct process_image *image, const char *path);

// The same for a file that the image names. Refuses another file that has taken its name.
int paths_find_file(const struct process_image *image, const struct process_file *file);

// Opens for reading what an O_PATH descriptor refers to, if it is a regular file, or returns -1.
int paths_reopen(int fd, struct stat *status);

// The path that the kernel has for a descriptor, for the caller to free, or null.
char *paths_of(int fd);

// Whether the file is on a file system that other hosts can have mounted too.
bool paths_is_on_network(int fd);

// Whether the file is the C library or its loader.
bool paths_is_c_library(const char *path);
