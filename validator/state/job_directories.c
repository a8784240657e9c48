// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/state/job_directories.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/cleanup.h"
#include "lib/copy.h"
#include "lib/file.h"
#include "lib/number.h"
#include "lib/parallel.h"
#include "lib/text.h"

enum {
    HASH_DIRECTORIES = 10,
    INSPECTING_THREADS = 16,
    JOBS_A_TURN = 8
};

int job_ids_compare(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

void job_ids_sort(job_ids *ids)
{
    VECTOR_SORT(ids, job_ids_compare);
}

void job_ids_free(job_ids *ids)
{
    VECTOR_FREE(ids);
}

struct job_path job_directory_path(uint32_t job_id, const char *file)
{
    struct job_path path;
    snprintf(path.text, sizeof path.text, "hash.%" PRIu32 "/job.%" PRIu32 "%s%s",
             job_id % HASH_DIRECTORIES, job_id, file ? "/" : "", file ? file : "");
    return path;
}

const char *job_directory_name(const struct job_path *path)
{
    return strchr(path->text, '/') + 1;
}

int job_directory_open_hash(int state_directory, uint32_t job_id, bool create, struct error *error)
{
    struct job_path path = job_directory_path(job_id, NULL);
    *strchr(path.text, '/') = '\0';
    return create ? copy_make_directory(state_directory, path.text, error)
                  : copy_open_directory(state_directory, path.text, error);
}

struct listing {
    int state_directory;
    job_ids ids[HASH_DIRECTORIES];
    int errnum[HASH_DIRECTORIES];
};

static void list_one(size_t hash, void *context)
{
    struct listing *listing = context;
    char name[16];
    snprintf(name, sizeof name, "hash.%zu", hash);
    const int fd = openat(listing->state_directory, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    AUTO_CLOSEDIR DIR *directory = file_list(fd);
    if (!directory) {
        listing->errnum[hash] = errno == ENOENT || errno == ENOTDIR ? 0 : errno;
        return;
    }
    file_refresh_directory(fd);
    for (const struct dirent *entry; (errno = 0, entry = readdir(directory));) {
        uint64_t id;
        if (text_starts_with(entry->d_name, "job.") &&
            number_parse(entry->d_name + strlen("job."), UINT32_MAX, &id) && id)
            VECTOR_PUSH(&listing->ids[hash], (uint32_t)id);
    }
    listing->errnum[hash] = errno;
}

int job_directories_list(int state_directory, job_ids *ids, struct error *error)
{
    struct listing listing = {.state_directory = state_directory};
    file_refresh_directory(state_directory);
    parallel_for(HASH_DIRECTORIES, 1, HASH_DIRECTORIES, list_one, &listing);
    int result = 0;
    for (size_t hash = 0; hash < HASH_DIRECTORIES; hash++) {
        VECTOR_FOREACH(id, &listing.ids[hash])
            VECTOR_PUSH(ids, *id);
        VECTOR_FREE(&listing.ids[hash]);
        if ((errno = listing.errnum[hash]))
            result = error_sys(error, "cannot list hash.%zu", hash);
    }
    return result;
}

static int inspect_file(int state_directory, uint32_t job_id, const char *file)
{
    struct stat status;
    if (fstatat(state_directory, job_directory_path(job_id, file).text, &status, 0) < 0)
        return errno == ENOTDIR || errno == ESTALE ? ENOENT : errno; // stale: it was just removed
    return S_ISREG(status.st_mode) && status.st_size > 0 ? 0 : ENODATA;
}

struct inspection {
    int state_directory;
    struct job_files *jobs;
};

static void inspect_one(size_t index, void *context)
{
    const struct inspection *inspection = context;
    struct job_files *job = &inspection->jobs[index];
    job->script = inspect_file(inspection->state_directory, job->job_id, "script");
    job->environment = inspect_file(inspection->state_directory, job->job_id, "environment");
}

void job_directories_inspect(int state_directory, struct job_files *jobs, size_t count)
{
    struct inspection inspection = {state_directory, jobs};
    parallel_for(count, JOBS_A_TURN, INSPECTING_THREADS, inspect_one, &inspection);
}
