// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/restore/write.h"

#include "lib/copy.h"
#include "lib/file.h"
#include "lib/progress.h"
#include "validator/checks/files/repair_marks.h"
#include "validator/state/snapshots.h"

static const char draft_name[] = REPAIR_DRAFT_PREFIX "restored";

static int copy_job_file(int snapshot, const struct snapshot_job_file *file, uint32_t job_id,
                         int directory, struct error *error)
{
    struct stat status;
    AUTO_CLOSE int folder = copy_open_directory(snapshot, file->folder, error);
    const struct job_path path = snapshots_job_path(file, job_id);
    AUTO_CLOSE int content = folder < 0 ? -1
                                        : file_open_regular(folder, strchr(path.text, '/') + 1,
                                                            O_NOFOLLOW, &status, error);
    if (content < 0)
        return errno == ENOENT ? 0 : -1;
    AUTO_CLOSE int copy =
        openat(directory, file->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, file->mode);
    if (copy < 0)
        return error_sys(error, "cannot create a job's %s", file->name);
    copy_give_to_owner_of(directory, copy);
    if (copy_bytes(content, 0, copy, file->name, error) < 0)
        return -1;
    // With its time, the next snapshot can link to the copy that it came from.
    futimens(copy, (const struct timespec[]){status.st_atim, status.st_mtim});
    return close(TAKE(copy, -1)) < 0 ? error_sys(error, "cannot write a job's %s", file->name) : 0;
}

static int write_job_directory(int snapshot, uint32_t job_id, int state, struct error *error)
{
    const struct job_path path = job_directory_path(job_id, NULL);
    AUTO_CLOSE int hash = job_directory_open_hash(state, job_id, true, error);
    if (hash < 0)
        return -1;
    if (faccessat(hash, job_directory_name(&path), F_OK, AT_SYMLINK_NOFOLLOW) == 0)
        return 0;
    AUTO_CLOSE int draft = copy_make_directory(state, draft_name, error);
    if (draft < 0)
        return -1;
    copy_give_to_owner_of(state, hash);
    copy_give_to_owner_of(state, draft);
    for (size_t i = 0; i < SNAPSHOT_JOB_FILES; i++)
        if (copy_job_file(snapshot, &snapshot_job_files[i], job_id, draft, error) < 0)
            return -1;
    if (renameat(state, draft_name, hash, job_directory_name(&path)) < 0)
        return error_sys(error, "cannot create %s", path.text);
    return 0;
}

static int write_file(int from, const char *name, int state, struct error *error)
{
    if (copy_in_place_of(from, name, state, state, draft_name, COPY_DURABLE, error) < 0)
        return -1;
    return renameat(state, draft_name, state, name) < 0 ? error_sys(error, "cannot create %s", name)
                                                        : 0;
}

int restore_write(const struct repair *repair, int snapshot, const job_ids *scripts, int state,
                  struct error *error)
{
    for (size_t i = 0; i < scripts->count; i++) {
        progress_show("Restoring job directories", i, scripts->count);
        if (write_job_directory(snapshot, scripts->items[i], state, error) < 0)
            return -1;
    }
    VECTOR_FOREACH(change, &repair->plan.files)
        if (change->kind != &kind_job_state &&
            write_file(snapshot, change->kind->name, state, error) < 0)
            return -1;
    if (syncfs(state) < 0)
        return error_sys(error, "cannot write the jobs' scripts");
    if (write_file(repair->workspace.directory, kind_job_state.name, state, error) < 0)
        return -1;
    return copy_sync(state, "the state directory", error);
}
