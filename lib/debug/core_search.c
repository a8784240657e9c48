// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/debug/core_search.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>

#include "lib/debug/paths.h"
#include "lib/file.h"
#include "lib/strbuf.h"
#include "lib/xalloc.h"

enum {
    CLOCK_SLACK = 120,     // seconds by which a file server's clock may lag
    MOST_ENTRIES = 200000, // read from directories, for one core
    MOST_CANDIDATES = 1024
};

struct search {
    const struct core_wanted *wanted;
    struct core_found best;
    size_t entries, candidates;
};

static enum core_match judge(struct core_found *candidate, const struct core_wanted *wanted)
{
    if (!S_ISREG(candidate->status.st_mode) ||
        candidate->status.st_mtime < wanted->time - CLOCK_SLACK)
        return MATCH_STALE;
    AUTO_CLOSE int fd = paths_reopen(candidate->fd, &candidate->status);
    if (fd < 0)
        return candidate->status.st_uid == 0 ? MATCH_UNREADABLE : MATCH_OTHER;
    if (!core_file_read(&candidate->file, fd))
        return candidate->status.st_size == 0 ? MATCH_LIKELY : MATCH_OTHER;
    if (candidate->file.pid < 0)
        return MATCH_LIKELY;
    return candidate->file.pid == wanted->pid ? MATCH_CERTAIN : MATCH_OTHER;
}

static void try_file(struct search *search, int directory, const char *name)
{
    struct core_found candidate = {.file.pid = -1, .obstacle = search->best.obstacle};
    // The kernel follows no link in the last place.
    candidate.fd = openat(directory, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    search->candidates++;
    if (candidate.fd >= 0 && !fstat(candidate.fd, &candidate.status))
        candidate.match = judge(&candidate, search->wanted);
    if (candidate.match > search->best.match) {
        cleanup_close(&search->best.fd);
        search->best = candidate;
    } else {
        cleanup_close(&candidate.fd);
    }
}

// The one name that a pattern matches, for the caller to free, or null if it has a wildcard.
static char *only_name(const char *pattern)
{
    AUTO_STRBUF struct strbuf name = {0};
    for (; *pattern; pattern++) {
        if (*pattern == '*')
            return NULL;
        if (*pattern == '\\' && pattern[1])
            pattern++;
        strbuf_putc(&name, *pattern);
    }
    return strbuf_take(&name);
}

static void search_below(struct search *search, int directory, const char *pattern);

static void try_entry(struct search *search, int directory, const char *name, const char *rest)
{
    if (!*rest) {
        try_file(search, directory, name);
        return;
    }
    AUTO_CLOSE int below = openat(directory, name, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (below < 0)
        search->best.obstacle = errno;
    else
        search_below(search, below, rest);
}

static bool is_over(const struct search *search)
{
    return search->best.match == MATCH_CERTAIN || search->entries >= MOST_ENTRIES ||
           search->candidates >= MOST_CANDIDATES;
}

// Takes one component at a time, since any of them may have a wildcard.
static void search_below(struct search *search, int directory, const char *pattern)
{
    pattern += strspn(pattern, "/");
    const char *rest = strchrnul(pattern, '/');
    AUTO_FREE char *component = xstrndup(pattern, (size_t)(rest - pattern));
    AUTO_FREE char *name = only_name(component);
    if (!*rest)
        search->best.obstacle = faccessat(directory, ".", W_OK | X_OK, 0) ? errno : 0;
    if (name) {
        try_entry(search, directory, name, rest);
        return;
    }

    const int fd = openat(directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    AUTO_CLOSEDIR DIR *listing = file_list(fd);
    for (const struct dirent *entry; listing && !is_over(search) && (entry = readdir(listing));) {
        search->entries++;
        if (!fnmatch(component, entry->d_name, FNM_PERIOD))
            try_entry(search, directory, entry->d_name, rest);
    }
}

struct core_found core_search(int directory, const struct core_wanted *wanted)
{
    struct search search = {.wanted = wanted, .best.fd = -1};
    search_below(&search, directory, wanted->name);
    return search.best;
}
