// SPDX-License-Identifier: GPL-2.0-or-later
// The version of a slurmctld program, as text such as "24.05.8". The caller frees it.
#pragma once

#include "lib/error.h"

// Finds the version among an ELF file's strings, without running it. This also suits
// /proc/PID/exe after an upgrade, where -V would answer for the new libraries.
char *binary_embedded_version(const char *path, struct error *error);

// The same, but a wrapper that has no version inside is run with -V, provided that nobody but root
// and the caller could have written it or any directory above it.
char *binary_version(const char *path, struct error *error);
