// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/repair/guard.h"

#include <fcntl.h>
#include <inttypes.h>
#include <time.h>

#include "lib/timestamp.h"
#include "validator/repair/progress.h"
#include "validator/repair/stage.h"
#include "validator/site/controller_port.h"

static const char lock_name[] = ".statecheck.lock";

enum {
    QUIET_SECONDS = 2,
    LONGEST_HEARTBEAT_SECONDS = 30,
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
            return error_set(error,
                             "SlurmctldHost %s answers on port %" PRIu32 ": stop its slurmctld",
                             host->host, conf->slurmctld_port);
        if (reply == PORT_NONE && !guard->controllers_stopped &&
            host - conf->controllers.items != this_host)
            return error_set(error,
                             "SlurmctldHost %s cannot be reached (%s), so its slurmctld may be "
                             "running; if you know that it is not, add --controllers-stopped",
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
                     "a controller wrote the heartbeat at %s; once every slurmctld is stopped, try "
                     "again in %s",
                     timestamp_format(file.saved).text,
                     timestamp_duration(file.saved + limit - now).text);
}

static int require_no_controller(const struct guard *guard, struct error *error)
{
    const struct subject *subject = guard->subject;
    if (subject->is_live) {
        struct controller controller;
        if (controller_find(subject->conf, &controller, error) < 0 && !guard->controllers_stopped)
            return error_prefix(error, "cannot tell whether slurmctld is running (if you know that "
                                       "it is not, add --controllers-stopped)");
        if (controller.running)
            return error_set(error, "slurmctld is running on this host, as process %d: stop it",
                             (int)controller.pid);
        if (require_no_answer(guard, error) < 0)
            return -1;
    }
    return require_no_heartbeat(subject, error);
}

static void describe_entry(struct strbuf *out, int directory, const char *name, int64_t *newest)
{
    struct stat status;
    if (fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return;
    // On NFS only an open fetches fresh attributes.
    if (S_ISREG(status.st_mode)) {
        AUTO_CLOSE int fd = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (fd >= 0)
            fstat(fd, &status);
    }
    strbuf_printf(out, "%s %ju %jd %jd.%ld\n", name, (uintmax_t)status.st_ino,
                  (intmax_t)status.st_size, (intmax_t)status.st_mtime, status.st_mtim.tv_nsec);
    *newest = MAX(*newest, status.st_mtime);
}

// Returns the time of the latest change.
static int64_t describe_files(struct strbuf *out, int directory)
{
    int64_t newest = 0;
    strbuf_truncate(out, 0);
    for (const char *const *name = stage_state_files(); *name; name++)
        describe_entry(out, directory, *name, &newest);
    for (const char *const *name = stage_hash_directories; *name; name++)
        describe_entry(out, directory, *name, &(int64_t){0});
    return newest;
}

static int require_no_change(const struct guard *guard, struct error *error)
{
    AUTO_STRBUF struct strbuf now = {0};
    describe_files(&now, guard->subject->directory);
    if (strcmp(strbuf_text(&now), strbuf_text(&guard->files_seen)) == 0)
        return 0;
    return error_set(error, "the files in %s are still changing: stop what is writing them",
                     guard->subject->path);
}

// The lock's file is removed by its holder, so one that has lost its name is no lock.
static int take_lock(struct guard *guard, struct error *error)
{
    const int directory = guard->subject->directory;
    for (;;) {
        AUTO_CLOSE int fd =
            openat(directory, lock_name, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
        if (fd < 0)
            return error_sys(error, "cannot write in %s", guard->subject->path);
        if (fcntl(fd, F_SETLK, &(struct flock){.l_type = F_WRLCK}) < 0)
            return errno == EAGAIN || errno == EACCES
                       ? error_set(error, "another repair or undo is at work in %s",
                                   guard->subject->path)
                       : error_sys(error, "cannot lock %s/%s", guard->subject->path, lock_name);
        struct stat held;
        struct stat named;
        if (fstat(fd, &held) < 0)
            return error_sys(error, "cannot lock %s/%s", guard->subject->path, lock_name);
        if (fstatat(directory, lock_name, &named, 0) == 0 && named.st_ino == held.st_ino) {
            guard->lock = TAKE(fd, -1);
            return 0;
        }
    }
}

int guard_enter(struct guard *guard, struct error *error)
{
    const int64_t newest = describe_files(&guard->files_seen, guard->subject->directory);
    if (require_no_controller(guard, error) < 0 || take_lock(guard, error) < 0)
        return -1;
    const int64_t quiet_for = MAX(time(NULL) - newest, 0);
    if (quiet_for < QUIET_SECONDS)
        timestamp_sleep_ms((QUIET_SECONDS - quiet_for) * 1000);
    return require_no_change(guard, error);
}

void guard_look(struct guard *guard)
{
    describe_files(&guard->files_seen, guard->subject->directory);
}

int guard_confirm(const struct guard *guard, struct error *error)
{
    return require_no_controller(guard, error) < 0 ? -1 : require_no_change(guard, error);
}

void guard_leave(struct guard *guard)
{
    if (guard->lock >= 0)
        unlinkat(guard->subject->directory, lock_name, 0);
    cleanup_close(&guard->lock);
    strbuf_free(&guard->files_seen);
}
