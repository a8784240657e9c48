// SPDX-License-Identifier: GPL-2.0-or-later
// slurm-crashlog prune: removes records. It opens none, so no core's path ever reaches it.
#include <fcntl.h>
#include <string.h>
#include <sys/fsuid.h>
#include <time.h>

#include "lib/file.h"
#include "lib/number.h"
#include "lib/term.h"
#include "lib/text.h"
#include "spank/cli/commands.h"
#include "spank/cli/output.h"
#include "spank/store/walk.h"

struct pruning {
    const struct options *options;
    int64_t excess_bytes; // over --max-size
    int64_t cleared_us;   // no record before this time is left
    size_t removed;
    int64_t removed_bytes;
    bool failed;
};

// The space that a record takes, or -1 for anything that only has the name of one.
static int64_t record_bytes(const struct walk *walk, const char *path)
{
    struct stat status;
    if (fstatat(walk->root, path, &status, AT_SYMLINK_NOFOLLOW) < 0 || !S_ISREG(status.st_mode) ||
        status.st_uid != walk->owner || status.st_size > RECORD_MAX_BYTES)
        return -1;
    return MAX(status.st_blocks * S_BLKSIZE, status.st_size);
}

static void measure(const struct walk *walk, const char *path, const struct filename_key *key)
{
    (void)key;
    struct pruning *pruning = walk->context;
    const int64_t bytes = record_bytes(walk, path);
    pruning->excess_bytes += MAX(bytes, 0);
}

static void remove_if_due(const struct walk *walk, const char *path, const struct filename_key *key)
{
    struct pruning *pruning = walk->context;
    const struct options *options = pruning->options;
    const bool due = key->time_us / MICROSECONDS < options->before || pruning->excess_bytes > 0;
    const int64_t bytes = due ? record_bytes(walk, path) : -1;
    if (bytes < 0)
        return;
    if (!options->dry_run && unlinkat(walk->root, path, 0) < 0 && errno != ENOENT) {
        if (!TAKE(pruning->failed, true))
            term_message("cannot remove %s/" STORE_ROOT "/%s: %s", options->settings.dir, path,
                         strerror(errno));
        return;
    }
    if (options->verbose)
        puts(path);
    pruning->cleared_us = MAX(pruning->cleared_us, key->time_us);
    pruning->excess_bytes -= bytes;
    pruning->removed_bytes += bytes;
    pruning->removed++;
}

static void warn_of_skipped(const struct walk *walk, const char *path, const char *reason)
{
    const struct pruning *pruning = walk->context;
    term_message("warning: leaving %s/" STORE_ROOT "/%s: %s", pruning->options->settings.dir, path,
                 reason);
}

static void ignore_skipped(const struct walk *walk, const char *path, const char *reason)
{
    (void)walk, (void)path, (void)reason;
}

static bool is_marker_or_draft(const char *name)
{
    uint32_t id;
    return filename_parse_alias(name, &id, &id) ||
           (name[0] == '.' &&
            (text_ends_with(name, STORE_CLAIM_SUFFIX) || text_ends_with(name, ".tmp")));
}

// Removes what is left of the days that have no records now. Foreign files keep their directories.
static void sweep(const struct walk *walk, const char *path, int64_t cleared_seconds)
{
    AUTO_CLOSEDIR DIR *directory =
        file_list(trust_open_directory(walk->root, path, walk->owner, NULL));
    const bool at_root = strcmp(path, ".") == 0;
    for (const struct dirent *entry; directory && (entry = readdir(directory));) {
        const char *name = entry->d_name;
        AUTO_FREE char *child = xasprintf("%s/%s", path, name);
        int64_t day;
        uint32_t id;
        if (at_root ? filename_parse_day(name, &day) && day + DAY_SECONDS <= cleared_seconds
                    : filename_parse_bucket(name, &id) || filename_parse_shard(name, &id)) {
            sweep(walk, child, cleared_seconds);
            unlinkat(walk->root, child, AT_REMOVEDIR);
        } else if (!at_root && is_marker_or_draft(name)) {
            unlinkat(walk->root, child, 0);
        }
    }
}

static void prune(struct walk *walk, struct pruning *pruning)
{
    const struct options *options = pruning->options;
    struct walk_query query = WALK_EVERYTHING;
    if (options->max_size >= 0) {
        pruning->excess_bytes = -options->max_size;
        walk->found = measure;
        walk->skipped = ignore_skipped; // the second pass warns
        walk_store(walk, &query);
    }
    if (pruning->excess_bytes <= 0)
        query.until_us = pruning->cleared_us;
    walk->found = remove_if_due;
    walk->skipped = warn_of_skipped;
    walk_store(walk, &query);
    if (!options->dry_run && !pruning->failed)
        sweep(walk, ".", MIN(pruning->cleared_us / MICROSECONDS, time(NULL)));
}

int prune_main(struct options *options)
{
    struct error error;
    if (options->before < 0 && options->max_size < 0) {
        error_set(&error, "give --max-age, --max-size or both");
        return output_failure(options, &error);
    }
    struct pruning pruning = {.options = options,
                              .cleared_us = MAX(options->before, 0) * MICROSECONDS};
    struct walk walk = {.root = -1, .context = &pruning};
    if (walk_open(&walk, options->settings.dir, &error) < 0)
        return output_failure(options, &error);
    if (walk.root >= 0)
        prune(&walk, &pruning);
    cleanup_close(&walk.root);
    setfsuid(geteuid());
    printf("%s %zu record%s, %s.\n", options->dry_run ? "Would remove" : "Removed", pruning.removed,
           text_plural(pruning.removed), number_format_size((uint64_t)pruning.removed_bytes).text);
    return pruning.failed ? STATUS_ERROR : STATUS_OK;
}
