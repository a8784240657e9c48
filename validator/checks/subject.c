// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/checks/subject.h"

#include <fcntl.h>

#include "validator/format/state_file.h"
#include "validator/watch/snapshots.h"

static bool is_same_place(const char *path, const char *other)
{
    struct stat a;
    struct stat b;
    if (stat(path, &a) < 0 || stat(other, &b) < 0)
        return strcmp(path, other) == 0;
    return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

// Finds slurm.conf and the path, and whether the one names the other.
static int locate(struct subject *subject, const struct subject_request *request,
                  struct error *error)
{
    const char *conf_path = request->conf_path ? request->conf_path : subject->startup.conf_path;
    const bool needs_conf = request->conf_path || !request->path;
    if (!conf_path && needs_conf)
        return error_set(error, "no slurm.conf was found: give a state directory, or --conf FILE");
    if (conf_path && !(subject->conf = conf_read(conf_path, subject->target.release, error)) &&
        needs_conf)
        return -1;

    subject->path = xstrdup(request->path ? request->path : subject->conf->state_save_location);
    subject->is_live =
        subject->conf && is_same_place(subject->path, subject->conf->state_save_location);
    if (!subject->is_live && !request->conf_path)
        conf_free(&subject->conf);
    return 0;
}

static int open_path(struct subject *subject, struct error *error)
{
    subject->directory = open(subject->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (subject->directory >= 0 || (errno == ENOENT && subject->is_live))
        return 0; // slurmctld makes its directory if there is none
    if (errno != ENOTDIR || subject->is_live)
        return error_sys(error, "cannot open %s", subject->path);
    struct stat status;
    if (stat(subject->path, &status) < 0)
        return error_sys(error, "cannot open %s", subject->path);
    if (!S_ISREG(status.st_mode))
        return error_set(error, "%s is neither a directory nor a regular file", subject->path);
    subject->lone_kind = state_file_identify(subject->path, error);
    return subject->lone_kind ? 0 : -1;
}

static struct startup_options parse_options(const char *text)
{
    AUTO_FREE char *copy = xstrdup(text);
    VECTOR(char *) words = {0};
    for (char *rest = copy, *word; (word = strsep(&rest, " \t"));)
        if (*word)
            VECTOR_PUSH(&words, word);
    struct startup_options options = startup_parse_options(words.items, words.count);
    options.conf_path = NULL; // it pointed into the copy, and --conf has that job
    VECTOR_FREE(&words);
    return options;
}

// Takes the installed slurmctld, its options and its process as those of the start.
static int adopt_this_machine(struct subject *subject, struct error *error)
{
    subject->options = subject->startup.options;
    // A pid file that cannot be tested leaves the controller taken for stopped, which costs only
    // the wait by which races with a running one are ruled out.
    controller_find(subject->conf, &subject->controller, NULL);
    if (subject->target.release || !subject->startup.version)
        return 0;
    if (target_parse(subject->startup.version, &subject->target, error) < 0)
        return error_prefix(error, "%s", subject->startup.binary);
    return 0;
}

int subject_open(struct subject *subject, const struct subject_request *request,
                 struct error *error)
{
    *subject = SUBJECT_INIT;
    memcpy(subject->ignored, request->ignored, sizeof subject->ignored);
    if (request->target && target_parse(request->target, &subject->target, error) < 0)
        return error_prefix(error, "--target");
    startup_discover(&subject->startup, "");
    if (locate(subject, request, error) < 0 || open_path(subject, error) < 0)
        return -1;
    subject->is_snapshot = !subject->is_live && snapshots_is_one(subject->path);
    if (subject->is_live && adopt_this_machine(subject, error) < 0)
        return -1;
    if (request->slurmctld_options)
        subject->options = parse_options(request->slurmctld_options);
    return 0;
}

void subject_close(struct subject *subject)
{
    free(subject->path);
    cleanup_close(&subject->directory);
    conf_free(&subject->conf);
    startup_free(&subject->startup);
}

int subject_directory(const struct subject *subject)
{
    return subject->lone_kind ? AT_FDCWD : subject->directory;
}

const char *subject_file(const struct subject *subject, const struct state_kind *kind)
{
    if (!subject->lone_kind)
        return kind->name;
    return subject->lone_kind == kind ? subject->path : NULL;
}
