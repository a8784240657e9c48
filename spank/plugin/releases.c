// SPDX-License-Identifier: GPL-2.0-or-later
// Slurm loads a plugin only if its plugin_version names Slurm's own release. So the plugin sets
// that as it is loaded, but only for a release whose spank.h was compared with the others, and
// under which the live tests have passed. Any other release sees the one that the plugin was built
// with.
#include "spank/plugin/releases.h"

#include <dlfcn.h>
#include <slurm/slurm.h>

#include "lib/macros.h"
#include "spank/protocol/releases.h"

#define EXPORTED __attribute__((visibility("default")))

enum {
    API_OF_20_11 = 36
};

EXPORTED unsigned plugin_version = SLURM_VERSION_NUMBER;

EXPORTED const struct known_release crashlog_releases[] = {
    {36, 20, 11}, {37, 21, 8}, {38, 22, 5},  {39, 23, 2}, {40, 23, 11}, {41, 24, 5},
    {42, 24, 11}, {43, 25, 5}, {44, 25, 11}, {45, 26, 5}, {46, 26, 11},
};

// The highest byte of the version of libslurm's interface, or 0 in a program without it.
static long running_api(void)
{
    const union {
        void *symbol;
        long (*call)(void);
    } version = {dlsym(RTLD_DEFAULT, "slurm_api_version")};
    return version.call ? version.call() >> 16 : 0;
}

__attribute__((constructor)) static void claim_running_release(void)
{
    const long api = running_api();
    for (size_t i = 0; i < ARRAY_SIZE(crashlog_releases); i++)
        if (crashlog_releases[i].api == api)
            plugin_version = (unsigned)crashlog_releases[i].year << 16 |
                             (unsigned)crashlog_releases[i].month << 8;
}

bool releases_has_old_step_ids(void)
{
    const long api = running_api();
    return api && api < API_OF_20_11;
}
