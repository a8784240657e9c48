// SPDX-License-Identifier: GPL-2.0-or-later
// slurm-crashlog init-store: the store, its group, and this host's privileged reader.
#include <fcntl.h>
#include <grp.h>
#include <string.h>

#include "lib/child.h"
#include "lib/file.h"
#include "lib/term.h"
#include "lib/user.h"
#include "spank/cli/commands.h"
#include "spank/cli/output.h"
#include "spank/cli/site/programs.h"
#include "spank/store/store.h"

enum {
    GROUPADD_TIMEOUT_MS = 30000
};

// A store that another host has set up already has a gid, which this host must use too.
static int add_group(const char *dir, const char *name, struct error *error)
{
    AUTO_FREE char *root = xasprintf("%s/" STORE_ROOT, dir);
    struct stat status;
    const bool taken_over =
        lstat(root, &status) == 0 && (status.st_mode & S_IRGRP) && !getgrgid(status.st_gid);
    AUTO_FREE char *gid = taken_over ? xasprintf("--gid=%u", status.st_gid) : NULL;
    if (child_run_program((const char *[]){"groupadd", gid ? gid : "--system", name, NULL},
                          GROUPADD_TIMEOUT_MS, NULL) < 0 ||
        !getgrnam(name))
        return error_set(error, "cannot add the group %s; add it as root, or give --group", name);
    printf("Added the group %s, gid %u. Hosts that share the store need the same gid.\n", name,
           getgrnam(name)->gr_gid);
    return 0;
}

// An empty directory was made to be the store, so give it the owner and mode that one needs.
// Where that fails, opening the store says what is wrong.
static void take_over_if_empty(const char *dir, const char *owner)
{
    AUTO_CLOSEDIR DIR *directory = opendir(dir);
    size_t entries = 0;
    while (directory && entries <= 2 && readdir(directory))
        entries++;
    uid_t uid;
    struct stat status;
    if (directory && entries <= 2 && fstat(dirfd(directory), &status) == 0 &&
        !(status.st_mode & S_ISVTX) && user_parse(owner, &uid, NULL) == 0 &&
        fchown(dirfd(directory), uid, (gid_t)-1) == 0)
        fchmod(dirfd(directory), 0755);
}

// Hands a directory's tree to the group. The top comes last, so that a run which fails is repeated.
static int regroup(const struct store *store, int fd, struct error *error)
{
    AUTO_CLOSEDIR DIR *directory = file_list(openat(fd, ".", O_RDONLY | O_CLOEXEC));
    for (const struct dirent *entry; directory && (entry = readdir(directory));) {
        const char *name = entry->d_name;
        if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
            continue;
        AUTO_CLOSE int child = trust_open_directory(fd, name, store->owner, NULL);
        if (child >= 0 && regroup(store, child, error) < 0)
            return -1;
        // This fails only for what is not the owner's, and so is no part of the store.
        if (child < 0 && fchownat(fd, name, (uid_t)-1, store->group, AT_SYMLINK_NOFOLLOW) < 0 &&
            errno != EPERM && errno != ENOENT)
            return error_sys(error, "cannot change the group of %s", name);
    }
    if (!directory || fchown(fd, (uid_t)-1, store->group) < 0 ||
        fchmod(fd, STORE_DIRECTORY_MODE) < 0)
        return error_sys(error, "cannot give %s to gid %u", store->dir, store->group);
    return 0;
}

static int settle_group(const struct store *store, bool chosen, struct error *error)
{
    AUTO_IDENTITY struct file_identity identity = store_act_as_owner(store);
    struct stat status;
    if (fstat(store->root, &status) < 0)
        return error_sys(error, "cannot examine %s", store->dir);
    if (status.st_gid == store->group && (status.st_mode & ALLPERMS) == STORE_DIRECTORY_MODE)
        return 0;
    // A store that no group can read yet was made by the plugin. Any other was someone's choice.
    if (!chosen && status.st_gid != store->group && (status.st_mode & S_IRGRP))
        return error_set(
            error,
            "%s belongs to gid %u, but the group " STORE_GROUP
            " has gid %u on this host. Give the group the same gid on every host, or use --group",
            store->dir, status.st_gid, store->group);
    return regroup(store, store->root, error);
}

static int privilege_reader(const char *path, gid_t group, struct error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && status.st_gid == group && (status.st_mode & S_ISGID))
        return 0;
    if (chown(path, 0, group) < 0 || chmod(path, S_ISGID | 0755) < 0)
        return error_sys(error,
                         "users cannot read their records here until %s is set-group-id to gid %u",
                         path, group);
    return 0;
}

int init_store_main(struct options *options)
{
    const struct store_settings *settings = &options->settings;
    const char *group = options->group ? options->group : STORE_GROUP;
    struct error error;
    if (options->group && !getgrnam(group)) {
        error_set(&error, "no such group: %s", group);
        return output_failure(options, &error);
    }
    take_over_if_empty(settings->dir, settings->owner);
    AUTO_STORE struct store store = STORE_INIT;
    if ((!getgrnam(group) && add_group(settings->dir, group, &error) < 0) ||
        store_open(&store, settings->dir, settings->owner, group, &error) < 0 ||
        settle_group(&store, options->group, &error) < 0)
        return output_failure(options, &error);

    AUTO_FREE char *sentence =
        xasprintf("The store %s is ready. %s owns it, and the group %s can read every record.",
                  settings->dir, user_name(store.owner), group);
    term_paragraph(stdout, "", sentence);
    AUTO_FREE char *reader = programs_reader();
    if (privilege_reader(reader, store.group, &error) < 0) {
        term_message("%s", error.text);
        return STATUS_NO;
    }
    AUTO_FREE char *access =
        xasprintf("Users of this host can read their own records through %s.", reader);
    term_paragraph(stdout, "", access);
    return STATUS_OK;
}
