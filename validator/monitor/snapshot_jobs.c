// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/monitor/snapshot_jobs.h"

#include <pthread.h>

#include "lib/copy.h"
#include "lib/file.h"
#include "lib/parallel.h"
#include "lib/timestamp.h"
#include "validator/state/snapshots.h"

// On NFS each call is a round trip, and on a disk the syncs share a commit.
enum {
    THREADS = 16,
    FILES_A_TURN = 8,
    COPYING_MS = 15000,
    BLOCK_SIZE = 4096,
};

struct item {
    uint32_t job_id;
    const struct snapshot_job_file *file;
};

static struct item item_at(const struct snapshot_jobs *jobs, size_t index)
{
    return (struct item){jobs->ids.items[index / SNAPSHOT_JOB_FILES],
                         &snapshot_job_files[index % SNAPSHOT_JOB_FILES]};
}

// The id is not enough: after a fresh start it is another job's.
static void link_if_same(size_t index, void *context)
{
    const struct snapshot_jobs *jobs = context;
    const struct item item = item_at(jobs, index);
    const struct job_path kept = snapshots_job_path(item.file, item.job_id);
    struct stat now;
    struct stat then;
    jobs->new_bytes[index] = -1;
    if (fstatat(jobs->state, job_directory_path(item.job_id, item.file->name).text, &now,
                AT_SYMLINK_NOFOLLOW) < 0 ||
        !S_ISREG(now.st_mode))
        return;
    if (fstatat(jobs->previous, kept.text, &then, AT_SYMLINK_NOFOLLOW) < 0 ||
        then.st_size != now.st_size || then.st_mtime != now.st_mtime ||
        then.st_mtim.tv_nsec != now.st_mtim.tv_nsec ||
        linkat(jobs->previous, kept.text, jobs->draft, kept.text, 0) < 0)
        jobs->new_bytes[index] = (now.st_size + BLOCK_SIZE - 1) / BLOCK_SIZE * BLOCK_SIZE;
}

int snapshot_jobs_link(struct snapshot_jobs *jobs, uint64_t *bytes, struct error *error)
{
    if (job_directories_list(jobs->state, &jobs->ids, error) < 0)
        return -1;
    for (size_t i = 0; i < SNAPSHOT_JOB_FILES; i++)
        if (mkdirat(jobs->draft, snapshot_job_files[i].folder, 0700) < 0)
            return error_sys(error, "cannot create %s", snapshot_job_files[i].folder);
    const size_t count = jobs->ids.count * SNAPSHOT_JOB_FILES;
    jobs->new_bytes = xcalloc(count + 1, sizeof *jobs->new_bytes);
    parallel_for(count, FILES_A_TURN, THREADS, link_if_same, jobs);
    for (size_t i = 0; i < count; i++)
        *bytes += (uint64_t)MAX(jobs->new_bytes[i], 0);
    return 0;
}

static int copy_item(const struct snapshot_jobs *jobs, struct item item, struct error *error)
{
    const struct job_path path = job_directory_path(item.job_id, NULL);
    struct stat status;
    AUTO_CLOSE int hash = job_directory_open_hash(jobs->state, item.job_id, false, error);
    AUTO_CLOSE int directory =
        hash < 0 ? -1 : copy_open_directory(hash, job_directory_name(&path), error);
    AUTO_CLOSE int content =
        directory < 0 ? -1
                      : file_open_regular(directory, item.file->name, O_NOFOLLOW, &status, error);
    if (content < 0)
        return errno == ENOENT || errno == ESTALE ? 0 : -1; // the job has just been purged
    const struct job_path kept = snapshots_job_path(item.file, item.job_id);
    if (copy_create(content, jobs->draft, jobs->draft, kept.text, COPY_DURABLE, error) == 0)
        return 0;
    unlinkat(jobs->draft, kept.text, 0);
    return error->errnum == ESTALE ? 0 : -1;
}

struct copying {
    const struct snapshot_jobs *jobs;
    int64_t deadline;
    pthread_mutex_t lock;
    struct error error; // the first
};

static void copy_if_new(size_t index, void *context)
{
    struct copying *copying = context;
    struct error error;
    if (copying->jobs->new_bytes[index] < 0 || timestamp_monotonic_ms() > copying->deadline ||
        copy_item(copying->jobs, item_at(copying->jobs, index), &error) == 0)
        return;
    pthread_mutex_lock(&copying->lock);
    if (!*copying->error.text)
        copying->error = error;
    pthread_mutex_unlock(&copying->lock);
}

int snapshot_jobs_copy(struct snapshot_jobs *jobs, struct error *error)
{
    struct copying copying = {jobs, timestamp_monotonic_ms() + COPYING_MS,
                              .lock = PTHREAD_MUTEX_INITIALIZER};
    parallel_for(jobs->ids.count * SNAPSHOT_JOB_FILES, FILES_A_TURN, THREADS, copy_if_new,
                 &copying);
    for (size_t i = 0; i < SNAPSHOT_JOB_FILES; i++) {
        AUTO_CLOSE int folder =
            copy_open_directory(jobs->draft, snapshot_job_files[i].folder, NULL);
        fsync(folder); // not every file system can
    }
    if (!*copying.error.text)
        return 0;
    *error = copying.error;
    return -1;
}

void snapshot_jobs_free(struct snapshot_jobs *jobs)
{
    job_ids_free(&jobs->ids);
    free(jobs->new_bytes);
}
