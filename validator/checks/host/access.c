// SPDX-License-Identifier: GPL-2.0-or-later
// Whether SlurmUser can use the state, and whether anyone else can change it.
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/file.h"
#include "lib/text.h"
#include "lib/user.h"
#include "validator/checks/host/surroundings.h"

enum {
    HASH_DIRECTORIES = 10
};

// The files of one kind that the user was refused.
struct refusals {
    size_t count;
    char first[64];
};

// What a process of SlurmUser's is asked, and what it finds.
struct survey {
    const char *path;
    bool looks_at_jobs;

    int directory_errno;
    bool directory_is_missing; // then the errno is of its parent
    bool job_state_is_closed;
    bool old_is_readable;
    struct refusals unreadable;
    struct refusals unwritable;
    struct refusals job_files;
};

// Only a refusal counts: beside a running controller, any file may be gone for the moment.
static bool is_refused(int directory, const char *name, int mode)
{
    return faccessat(directory, name, mode, 0) < 0 && errno == EACCES;
}

static bool note_refusal(struct refusals *refusals, int directory, const char *name, int mode)
{
    const bool refused = is_refused(directory, name, mode);
    if (refused && refusals->count++ == 0)
        snprintf(refusals->first, sizeof(refusals->first), "%s", name);
    return refused;
}

static void survey_files(struct survey *survey, int directory)
{
    survey->job_state_is_closed = is_refused(directory, "job_state", R_OK);
    survey->old_is_readable = faccessat(directory, "job_state.old", R_OK, 0) == 0;
    for (const struct state_kind *const *kind = state_kinds; *kind; kind++) {
        AUTO_FREE char *draft = xasprintf("%s.new", (*kind)->name);
        note_refusal(&survey->unwritable, directory, draft, W_OK);
        if (*kind != &kind_job_state)
            note_refusal(&survey->unreadable, directory, (*kind)->name, R_OK);
    }
}

static void survey_hash(struct survey *survey, int directory, const char *hash)
{
    if (note_refusal(&survey->job_files, directory, hash, R_OK | X_OK))
        return;
    note_refusal(&survey->unwritable, directory, hash, W_OK);
    const int fd = openat(directory, hash, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    AUTO_CLOSEDIR DIR *jobs = file_list(fd);
    for (const struct dirent *entry; jobs && (entry = readdir(jobs));) {
        char script[NAME_MAX + 32];
        snprintf(script, sizeof(script), "%s/%s/script", hash, entry->d_name);
        if (text_starts_with(entry->d_name, "job."))
            note_refusal(&survey->job_files, directory, script, R_OK);
    }
}

static void survey_state(void *exchange)
{
    struct survey *survey = exchange;
    survey->directory_errno = access(survey->path, R_OK | W_OK | X_OK) < 0 ? errno : 0;
    if (survey->directory_errno == ENOENT) {
        // slurmctld makes the directory, but not its parents.
        AUTO_FREE char *copy = xstrdup(survey->path);
        survey->directory_is_missing = true;
        survey->directory_errno = access(dirname(copy), W_OK | X_OK) < 0 ? errno : 0;
    }
    AUTO_CLOSE int directory = open(survey->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0 || survey->directory_errno)
        return;
    survey_files(survey, directory);
    for (int i = 0; survey->looks_at_jobs && i < HASH_DIRECTORIES; i++) {
        AUTO_FREE char *hash = xasprintf("hash.%d", i);
        survey_hash(survey, directory, hash);
    }
}

static void report_directory(struct check *check, const struct survey *survey, const char *user)
{
    const char *reason = strerror(survey->directory_errno);
    if (survey->directory_errno == EROFS)
        check_report(check, FINDING_STATE_FILESYSTEM_READ_ONLY, 0, survey->path, NO_OFFSET,
                     "%s is on a read-only file system.", survey->path);
    else if (survey->directory_is_missing)
        check_report(check, FINDING_STATE_DIRECTORY_CLOSED, 0, survey->path, NO_OFFSET,
                     "%s does not exist, and user %s cannot make it: %s.", survey->path, user,
                     reason);
    else
        check_report(check, FINDING_STATE_DIRECTORY_CLOSED, 0, survey->path, NO_OFFSET,
                     "User %s cannot read, write and search %s: %s.", user, survey->path, reason);
}

static void report_refusals(struct check *check, enum finding_id id, struct refusals *refusals,
                            const char *user, const char *verb)
{
    refusals->first[sizeof(refusals->first) - 1] = '\0'; // it came from another user's process
    if (refusals->count == 1)
        check_report(check, id, 0, refusals->first, NO_OFFSET, "User %s cannot %s %s.", user, verb,
                     refusals->first);
    else if (refusals->count)
        check_report(check, id, 0, refusals->first, NO_OFFSET, "User %s cannot %s %s and %zu more.",
                     user, verb, refusals->first, refusals->count - 1);
}

static void check_as_user(struct check *check, const struct account *slurm_user)
{
    const char *path = check->subject->conf->state_save_location;
    const char *user = slurm_user->name;
    // Root is refused no script, and there may be a million.
    struct survey survey = {.path = path, .looks_at_jobs = slurm_user->uid != 0};
    struct error error;
    if (account_run(slurm_user, survey_state, &survey, sizeof(survey), -1, &error) < 0) {
        check_skip(check, "SlurmUser's access to the state (%s)", error.text);
        return;
    }
    survey.path = path;
    if (survey.directory_errno)
        report_directory(check, &survey, user);
    if (survey.job_state_is_closed)
        check_report(check, FINDING_JOB_STATE_CLOSED, survey.old_is_readable ? WITH_OLD_COPY : 0,
                     "job_state", NO_OFFSET, "User %s cannot read job_state.", user);
    report_refusals(check, FINDING_STATE_FILE_CLOSED, &survey.unreadable, user, "read");
    report_refusals(check, FINDING_STATE_FILE_UNWRITABLE, &survey.unwritable, user, "write");
    report_refusals(check, FINDING_JOB_FILES_CLOSED, &survey.job_files, user, "read");
}

static void check_exposure(struct check *check, const struct account *slurm_user)
{
    const char *path = check->subject->path;
    struct stat status;
    if (fstat(check->subject->directory, &status) < 0)
        return;
    if (status.st_mode & S_IWOTH)
        check_report(check, FINDING_STATE_DIRECTORY_EXPOSED, 0, path, NO_OFFSET,
                     "%s has mode %04o, so every user can write to it.", path,
                     status.st_mode & ALLPERMS);
    else if (status.st_uid != 0 && status.st_uid != slurm_user->uid)
        check_report(check, FINDING_STATE_DIRECTORY_EXPOSED, 0, path, NO_OFFSET,
                     "%s belongs to %s, but SlurmUser is %s.", path, user_name(status.st_uid),
                     slurm_user->name);
}

// set_slurmctld_state_loc() makes a missing directory with mkdir(), which follows no link.
static bool report_obstacle(struct check *check)
{
    AUTO_FREE char *path = xstrdup(check->subject->path);
    for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';)
        path[--length] = '\0';
    struct stat status;
    if (check->subject->directory >= 0 ||
        (lstat(path, &status) == 0 ? S_ISDIR(status.st_mode) : errno == ENOENT))
        return false;
    const char *reason = stat(path, &status) == 0 ? "It is not a directory"
                         : errno == ENOENT ? "It is a symbolic link to a place that does not exist"
                                           : strerror(errno);
    check_report(check, FINDING_STATE_DIRECTORY_CLOSED, 0, path, NO_OFFSET,
                 "%s cannot be the state directory. %s.", path, reason);
    return true;
}

void check_access(struct check *check, const struct account *slurm_user)
{
    if (report_obstacle(check))
        return;
    check_exposure(check, slurm_user);
    if (account_is_within_reach(slurm_user))
        check_as_user(check, slurm_user);
    else
        check_skip(check, "SlurmUser's access to the state, because only %s or root can test it",
                   slurm_user->name);
}
