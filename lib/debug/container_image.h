// SPDX-License-Identifier: GPL-2.0-or-later
// Reads a program or library from the image of an Apptainer or Singularity container. The container
// and its file system end with the process that crashed, but the image stays.
#pragma once

#include <stdint.h>

// Returns a descriptor of the file's contents, or -1. The image is a SIF file, a SquashFS file or a
// directory. A file that is unpacked takes memory: its size must fit in *room, and is taken from
// it.
int container_image_open(const char *image, const char *path, uint64_t *room);
