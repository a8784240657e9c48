// SPDX-License-Identifier: GPL-2.0-or-later
// The releases of Slurm that one build of the plugin serves. `doctor` reads them from its file.
#pragma once

#include <stdint.h>

#define KNOWN_RELEASES_SYMBOL "crashlog_releases"

struct known_release {
    uint8_t api;
    uint8_t year;
    uint8_t month;
};
