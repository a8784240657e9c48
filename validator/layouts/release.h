// SPDX-License-Identifier: GPL-2.0-or-later
// Slurm's releases and versions.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "lib/error.h"
#include "lib/strbuf.h"

// A release's value is the high byte of its protocol number.
enum release {
    RELEASE_NONE = 0,
    R14_03 = 0x1b,
    R14_11,
    R15_08,
    R16_05,
    R17_02,
    R17_11,
    R18_08,
    R19_05,
    R20_02,
    R20_11,
    R21_08,
    R22_05,
    R23_02,
    R23_11,
    R24_05,
    R24_11,
    R25_05,
    R25_11,
    R26_05,
    R26_11,
    RELEASE_FIRST_NAMED = R14_03,
    RELEASE_OLDEST = R18_08, // the oldest and newest that have layouts
    RELEASE_NEWEST = R26_11,
    RELEASE_NEWEST_FINAL = R26_05, // a later one is known only from Slurm's development branch
};

// A release and a patch level, as one number that sorts.
typedef uint32_t slurm_version;
enum {
    LAST_PATCH = 0xff
};
#define SLURM_VERSION(release, patch) ((slurm_version)(release) << 8 | (patch))

// The controller whose start is predicted: one version, or every patch level of one release.
struct target {
    enum release release;
    slurm_version first;
    slurm_version last;
};

struct version_text {
    char text[24];
};

static inline enum release release_from_protocol(uint64_t protocol)
{
    return (enum release)(protocol >> 8 & 0xff);
}

static inline uint16_t release_protocol(enum release release)
{
    return (uint16_t)(release << 8);
}

static inline bool release_has_layouts(enum release release)
{
    return release >= RELEASE_OLDEST && release <= RELEASE_NEWEST;
}

// Its files may yet change, so one that does not decode need not be damaged.
static inline bool release_is_provisional(enum release release)
{
    return release > RELEASE_NEWEST_FINAL && release <= RELEASE_NEWEST;
}

// "22.05"; for a release with no name here, "newer than 26.11" or "older than 14.03".
const char *release_name(enum release release);

// The oldest release whose state, and whose running jobs, a controller of `release` takes over.
enum release release_oldest_loaded(enum release release);

// Whether a daemon of `release` reads the state of `other`, and talks to its programs.
bool release_loads(enum release release, enum release other);

// The next stop on the shortest way from a release up to `target`, on which each reads the one
// before. It is `target` itself if that reads `from`.
enum release release_next_hop(enum release from, enum release target);

// Appends the stops before `target`: "23.11, then 25.05". There may be none.
void release_append_route(struct strbuf *out, enum release from, enum release target);

struct target target_any_patch(enum release release);

// Reads "24.05" or "24.05.8", also as `slurmctld -V` or a package prints it.
int target_parse(const char *text, struct target *target, struct error *error);

// Whether target_parse() fails only because the version is newer than this tool.
bool target_is_too_new(const char *text);

// "24.05.8", or "24.05" if the patch level is open.
struct version_text target_name(const struct target *target);
