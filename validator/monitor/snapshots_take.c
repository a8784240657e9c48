// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/monitor/snapshots_take.h"

// The files are copied into a draft, and it is the draft that is checked, since slurmctld may have
// saved again since the check of the originals.
#include <sys/file.h>
#include <sys/statvfs.h>

#include "lib/copy.h"
#include "lib/file.h"
#include "lib/number.h"
#include "validator/checks/files/history.h"
#include "validator/checks/run/run.h"
#include "validator/monitor/snapshot_jobs.h"
#include "validator/state/state_file.h"

#define DRAFT ".draft"
#define KEEP "keep"

enum {
    // The disk may be the controller's too. Its next save needs one more copy of each file.
    COPIES_LEFT_FREE = 4,
    BYTES_LEFT_FREE = 64 << 20,
    COPY_CHUNK = 1 << 20,
};

// Removes only what a snapshot holds, so it fails on a directory that someone has added to.
static int remove_snapshot(int parent, const char *name, struct error *error)
{
    AUTO_CLOSE int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0 && errno == ENOENT)
        return 0;
    for (const struct state_kind *const *kind = state_kinds; fd >= 0 && *kind; kind++)
        unlinkat(fd, (*kind)->name, 0);
    for (size_t i = 0; fd >= 0 && i < SNAPSHOT_JOB_FILES; i++)
        copy_remove(fd, snapshot_job_files[i].folder, NULL);
    return unlinkat(parent, name, AT_REMOVEDIR) < 0 ? error_sys(error, "cannot remove %s", name)
                                                    : 0;
}

static int require_room(int directory, uint64_t size, struct error *error)
{
    struct statvfs disk;
    if (fstatvfs(directory, &disk) < 0)
        return error_sys(error, "cannot measure the free space");
    const uint64_t available = (uint64_t)disk.f_bavail * disk.f_frsize;
    const uint64_t needed = size * (1 + COPIES_LEFT_FREE) + BYTES_LEFT_FREE;
    if (available >= needed)
        return 0;
    return error_set(error, "the disk has %s free, but a snapshot needs %s",
                     number_format_size(available).text, number_format_size(needed).text);
}

static int copy_content(struct state_file *file, int draft, struct error *error)
{
    if (require_room(draft, file->window.file_size, error) < 0)
        return -1;
    AUTO_CLOSE int fd = openat(draft, file->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return error_sys(error, "cannot create the copy of %s", file->name);
    size_t length;
    for (uint64_t offset = 0; offset < file->window.file_size; offset += length) {
        const uint8_t *bytes = window_bytes(&file->window, offset, COPY_CHUNK, &length, error);
        if (!bytes)
            return error_prefix(error, "%s", file->name);
        if (file_write_all(fd, bytes, length) < 0)
            return error_sys(error, "cannot write the copy of %s", file->name);
    }
    futimens(fd, (struct timespec[]){file->status.st_atim, file->status.st_mtim});
    return fsync(fd) < 0 ? error_sys(error, "cannot write the copy of %s", file->name) : 0;
}

static int copy_file(int state, const struct state_kind *kind, int draft, struct error *error)
{
    struct stat status;
    if (fstatat(state, kind->name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISLNK(status.st_mode))
        return error_set(error, "%s is a symbolic link", kind->name);
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    const enum open_result result = state_file_open(&file, state, kind->name, kind, error);
    if (result == OPEN_MISSING)
        return 0;
    return result == OPEN_FAILED || result == OPEN_NOT_A_FILE ? -1
                                                              : copy_content(&file, draft, error);
}

static int make_draft(int state, int home, struct error *error)
{
    if (remove_snapshot(home, DRAFT, error) < 0)
        return -1;
    AUTO_CLOSE int draft =
        mkdirat(home, DRAFT, 0700) < 0
            ? -1
            : openat(home, DRAFT, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (draft < 0)
        return error_sys(error, "cannot create " DRAFT);
    // The heartbeat says that a controller is alive, which is never true of a copy.
    for (const struct state_kind *const *kind = state_kinds; *kind; kind++)
        if (*kind != &kind_heartbeat && copy_file(state, *kind, draft, error) < 0)
            return -1;
    fsync(draft); // not every file system can
    return 0;
}

// Checks the draft for the same slurmctld as the original, and learns when it was saved.
static int verify_draft(const struct check *original, const char *home_path, int64_t *saved,
                        struct error *error)
{
    AUTO_FREE char *path = xasprintf("%s/" DRAFT, home_path);
    AUTO(subject_close) struct subject subject = SUBJECT_INIT;
    if (subject_open(&subject, &(struct subject_request){.path = path}, error) < 0)
        return -1;
    subject.is_snapshot = true;
    subject.target = original->target;
    memcpy(subject.ignored, original->subject->ignored, sizeof subject.ignored);
    AUTO(check_free) struct check check = {0};
    check_run(&check, &subject);
    *saved = check.saved;
    if (check_verdict(&check) == VERDICT_OK)
        return 0;
    return error_set(error, "the copy has a finding, %s", check.findings.items[0].kind->code);
}

static bool has_snapshot(int home, int64_t saved)
{
    return faccessat(home, snapshots_name(saved).text, F_OK, 0) == 0;
}

// They are copied after job_state, so every job in it has its files, unless it has just been
// purged.
static int add_job_files(int state, int home, const state_snapshots *earlier, struct error *error)
{
    AUTO_CLOSE int draft = copy_open_directory(home, DRAFT, error);
    AUTO_CLOSE int previous =
        earlier->count ? copy_open_directory(home, snapshots_name(earlier->items->saved).text, NULL)
                       : -1;
    AUTO(snapshot_jobs_free) struct snapshot_jobs jobs = {state, draft, .previous = previous};
    uint64_t bytes = 0;
    if (draft < 0 || snapshot_jobs_link(&jobs, &bytes, error) < 0 ||
        require_room(draft, bytes, error) < 0 || snapshot_jobs_copy(&jobs, error) < 0)
        return error_prefix(error, "the latest snapshot lacks some of the jobs' scripts");
    return 0;
}

// Sets *saved to the time in the snapshot's name. A snapshot without every script is better than
// none, so there may be a new one even after a failure.
static int add_snapshot(const struct check *check, int home, const char *home_path,
                        const state_snapshots *earlier, int64_t *saved, struct error *error)
{
    *saved = check->saved;
    if (has_snapshot(home, *saved))
        return 0;
    int result = make_draft(check->subject->directory, home, error);
    if (result == 0)
        result = verify_draft(check, home_path, saved, error);
    if (result == 0 && !has_snapshot(home, *saved)) {
        result = add_job_files(check->subject->directory, home, earlier, error);
        if (renameat(home, DRAFT, home, snapshots_name(*saved).text) < 0)
            result = error_sys(error, "cannot create %s", snapshots_name(*saved).text);
    }
    remove_snapshot(home, DRAFT, NULL);
    fsync(home);
    // On NFS a save can take a file from under its reader. The next run will do.
    return result < 0 && error->errnum == ESTALE ? 0 : result;
}

static bool is_kept(const struct state_snapshot *snapshot)
{
    AUTO_FREE char *path = xasprintf("%s/" KEEP, snapshot->path);
    return access(path, F_OK) == 0;
}

// slurmctld writes clustername at its first start in a directory, and a snapshot keeps its time.
static bool has_other_origin(const struct subject *subject, const struct state_snapshot *snapshot)
{
    AUTO_FREE char *copy = xasprintf("%s/%s", snapshot->path, kind_clustername.name);
    struct stat then;
    struct stat now;
    return stat(copy, &then) == 0 &&
           fstatat(subject->directory, kind_clustername.name, &now, 0) == 0 &&
           now.st_mtime > then.st_mtime;
}

int snapshots_keep_if_state_was_lost(const struct check *check, const char *directory,
                                     struct error *error)
{
    static const char note[] = "This is the last snapshot from before the state was lost or made "
                               "anew. It stays until you remove this directory.\n";
    const struct subject *subject = check->subject;
    AUTO_SNAPSHOTS state_snapshots list = {0};
    if (!subject->path || subject->lone_kind)
        return 0;
    if (subject_snapshots(subject, directory, &list, error) < 0)
        return -1;
    const struct state_snapshot *newest = list.items;
    if (!list.count || is_kept(newest) ||
        !(history_shows_loss(check) || subject->fresh_start >= newest->saved ||
          has_other_origin(subject, newest)))
        return 0;
    AUTO_FREE char *path = xasprintf("%s/" KEEP, newest->path);
    return file_replace(AT_FDCWD, path, note, strlen(note), 0600, true, error);
}

// The current one stays, even if a wrong clock has left others that seem newer.
static int prune(const state_snapshots *list, int home, int64_t current, unsigned keep,
                 struct error *error)
{
    unsigned others = 0;
    VECTOR_FOREACH(snapshot, list) {
        if (snapshot->saved == current || is_kept(snapshot) || ++others < keep)
            continue;
        // Renamed first, so that a half-removed one never passes for a snapshot.
        const struct snapshot_name name = snapshots_name(snapshot->saved);
        if (renameat(home, name.text, home, DRAFT) < 0)
            return error_sys(error, "cannot remove %s", name.text);
        if (remove_snapshot(home, DRAFT, error) < 0)
            return -1;
    }
    return 0;
}

int snapshots_take(const struct check *check, const char *directory, unsigned keep,
                   struct error *error)
{
    const struct subject *subject = check->subject;
    if (subject->lone_kind)
        return error_set(error, "%s is not a state directory", subject->path);
    if (!directory && !subject->is_live)
        return error_set(error, "%s is a copy, so it needs --snapshot-dir", subject->path);
    if (!check->saved)
        return 0; // before the first start
    AUTO_FREE char *path =
        directory ? xstrdup(directory) : snapshots_usual_directory(subject->conf->cluster_name);
    if (file_make_directories(path, 0700, error) < 0)
        return -1;
    AUTO_CLOSE int home = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (home < 0)
        return error_sys(error, "cannot open %s", path);
    if (flock(home, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK)
        return 0; // another health check is taking one
    AUTO_SNAPSHOTS state_snapshots earlier = {0};
    if (snapshots_list(path, &earlier, error) < 0)
        return -1;
    int64_t saved;
    const int added = add_snapshot(check, home, path, &earlier, &saved, error);
    if ((has_snapshot(home, saved) && prune(&earlier, home, saved, keep, error) < 0) || added < 0)
        return error_prefix(error, "%s", path);
    return 0;
}
