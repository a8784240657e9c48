// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/repair/plan/workspace.h"

#include <signal.h>

#include "lib/file.h"
#include "validator/repair/plan/plan.h"

static const char draft_name[] = "draft";
const char *const workspace_hash_directories[] = {
    "hash.0", "hash.1", "hash.2", "hash.3", "hash.4", "hash.5",
    "hash.6", "hash.7", "hash.8", "hash.9", NULL,
};
static const int stop_signals[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
static const struct workspace *current;

const char *const *workspace_state_files(void)
{
    static VECTOR(const char *) names;
    if (names.count)
        return names.items;
    for (const struct state_kind *const *kind = state_kinds; *kind; kind++) {
        VECTOR_PUSH(&names, (*kind)->name);
        VECTOR_PUSH(&names, xasprintf("%s.old", (*kind)->name));
        VECTOR_PUSH(&names, xasprintf("%s.new", (*kind)->name));
    }
    VECTOR_PUSH(&names, NULL);
    return names.items;
}

// Safe in a signal handler, since the names were made before the workspace was.
static void remove_workspace(const struct workspace *workspace)
{
    const char *const own[] = {draft_name, PLAN_JOURNAL, NULL};
    const char *const *const lists[] = {workspace_state_files(), workspace_hash_directories, own};
    for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
        for (const char *const *name = lists[i]; *name; name++)
            unlinkat(workspace->directory, *name, 0);
    rmdir(workspace->path);
}

static void remove_and_stop(int signal_number)
{
    if (current)
        remove_workspace(current);
    raise(signal_number);
}

static void remove_on_signals(const struct workspace *workspace)
{
    workspace_state_files();
    current = workspace;
    const struct sigaction action = {.sa_handler = remove_and_stop, .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++) {
        struct sigaction before;
        if (sigaction(stop_signals[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(stop_signals[i], &action, NULL);
    }
}

static int link_entries(struct workspace *workspace, const struct subject *subject,
                        const char *origin, const char *const *names, struct error *error)
{
    for (const char *const *name = names; *name; name++) {
        struct stat status;
        if (fstatat(subject->directory, *name, &status, AT_SYMLINK_NOFOLLOW) < 0)
            continue;
        if (S_ISLNK(status.st_mode))
            return error_set(error,
                             "%s/%s is a symbolic link, and repair does not follow links. Replace "
                             "it with a copy of what it points to",
                             subject->path, *name);
        AUTO_FREE char *target = xasprintf("%s/%s", origin, *name);
        if (symlinkat(target, workspace->directory, *name) < 0)
            return error_sys(error, "cannot write in %s", workspace->path);
    }
    return 0;
}

static int link_state(struct workspace *workspace, const struct subject *subject,
                      struct error *error)
{
    AUTO_FREE char *origin = realpath(subject->path, NULL);
    if (!origin)
        return error_sys(error, "cannot open %s", subject->path);
    if (!subject->lone_kind)
        return link_entries(workspace, subject, origin, workspace_state_files(), error) < 0
                   ? -1
                   : link_entries(workspace, subject, origin, workspace_hash_directories, error);
    workspace->lone_path = xasprintf("%s/%s", workspace->path, subject->lone_kind->name);
    if (symlink(origin, workspace->lone_path) < 0)
        return error_sys(error, "cannot write in %s", workspace->path);
    return 0;
}

int workspace_open(struct workspace *workspace, const struct subject *subject, const char *parent,
                   struct error *error)
{
    workspace->path = xasprintf("%s/" WORKSPACE_PREFIX "XXXXXX", parent);
    if (!mkdtemp(workspace->path) ||
        (workspace->directory =
             open(workspace->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)) < 0)
        return error_sys(error, "cannot make a working directory in %s", parent);
    remove_on_signals(workspace);
    if (link_state(workspace, subject, error) < 0)
        return -1;
    workspace->subject = *subject;
    workspace->subject.path = subject->lone_kind ? workspace->lone_path : workspace->path;
    workspace->subject.directory = subject->lone_kind ? -1 : workspace->directory;
    workspace->subject.is_live = false;
    workspace->subject.is_at_rest = true;
    workspace->subject.controller = (struct controller){0};
    return 0;
}

void workspace_close(struct workspace *workspace)
{
    current = NULL;
    cleanup_fclose(&workspace->draft);
    if (workspace->directory >= 0)
        remove_workspace(workspace);
    cleanup_close(&workspace->directory);
    free(workspace->path);
    free(workspace->lone_path);
    *workspace = WORKSPACE_INIT;
}

FILE *workspace_create(const struct workspace *workspace, const char *name, struct error *error)
{
    const int fd =
        openat(workspace->directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    FILE *stream = fd < 0 ? NULL : fdopen(fd, "w");
    if (!stream)
        error_sys(error, "cannot write in %s", workspace->path);
    return stream;
}

int workspace_begin(struct workspace *workspace, struct error *error)
{
    return (workspace->draft = workspace_create(workspace, draft_name, error)) ? 0 : -1;
}

int workspace_copy(struct workspace *workspace, struct state_file *from, uint64_t offset,
                   size_t length, struct error *error)
{
    size_t available;
    const uint8_t *bytes = window_bytes(&from->window, offset, length, &available, error);
    if (!bytes)
        return error_prefix(error, "%s", from->name);
    fwrite(bytes, 1, length, workspace->draft);
    return 0;
}

int workspace_commit(struct workspace *workspace, const struct state_kind *kind,
                     struct error *error)
{
    const bool has_failed = ferror(workspace->draft);
    if (fclose(TAKE(workspace->draft, NULL)) != 0 || has_failed ||
        renameat(workspace->directory, draft_name, workspace->directory, kind->name) < 0)
        return error_sys(error, "cannot write the repaired %s in %s", kind->name, workspace->path);
    return 0;
}
