// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/state/state_directory.h"

#include <fnmatch.h>

#include "lib/cleanup.h"
#include "lib/file.h"
#include "lib/text.h"
#include "validator/layouts/state_kind.h"
#include "validator/state/last_save.h"

// The kind of NAME, NAME.old or NAME.new; else null.
static const struct state_kind *kind_saved_as(const char *name)
{
    const struct state_kind *kind = state_kind_from_name(name);
    if (!kind || !text_starts_with(name, kind->name))
        return NULL;
    const char *suffix = name + strlen(kind->name);
    return !*suffix || !strcmp(suffix, ".old") || !strcmp(suffix, ".new") ? kind : NULL;
}

static bool may_precede_first_start(const char *name)
{
    return name[0] == '.' || !strcmp(name, "lost+found") || !strcmp(name, "jwt_hs256.key") ||
           !strcmp(name, FRESH_START_FILE);
}

struct state_contents state_directory_contents(int directory)
{
    struct state_contents contents = {0};
    AUTO_CLOSEDIR DIR *entries =
        file_list(openat(directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        const struct state_kind *kind = kind_saved_as(entry->d_name);
        const bool is_hash = fnmatch("hash.[0-9]", entry->d_name, 0) == 0;
        contents.has_any |= kind || is_hash;
        contents.has_saved_files |= kind && kind != &kind_clustername && kind != &kind_heartbeat;
        contents.has_job_directories |= is_hash;
        contents.has_other_files |= !kind && !is_hash && !may_precede_first_start(entry->d_name);
    }
    return contents;
}
