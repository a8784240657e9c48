// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/state/snapshots.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#define NAME_FORMAT "snapshot-%Y%m%dT%H%M%SZ"

const struct snapshot_job_file snapshot_job_files[SNAPSHOT_JOB_FILES] = {
    {"script", "scripts", 0700},
    {"environment", "environments", 0600},
};

struct job_path snapshots_job_path(const struct snapshot_job_file *file, uint32_t job_id)
{
    struct job_path path;
    snprintf(path.text, sizeof path.text, "%s/%" PRIu32, file->folder, job_id);
    return path;
}

struct snapshot_name snapshots_name(int64_t saved)
{
    struct snapshot_name name = {""};
    struct tm parts;
    if (gmtime_r(&(time_t){saved}, &parts))
        strftime(name.text, sizeof name.text, NAME_FORMAT, &parts);
    return name;
}

static bool parse_name(const char *name, int64_t *saved)
{
    struct tm parts = {0};
    if (!strptime(name, NAME_FORMAT, &parts))
        return false;
    *saved = timegm(&parts);
    return strcmp(name, snapshots_name(*saved).text) == 0;
}

bool snapshots_is_one(const char *path)
{
    AUTO_FREE char *real = realpath(path, NULL);
    int64_t saved;
    return real && parse_name(strrchr(real, '/') + 1, &saved);
}

char *snapshots_usual_directory(const char *cluster_name)
{
    return xasprintf(STATECHECK_DATA_DIR "/%s", cluster_name ? cluster_name : "default");
}

static int newest_first(const void *left, const void *right)
{
    return COMPARE(((const struct state_snapshot *)right)->saved,
                   ((const struct state_snapshot *)left)->saved);
}

int snapshots_list(const char *path, state_snapshots *list, struct error *error)
{
    AUTO_CLOSEDIR DIR *entries = opendir(path);
    struct stat status;
    if (!entries || fstat(dirfd(entries), &status) < 0)
        return errno == ENOENT ? 0 : error_sys(error, "cannot list the snapshots in %s", path);
    // A forged record would run a job as any user.
    if (status.st_mode & S_IWOTH)
        return error_set(
            error, "every user may write to %s, so it is not a safe place for snapshots", path);
    int64_t saved;
    for (const struct dirent *entry; (entry = readdir(entries));)
        if (parse_name(entry->d_name, &saved) &&
            fstatat(dirfd(entries), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISDIR(status.st_mode))
            VECTOR_PUSH(list,
                        (struct state_snapshot){xasprintf("%s/%s", path, entry->d_name), saved});
    VECTOR_SORT(list, newest_first);
    return 0;
}

void snapshots_free(state_snapshots *list)
{
    VECTOR_FOREACH(snapshot, list)
        free(snapshot->path);
    VECTOR_FREE(list);
}
