// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/rehearsal/provisions.h"

#include <libgen.h>
#include <string.h>
#include <sys/random.h>

#include "lib/file.h"
#include "lib/strbuf.h"

#define RUNTIME_DIRECTORY "/run/slurmctld"
#define MUNGE_FILE(name) MOUNTS_PRIVATE "/munge." name

enum {
    MAX_TEXT_SIZE = 256 << 20,
    MUNGE_KEY_SIZE = 64,
};

static int append_line(struct mounts *mounts, const char *path, const char *line)
{
    AUTO_FREE char *original = file_read(AT_FDCWD, path, MAX_TEXT_SIZE, NULL, NULL);
    AUTO_FREE char *text = xasprintf("%s\n%s\n", original ? original : "", line);
    return original ? mounts_write_file(mounts, path, text) : -1;
}

static int add_user(const struct launch *launch, struct mounts *mounts)
{
    const struct account *user = &launch->user;
    AUTO_FREE char *line = xasprintf("%s:x:%u:%u::/:/bin/false", user->name, user->uid, user->gid);
    return launch->is_user_invented ? append_line(mounts, "/etc/passwd", line) : 0;
}

// A proposed file or an unpacked release may lie in an admin's private directory.
static int add_release(const struct launch *launch, struct mounts *mounts)
{
    const struct release_files *files = &launch->files;
    if (launch->is_conf_proposed && mounts_open_way(mounts, launch->conf_path) < 0)
        return -1;
    if (!files->plugins)
        return 0;
    if (mounts_open_way(mounts, launch->program) < 0 ||
        mounts_make_directory(mounts, files->plugins_place) < 0)
        return -1;
    return mounts_bind(AT_FDCWD, files->plugins, files->plugins_place);
}

// A copy says nothing of this host's directories, and root opens these before it becomes the user.
static void add_log(const struct launch *launch, struct mounts *mounts, const char *setting)
{
    if (!setting || strncmp(setting, "/dev/", strlen("/dev/")) == 0)
        return;
    AUTO_FREE char *path = launch_path(launch, setting);
    AUTO_FREE char *copy = xstrdup(path);
    const char *directory = dirname(copy);
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return;
    if (launch->subject->is_live && !(launch->starts_as_root && mounts->has_one_user &&
                                      stat(directory, &status) == 0 && S_ISDIR(status.st_mode)))
        return;
    // If this fails, slurmctld is left to say what is wrong with the path.
    if (mounts_open_way(mounts, path) == 0)
        mounts_write_file(mounts, path, "");
}

// auth/slurm puts its socket in the runtime directory, which systemd or root makes.
static int add_directories(const struct launch *launch, struct mounts *mounts)
{
    const struct conf *conf = launch->conf;
    add_log(launch, mounts, conf_value(conf, "SlurmctldLogFile", NULL));
    add_log(launch, mounts, conf_value(conf, "SlurmSchedLogFile", NULL));
    add_log(launch, mounts, conf->pid_file);
    if (!launch->subject->is_live) {
        AUTO_FREE char *location = launch_path(launch, conf->state_save_location);
        if (mounts_open_way(mounts, location) < 0)
            return -1;
    }
    if (strcmp(conf_plugin(conf, "AuthType", ""), "slurm") != 0 &&
        !strstr(conf_value(conf, "AuthAltTypes", ""), "slurm"))
        return 0;
    if (mounts_make_directory(mounts, RUNTIME_DIRECTORY) < 0)
        return -1;
    return mounts_shadow(mounts, RUNTIME_DIRECTORY);
}

bool provisions_drop_job_completion(const struct launch *launch)
{
    return launch->conf && strcmp(conf_plugin(launch->conf, "JobCompType", ""), "mysql") == 0;
}

int provisions_add_files(const struct launch *launch, struct mounts *mounts, struct error *error)
{
    if (add_user(launch, mounts) < 0 || add_release(launch, mounts) < 0 ||
        (launch->conf && add_directories(launch, mounts) < 0) ||
        (provisions_drop_job_completion(launch) &&
         append_line(mounts, launch->conf_path, "JobCompType=jobcomp/none") < 0))
        return error_sys(error, "cannot prepare slurmctld's files in the seal");
    if (launch->taken_port.sin_port && ports_take(&launch->taken_port) < 0)
        return error_sys(error, "cannot take the port in the seal that is taken on the host");
    return 0;
}

static bool munged_has_settled(void *process)
{
    return !((const struct tracer_process *)process)->pid || access(MUNGE_FILE("pid"), F_OK) == 0;
}

static int write_munge_key(const struct account *user)
{
    char key[MUNGE_KEY_SIZE];
    if (getrandom(key, sizeof key, 0) != sizeof key ||
        file_replace(AT_FDCWD, MUNGE_FILE("key"), key, sizeof key, 0600, false, NULL) < 0)
        return -1;
    return chown(MUNGE_FILE("key"), user->uid, user->gid);
}

int provisions_start_munged(const struct launch *launch, struct tracer *tracer,
                            struct tracer_process *process, int64_t deadline, struct error *error)
{
    if (!launch->munged)
        return 0;
    struct mounts *mounts = tracer->calls.mounts;
    AUTO_CLOSE int log = open(MUNGE_FILE("log"), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (log < 0 || write_munge_key(&launch->user) < 0)
        return error_sys(error, "cannot make a key for the seal's munged");
    // It would read every group of the site's directory, of which Slurm uses none.
    const char *const arguments[] = {
        launch->munged,
        "--foreground",
        "--force",
        "--group-update-time=-1",
        "--key-file=" MUNGE_FILE("key"),
        "--pid-file=" MUNGE_FILE("pid"),
        "--seed-file=" MUNGE_FILE("seed"),
        "--socket=" MUNGE_FILE("socket"),
        NULL,
    };
    const struct tracer_command command = {arguments, launch->environment.items, "/", false, log};
    if (tracer_start(tracer, process, &command, error) < 0)
        return -1;
    if (tracer_wait(tracer, deadline, munged_has_settled, process) != TRACER_DONE ||
        !process->pid) {
        AUTO_FREE char *said = file_read(AT_FDCWD, MUNGE_FILE("log"), MAX_TEXT_SIZE, NULL, NULL);
        const char *last = said ? strstr(said, "Error") : NULL;
        return error_set(error, "the seal's munged did not start: %.*s",
                         last ? (int)strcspn(last, "\n") : 0, last ? last : "");
    }
    AUTO_FREE char *place = launch_path(launch, launch->munge_socket);
    if (mounts_place(mounts, AT_FDCWD, MUNGE_FILE("socket"), place) < 0)
        return error_sys(error, "cannot put the seal's munged at %s", place);
    return 0;
}
