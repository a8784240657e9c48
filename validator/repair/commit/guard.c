// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/repair/commit/guard.h"

#include <fcntl.h>
#include <inttypes.h>
#include <time.h>

#include "lib/copy.h"
#include "lib/progress.h"
#include "lib/timestamp.h"
#include "validator/checks/files/repair_marks.h"
#include "validator/repair/plan/workspace.h"
#include "validator/site/controller_port.h"

enum {
    QUIET_SECONDS = 2,
    LONGEST_HEARTBEAT_SECONDS = 30,
    RECENT_SAVE_SECONDS = 600, // an idle slurmctld saves twice in this time
    WORST_CLOCK_SKEW_SECONDS = 24 * 3600,
    LOCK_ATTEMPTS = 100,
};

static int require_no_answer(const struct guard *guard, struct error *error)
{
    const struct conf *conf = guard->subject->conf;
    const int this_host = controller_index(conf);
    VECTOR_FOREACH(host, &conf->controllers) {
        struct error why;
        progress_show("Asking the controllers", 0, 0);
        const enum port_reply reply = controller_port_probe(conf, host, &why);
        if (reply == PORT_ANSWERED)
            return error_set(
                error, "SlurmctldHost %s answers on port %" PRIu32 ". Stop slurmctld there first",
                host->host, conf->slurmctld_port);
        if (reply == PORT_NONE && !guard->controllers_stopped &&
            host - conf->controllers.items != this_host)
            return error_set(error,
                             "SlurmctldHost %s cannot be reached (%s), so its slurmctld may be "
                             "running. If you know that it is stopped, add --controllers-stopped",
                             host->host, why.text);
    }
    return 0;
}

static int require_no_heartbeat(const struct subject *subject, struct error *error)
{
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    if (state_file_open(&file, subject->directory, kind_heartbeat.name, &kind_heartbeat, NULL) !=
        OPEN_OK)
        return 0;
    int64_t interval = LONGEST_HEARTBEAT_SECONDS;
    if (subject->conf)
        interval = MIN(interval, MAX(subject->conf->slurmctld_timeout / 4, 1));
    // The margin is for a late beat, and for the other host's clock.
    const int64_t limit = interval + MAX(interval / 2, QUIET_SECONDS);
    const int64_t now = time(NULL);
    if (file.saved <= now - limit || file.saved >= now + limit)
        return 0;
    return error_set(error,
                     "a controller wrote the heartbeat file at %s, so it may still be running. "
                     "Stop every slurmctld, and try again in %s",
                     timestamp_format(file.saved).text,
                     timestamp_duration(file.saved + limit - now).text);
}

static int require_no_controller(const struct guard *guard, struct error *error)
{
    const struct subject *subject = guard->subject;
    struct controller controller = {0};
    if (subject->is_live && controller_find(subject->conf, &controller, error) < 0 &&
        !guard->controllers_stopped)
        return error_prefix(error, "cannot tell whether slurmctld is running (if you know that "
                                   "it is not, add --controllers-stopped)");
    if (!controller.running)
        controller.running = (controller.pid = controller_find_by_state(subject->directory)) > 0;
    if (controller.running)
        return error_set(error, "slurmctld is running on this host, as process %d. Stop it first",
                         (int)controller.pid);
    if (subject->is_live && require_no_answer(guard, error) < 0)
        return -1;
    return require_no_heartbeat(subject, error);
}

// Any file's header will do, since job_state's own may be what is damaged.
static int64_t find_last_save(int directory, int64_t now)
{
    int64_t last = 0;
    for (const struct state_kind *const *kind = state_kinds; *kind; kind++) {
        AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
        if (*kind != &kind_heartbeat &&
            state_file_open(&file, directory, (*kind)->name, *kind, NULL) == OPEN_OK &&
            file.saved < now + WORST_CLOCK_SKEW_SECONDS)
            last = MAX(last, file.saved);
    }
    return last;
}

// Without the slurm.conf that names this directory there is no host to ask, and a controller in
// another container or on another host cannot be seen. Only a long silence rules it out.
static int require_no_recent_save(const struct guard *guard, struct error *error)
{
    const struct subject *subject = guard->subject;
    if (subject->is_live || guard->controllers_stopped)
        return 0;
    const int64_t now = time(NULL);
    const int64_t saved = find_last_save(subject->directory, now);
    if (saved <= now - RECENT_SAVE_SECONDS)
        return 0;
    return error_set(error,
                     "slurmctld saved this state at %s and may still be running. No slurm.conf was "
                     "found that names %s, so its host cannot be asked. Add --conf FILE, or add "
                     "--controllers-stopped if you know that no slurmctld uses this directory",
                     timestamp_format(saved).text, subject->path);
}

static struct stat look_at(int directory, const char *name)
{
    struct stat status;
    if (fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return (struct stat){0};
    // On NFS only an open fetches fresh attributes.
    if (S_ISREG(status.st_mode)) {
        AUTO_CLOSE int fd = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (fd >= 0)
            fstat(fd, &status);
    }
    return status;
}

// Returns the time of the latest change.
static int64_t note_files(struct guard *guard, const char *const *names)
{
    int64_t newest = 0;
    for (const char *const *name = names; *name; name++) {
        const struct guarded_file file = {*name, look_at(guard->subject->directory, *name)};
        VECTOR_PUSH(&guard->files, file);
        newest = MAX(newest, file.status.st_mtime);
    }
    return newest;
}

static int require_no_change(const struct guard *guard, struct error *error)
{
    VECTOR_FOREACH(file, &guard->files) {
        const struct stat now = look_at(guard->subject->directory, file->name);
        const struct stat *then = &file->status;
        if (now.st_ino != then->st_ino || now.st_size != then->st_size ||
            now.st_mtime != then->st_mtime || now.st_mtim.tv_nsec != then->st_mtim.tv_nsec)
            return error_set(error, "%s/%s is still changing. Stop the program that writes it",
                             guard->subject->path, file->name);
    }
    return 0;
}

// The lock's file is removed by its holder, so one that has lost its name is no lock.
static bool is_the_lock_file(int directory, int fd)
{
    struct stat held;
    struct stat named;
    return fstat(fd, &held) == 0 && fstatat(directory, REPAIR_LOCK_NAME, &named, 0) == 0 &&
           named.st_ino == held.st_ino;
}

static int take_lock(struct guard *guard, struct error *error)
{
    const int directory = guard->subject->directory;
    const char *path = guard->subject->path;
    for (int attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
        if (repair_marks_is_locked(directory))
            return error_set(error, "another repair or undo is running in %s", path);
        AUTO_CLOSE int fd =
            openat(directory, REPAIR_LOCK_NAME, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
        // Nobody holds it, so one that this user may not open was left by another's killed repair.
        if (fd < 0 && errno == EACCES && faccessat(directory, ".", W_OK, 0) == 0 &&
            unlinkat(directory, REPAIR_LOCK_NAME, 0) == 0)
            continue;
        if (fd < 0)
            return error_sys(error, "cannot write in %s", path);
        if (fcntl(fd, F_SETLK, &(struct flock){.l_type = F_WRLCK}) < 0) {
            if (errno != EAGAIN && errno != EACCES)
                return error_sys(error, "cannot lock %s/" REPAIR_LOCK_NAME, path);
        } else if (is_the_lock_file(directory, fd)) {
            copy_give_to_owner_of(directory, fd); // the gate runs as SlurmUser
            guard->lock = TAKE(fd, -1);
            return 0;
        }
    }
    return error_set(error, "another program keeps %s/" REPAIR_LOCK_NAME " locked", path);
}

int guard_enter(struct guard *guard, struct error *error)
{
    const int64_t newest = note_files(guard, workspace_state_files());
    note_files(guard, workspace_hash_directories);
    if (require_no_controller(guard, error) < 0 || require_no_recent_save(guard, error) < 0 ||
        take_lock(guard, error) < 0)
        return -1;
    const int64_t quiet_for = MAX(time(NULL) - newest, 0);
    if (quiet_for < QUIET_SECONDS)
        timestamp_sleep_ms((QUIET_SECONDS - quiet_for) * 1000);
    return require_no_change(guard, error);
}

void guard_note_own_change(struct guard *guard, const char *name)
{
    VECTOR_FOREACH(file, &guard->files)
        if (strcmp(file->name, name) == 0)
            file->status = look_at(guard->subject->directory, name);
}

int guard_confirm(const struct guard *guard, struct error *error)
{
    if (!is_the_lock_file(guard->subject->directory, guard->lock))
        return error_set(error, "%s/" REPAIR_LOCK_NAME " was removed while this command held it",
                         guard->subject->path);
    return require_no_controller(guard, error) < 0 ? -1 : require_no_change(guard, error);
}

void guard_leave(struct guard *guard)
{
    if (guard->lock >= 0 && is_the_lock_file(guard->subject->directory, guard->lock))
        unlinkat(guard->subject->directory, REPAIR_LOCK_NAME, 0);
    cleanup_close(&guard->lock);
    VECTOR_FREE(&guard->files);
}
