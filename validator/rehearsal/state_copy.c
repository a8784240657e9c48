// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/rehearsal/state_copy.h"

#include <string.h>
#include <sys/sendfile.h>

#include "lib/cleanup.h"
#include "lib/file.h"
#include "lib/text.h"
#include "validator/state/job_reader.h"

#define JOB_FILES MOUNTS_PRIVATE "/job"

enum {
    HASH_DIRECTORIES = 10,
    // A larger file that is not slurmctld's own, such as a core or a log, is mounted instead.
    LARGEST_OTHER_FILE = 16 << 20,
    SMALLEST_USABLE_FILE = 64,
};

// Follows a link, as slurmctld does. A file that the user cannot read is missing to slurmctld too.
static int copy_file(int from, const char *name, int to, struct error *error)
{
    struct stat status;
    AUTO_CLOSE int original = file_open_regular(from, name, 0, &status, error);
    if (original < 0)
        return error->errnum == EACCES || error->errnum == ENOENT ? 0 : -1;
    AUTO_CLOSE int copy = openat(to, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    ssize_t count =
        copy < 0 ? -1 : fchmod(copy, (status.st_mode & ACCESSPERMS) | S_IRUSR | S_IWUSR);
    while (count >= 0 && (count = sendfile(copy, original, NULL, INT_MAX)) > 0)
        continue;
    return count < 0 ? error_sys(error, "cannot copy %s", name) : 0;
}

// slurmctld reads NAME.old only if NAME is of no use, and never reads NAME.new.
static bool is_spare(int directory, const char *name)
{
    const char *suffix = strrchr(name, '.');
    AUTO_FREE char *base = xstrndup(name, suffix ? (size_t)(suffix - name) : 0);
    struct stat status;
    return text_ends_with(name, ".new") ||
           (text_ends_with(name, ".old") && fstatat(directory, base, &status, 0) == 0 &&
            status.st_size >= SMALLEST_USABLE_FILE);
}

static bool is_copied(int directory, const char *name)
{
    const struct state_kind *kind = state_kind_from_name(name);
    struct stat status;
    return fstatat(directory, name, &status, 0) == 0 && S_ISREG(status.st_mode) &&
           (status.st_size <= LARGEST_OTHER_FILE ||
            (kind &&
             (!strcmp(name, kind->name) || (kind->fallback && !strcmp(name, kind->fallback)))));
}

static DIR *list(int directory)
{
    return file_list(openat(directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

// A running controller leaves no file for an instant at each save, which state_file_open() waits
// out. A file that is replaced on NFS while it is read is read again.
static int copy_known_file(const struct state_copy *copy, const struct state_kind *kind,
                           struct error *error)
{
    for (int attempts = 5; attempts > 0; attempts--) {
        AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
        const enum open_result result =
            state_file_open(&file, copy->original, kind->name, kind, NULL);
        if (result == OPEN_MISSING || result == OPEN_NOT_A_FILE)
            return 0;
        unlinkat(copy->before, kind->name, 0);
        if (copy_file(copy->original, kind->name, copy->before, error) < 0) {
            if (error->errnum != ESTALE || attempts == 1)
                return -1;
        } else if (result == OPEN_FAILED || faccessat(copy->before, kind->name, F_OK, 0) == 0) {
            return 0;
        }
    }
    return error_set(error, "%s keeps vanishing", kind->name);
}

static int copy_files(const struct state_copy *copy, struct error *error)
{
    for (const struct state_kind *const *kind = state_kinds; *kind; kind++)
        if (copy_known_file(copy, *kind, error) < 0)
            return -1;
    AUTO_CLOSEDIR DIR *entries = list(copy->original);
    if (!entries)
        return error_sys(error, "cannot list the state");
    for (const struct dirent *entry; (entry = readdir(entries));) {
        const char *name = entry->d_name;
        if (faccessat(copy->before, name, F_OK, 0) < 0 && !is_spare(copy->before, name) &&
            is_copied(copy->original, name) &&
            copy_file(copy->original, name, copy->before, error) < 0)
            return -1;
    }
    return 0;
}

static void read_jobs(struct state_copy *copy, const struct state_source *source, job_ids *assumed,
                      job_ids *owners)
{
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    if (state_file_open(&file, copy->before, kind_job_state.name, &kind_job_state, NULL) != OPEN_OK)
        return;
    AUTO(job_reader_close) struct job_reader reader = {0};
    if (job_reader_open(&reader, &file, NULL) < 0)
        return;
    for (enum job_event event; (event = job_reader_next(&reader, NULL)) > JOB_READ_END;) {
        const struct job *job = &reader.job;
        if (event != JOB_READ_JOB || job_is_unlinked(job))
            continue;
        if (job_is_active(job))
            VECTOR_PUSH(&copy->active_jobs, job->job_id);
        else if (job_base_state(job) == JOB_PENDING)
            VECTOR_PUSH(&copy->pending_jobs, job->job_id);
        const uint32_t owner = job->array_job_id ? job->array_job_id : job->job_id;
        VECTOR_PUSH(owners, owner);
        if (job->batch_flag && source->is_job_directory_assumed &&
            source->is_job_directory_assumed(job->job_id, source->context))
            VECTOR_PUSH(assumed, owner);
    }
}

// slurmctld would spend its time on trying to remove the others.
static void keep_owned(job_ids *directories, job_ids *owners)
{
    size_t kept = 0;
    job_ids_sort(owners);
    VECTOR_FOREACH(id, directories)
        if (VECTOR_SEARCH(owners, id, job_ids_compare))
            directories->items[kept++] = *id;
    directories->count = kept;
}

// slurmctld reads these when it launches a job. The environment is a count, then strings.
static int write_job_files(void)
{
    static const char script[] = "#!/bin/sh\n";
    static const struct {
        uint32_t count;
        char strings[sizeof "A=B"];
    } environment = {1, "A=B"};
    if (mkdir(JOB_FILES, 0755) < 0 ||
        file_replace(AT_FDCWD, JOB_FILES "/script", script, sizeof script, 0444, false, NULL) < 0 ||
        file_replace(AT_FDCWD, JOB_FILES "/environment", &environment, sizeof environment, 0444,
                     false, NULL) < 0 ||
        mounts_bind(AT_FDCWD, JOB_FILES, JOB_FILES) < 0)
        return -1;
    return mounts_protect(JOB_FILES);
}

static int make_job_directories(const struct state_copy *copy, const job_ids *ids)
{
    for (uint32_t hash = 0; hash < HASH_DIRECTORIES; hash++) {
        AUTO_FREE char *name = xasprintf("hash.%u", hash);
        if (mkdirat(copy->jobs, name, 0755) < 0)
            return -1;
    }
    VECTOR_FOREACH(id, ids)
        if (symlinkat(JOB_FILES, copy->jobs, job_directory_path(*id, NULL).text) < 0 &&
            errno != EEXIST)
            return -1;
    return write_job_files();
}

static int make_directory(const struct mounts *mounts, const char *name)
{
    if (mkdirat(mounts->scratch, name, 0755) < 0 ||
        fchownat(mounts->scratch, name, mounts->user.uid, mounts->user.gid, 0) < 0)
        return -1;
    return openat(mounts->scratch, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static int read_original(struct state_copy *copy, const struct state_source *source, job_ids *ids,
                         struct error *error)
{
    copy->original = open(source->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (copy->original < 0)
        return source->is_live ? 0 : error_sys(error, "cannot open %s", source->path);
    AUTO_FREE char *real = realpath(source->path, NULL);
    copy->is_writable =
        !source->is_live || (real && mounts_ask_host(copy->mounts, real, W_OK | X_OK, false) == 0);
    mounts_act_as_user(copy->mounts, source->is_live);
    if (copy_files(copy, error) < 0)
        return -1;
    if (job_directories_list(copy->original, ids, error) < 0 &&
        !(source->is_live && error->errnum == EACCES))
        return -1;
    return 0;
}

int state_copy_take(struct state_copy *copy, struct mounts *mounts,
                    const struct state_source *source, struct error *error)
{
    *copy = (struct state_copy){
        .mounts = mounts,
        .original = -1,
        .current = -1,
        .before = make_directory(mounts, STATE_COPY_BEFORE),
        .jobs = make_directory(mounts, "jobs"),
    };
    if (copy->before < 0 || copy->jobs < 0)
        return error_sys(error, "cannot make a directory in scratch");
    AUTO(job_ids_free) job_ids ids = {0};
    mounts_act_as_user(mounts, source->is_live);
    const int result = read_original(copy, source, &ids, error);
    mounts_act_as_user(mounts, false);
    if (result < 0 || state_edits_apply(&source->edits, copy->before, error) < 0)
        return -1;
    AUTO(job_ids_free) job_ids owners = {0};
    read_jobs(copy, source, &ids, &owners);
    if (source->edits.kept_jobs)
        keep_owned(&ids, &owners);
    return make_job_directories(copy, &ids) < 0 ? error_sys(error, "cannot copy the state") : 0;
}

// slurmctld replaces job_state and never writes into it, so the copies can share it.
static int add_files(const struct state_copy *copy, int to, struct error *error)
{
    const struct account *user = &copy->mounts->user;
    AUTO_CLOSEDIR DIR *entries = list(copy->before);
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        const char *name = entry->d_name;
        if (entry->d_type != DT_REG)
            continue;
        if (!strcmp(name, kind_job_state.name) ? linkat(copy->before, name, to, name, 0) < 0
                                               : copy_file(copy->before, name, to, error) < 0)
            return -1;
        if (fchownat(to, name, user->uid, user->gid, 0) < 0)
            return -1;
    }
    return entries ? 0 : -1;
}

// Sites keep logs, keys and even slurm.conf below StateSaveLocation.
static int add_entries(int from, int to, bool is_original)
{
    AUTO_CLOSEDIR DIR *entries = list(from);
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        const char *name = entry->d_name;
        if (faccessat(to, name, F_OK, 0) == 0 ||
            (is_original && (is_spare(to, name) || is_copied(from, name))))
            continue;
        if (mounts_add_entry(from, name, entry->d_type, to) < 0 && errno != EACCES)
            return -1;
        AUTO_FREE char *path = xasprintf("/proc/self/fd/%d/%s", to, name);
        if (!is_original && mounts_protect(path) < 0)
            return -1;
    }
    return entries ? 0 : -1;
}

int state_copy_mount(struct state_copy *copy, const char *name, const char *location,
                     struct error *error)
{
    if (copy->original < 0)
        return 0;
    cleanup_close(&copy->current);
    const int to = copy->current = make_directory(copy->mounts, name);
    if (to < 0 || add_files(copy, to, error) < 0 || add_entries(copy->jobs, to, false) < 0)
        return error_sys(error, "cannot copy the state");
    // NFS may refuse root even a look at the directory.
    mounts_act_as_user(copy->mounts, faccessat(copy->original, ".", R_OK, 0) < 0);
    const bool failed = add_entries(copy->original, to, true) < 0 ||
                        fchmod(to, copy->is_writable ? 0755 : 0555) < 0 ||
                        mounts_make_directory(copy->mounts, location) < 0 ||
                        mounts_bind(to, "", location) < 0;
    if (failed)
        error_sys(error, "cannot mount the copy of the state at %s", location);
    mounts_act_as_user(copy->mounts, false);
    return failed ? -1 : 0;
}

struct state_save state_copy_latest_save(const struct state_copy *copy)
{
    static const struct state_kind *const kinds[] = {&kind_job_state, &kind_node_state,
                                                     &kind_part_state, &kind_resv_state};
    struct state_save save = {0};
    struct stat status;
    for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
        if (fstatat(copy->current, kinds[i]->name, &status, 0) == 0)
            save.inodes[i] = status.st_ino;
    return save;
}

bool state_copy_has_saved_since(const struct state_copy *copy, const struct state_save *earlier)
{
    const struct state_save latest = state_copy_latest_save(copy);
    for (size_t i = 0; i < ARRAY_SIZE(latest.inodes); i++)
        if (!latest.inodes[i] || latest.inodes[i] == earlier->inodes[i])
            return false;
    AUTO_CLOSEDIR DIR *entries = list(copy->current);
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        if (text_ends_with(entry->d_name, ".new"))
            return false;
    return true;
}

void state_copy_close(struct state_copy *copy)
{
    cleanup_close(&copy->current);
    cleanup_close(&copy->original);
    cleanup_close(&copy->before);
    cleanup_close(&copy->jobs);
    job_ids_free(&copy->active_jobs);
    job_ids_free(&copy->pending_jobs);
}
