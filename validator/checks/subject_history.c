// SPDX-License-Identifier: GPL-2.0-or-later
// What is known of the subject's cluster from outside its state directory.
#include "lib/file.h"
#include "validator/checks/subject.h"

int subject_snapshots(const struct subject *subject, const char *directory, state_snapshots *list,
                      struct error *error)
{
    if (!directory && !subject->is_live)
        return 0;
    AUTO_FREE char *path =
        directory ? xstrdup(directory) : snapshots_usual_directory(subject->conf->cluster_name);
    return snapshots_list(path, list, error);
}

int subject_current_snapshots(const struct subject *subject, state_snapshots *list,
                              struct error *error)
{
    if (subject_snapshots(subject, subject->snapshot_dir, list, error) < 0)
        return -1;
    while (list->count && list->items[list->count - 1].saved <= subject->fresh_start)
        free(list->items[--list->count].path);
    return 0;
}

static bool is_same_cluster(const struct conf *conf, const char *name)
{
    return conf->cluster_name && name && strcmp(conf->cluster_name, name) == 0;
}

static void keep_later(struct subject *subject, struct last_save *save, const char *source)
{
    if (save->saved <= subject->last_save.saved)
        return;
    last_save_free(&subject->last_save);
    subject->last_save = TAKE(*save, (struct last_save){0});
    subject->last_save_source = source;
}

static void consider_memory(struct subject *subject, const char *memory_path)
{
    struct error error;
    AUTO(last_save_free) struct last_save save = {0};
    if (last_save_read(&save, memory_path ? memory_path : USUAL_MEMORY, &error) < 0 &&
        (subject->is_live || memory_path))
        subject->history_error = error;
    if (!save.saved)
        return;
    const bool is_ours = subject->is_live && subject->conf->cluster_name && save.cluster
                             ? is_same_cluster(subject->conf, save.cluster)
                             : file_is_same(subject->path, save.directory);
    if (is_ours)
        keep_later(subject, &save, "The health check saw a job_state in");
}

static void consider_snapshots(struct subject *subject, const char *directory)
{
    AUTO_SNAPSHOTS state_snapshots snapshots = {0};
    AUTO(last_save_free) struct last_save save = {0};
    struct error error;
    if (subject_snapshots(subject, directory, &snapshots, &error) < 0)
        subject->history_error = error;
    else if (snapshots.count && last_save_of_state(&save, snapshots.items[0].path))
        keep_later(subject, &save, "This cluster has the snapshot");
}

// For a --conf that moves StateSaveLocation.
static void consider_present_conf(struct subject *subject)
{
    const char *path = subject->startup.conf_path;
    if (!subject->is_live || !path || file_is_same(path, subject->conf->path))
        return;
    AUTO_CONF struct conf *present = conf_read(path, RELEASE_NONE, NULL);
    AUTO(last_save_free) struct last_save save = {0};
    if (present && is_same_cluster(subject->conf, present->cluster_name) &&
        last_save_of_state(&save, present->state_save_location))
        keep_later(subject, &save, "This host's slurm.conf keeps this cluster's state in");
}

void subject_find_history(struct subject *subject, const struct subject_request *request)
{
    subject->snapshot_dir = request->snapshot_dir;
    if (subject->lone_kind)
        return;
    subject->fresh_start = subject_file_time(subject, FRESH_START_FILE);
    consider_memory(subject, request->memory_path);
    consider_snapshots(subject, request->snapshot_dir);
    consider_present_conf(subject);
}
