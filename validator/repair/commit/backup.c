// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/repair/commit/backup.h"

#include <inttypes.h>
#include <time.h>

#include "lib/copy.h"
#include "lib/file.h"
#include "lib/json.h"
#include "lib/number.h"
#include "lib/progress.h"
#include "lib/text.h"
#include "lib/user.h"

enum {
    BACKUP_SCHEMA_VERSION = 1,
    LONGEST_MANIFEST = 1 << 20,
};

static const char manifest_name[] = "manifest.json";
// The status is the name of an empty file, since a rename needs no room on a full disk.
static const char *const status_names[] = {"started", "started", "done", "undone"};

// Each user has their own, since SlurmUser may be unable to remove one that root left.
static const char *unfinished_name(void)
{
    static char name[sizeof WORKSPACE_PREFIX + 32];
    snprintf(name, sizeof name, WORKSPACE_PREFIX "backup.%ju", (uintmax_t)geteuid());
    return name;
}

static int remove_if_unfinished(int directory, const char *name, void *context, struct error *error)
{
    (void)context;
    if (!text_starts_with(name, WORKSPACE_PREFIX))
        return 0;
    return copy_remove(directory, name, error) < 0 && strcmp(name, unfinished_name()) == 0 ? -1 : 0;
}

static int advise_on_store(const struct backup_store *store, const char *verb, struct error *error)
{
    const char *reason = strerror(errno);
    return error_set(error,
                     "user %s cannot %s %s, where the backups go (%s). Add --backup-dir DIR with a "
                     "directory outside the state that this user can write to%s",
                     user_name(geteuid()), verb, store->path, reason,
                     geteuid() ? ", or run the command as root" : "");
}

// Whoever can write to the store decides what undo puts in the state.
static int open_store(struct backup_store *store, struct error *error)
{
    AUTO_CLOSE int directory = copy_open_directory(AT_FDCWD, store->path, error);
    struct stat its;
    struct stat state;
    if (directory < 0 && errno == EACCES)
        return advise_on_store(store, "open", error);
    if (directory < 0 || fstat(directory, &its) < 0 || fstat(store->state, &state) < 0)
        return -1;
    if ((its.st_mode & S_IWOTH) ||
        (its.st_uid != 0 && its.st_uid != geteuid() && its.st_uid != state.st_uid))
        return error_set(error,
                         "other users can write to %s, so a backup is not safe there. Name another "
                         "directory with --backup-dir",
                         store->path);
    store->directory = TAKE(directory, -1);
    return copy_for_each(store->directory, remove_if_unfinished, NULL, error);
}

int backup_store_open(struct backup_store *store, const char *path, const struct subject *subject,
                      struct error *error)
{
    store->state = subject->directory;
    if (!(store->state_path = realpath(subject->path, NULL)))
        return error_sys(error, "cannot open %s", subject->path);
    store->path = path ? xstrdup(path) : xasprintf("%s.repairs", store->state_path);
    if (copy_path_is_within(store->path, store->state))
        return error_set(
            error, "--backup-dir: %s is within the state directory. Name a directory outside it",
            store->path);
    return access(store->path, F_OK) < 0 && errno == ENOENT ? 0 : open_store(store, error);
}

int backup_store_create(struct backup_store *store, struct error *error)
{
    if (store->directory >= 0)
        return faccessat(store->directory, ".", W_OK, 0) < 0
                   ? advise_on_store(store, "write in", error)
                   : 0;
    if (mkdir(store->path, 0700) < 0)
        return advise_on_store(store, "create", error);
    store->was_made = true;
    if (open_store(store, error) < 0)
        return -1;
    copy_give_to_owner_of(store->state, store->directory);
    AUTO_CLOSE int parent = copy_open_directory(store->directory, "..", NULL);
    return parent < 0 ? 0 : copy_sync(parent, store->path, error);
}

void backup_store_close(struct backup_store *store)
{
    cleanup_close(&store->directory);
    if (store->was_made)
        rmdir(store->path);
    free(store->path);
    free(store->state_path);
}

// The backup with the highest serial number below `limit`.
struct search {
    uint64_t limit;
    uint64_t serial;
    char name[NAME_MAX + 1];
};

static int keep_if_later(int directory, const char *name, void *context, struct error *error)
{
    (void)error;
    struct search *search = context;
    const char *rest = name;
    AUTO_FREE char *manifest = xasprintf("%s/%s", name, manifest_name);
    uint64_t serial;
    if (number_scan(&rest, UINT32_MAX, &serial) && *rest == '-' && serial < search->limit &&
        serial > search->serial &&
        (faccessat(directory, manifest, F_OK, 0) == 0 || errno != ENOENT)) {
        search->serial = serial;
        snprintf(search->name, sizeof search->name, "%s", name);
    }
    return 0;
}

static int choose_name(struct backup *backup, struct error *error)
{
    struct search last = {.limit = UINT64_MAX};
    if (copy_for_each(backup->store->directory, keep_if_later, &last, error) < 0)
        return -1;
    char date[32];
    struct tm now;
    strftime(date, sizeof date, "%Y%m%dT%H%M%SZ", gmtime_r(&(time_t){time(NULL)}, &now));
    backup->name = xasprintf("%04" PRIu64 "-%s", last.serial + 1, date);
    return 0;
}

static int save_job_directory(const struct backup *backup, uint32_t job_id, struct error *error)
{
    const struct job_path path = job_directory_path(job_id, NULL);
    const char *name = job_directory_name(&path);
    AUTO_CLOSE int from = job_directory_open_hash(backup->store->state, job_id, false, error);
    AUTO_CLOSE int to =
        from < 0 ? -1 : job_directory_open_hash(backup->before, job_id, true, error);
    if (to < 0 || copy_entry(from, name, to, name, COPY_DURABLE | COPY_EXACT, error) < 0)
        return -1;
    copy_give_to_owner_of(backup->store->state, to);
    return copy_sync(to, path.text, error);
}

static int save_before(struct backup *backup, const struct plan *plan, struct error *error)
{
    progress_show("Backing up", 0, 0);
    for (const char *const *name = workspace_state_files(); *name; name++)
        if (copy_entry(backup->store->state, *name, backup->before, *name,
                       COPY_DURABLE | COPY_EXACT, error) < 0)
            return -1;
    VECTOR_FOREACH(id, &plan->set_aside) {
        progress_show("Backing up", backup->job_directories.count, plan->set_aside.count);
        VECTOR_PUSH(&backup->job_directories, *id);
        if (save_job_directory(backup, *id, error) < 0)
            return -1;
    }
    return copy_sync(backup->before, "before", error);
}

static int save_after(struct backup *backup, const struct repair *repair, struct error *error)
{
    VECTOR_FOREACH(change, &repair->plan.files) {
        const char *name = change->kind->name;
        VECTOR_PUSH(&backup->files, change->kind);
        if (change->is_removed)
            continue;
        struct stat status;
        AUTO_CLOSE int fd =
            file_open_regular(repair->workspace.directory, name, O_NOFOLLOW, &status, error);
        if (fd < 0 || copy_sync(fd, name, error) < 0)
            return -1;
        copy_give_to_owner_of(backup->store->state, fd);
        if (renameat(repair->workspace.directory, name, backup->after, name) < 0)
            return error_sys(error, "cannot move the repaired %s", name);
    }
    return copy_sync(backup->after, "after", error);
}

static int save_manifest(const struct backup *backup, struct error *error)
{
    AUTO_JSON json_object *manifest = json_new_document(BACKUP_SCHEMA_VERSION);
    json_set_text(manifest, "state_directory", backup->store->state_path);
    json_object *files = json_set(manifest, "files", json_new_array());
    VECTOR_FOREACH(kind, &backup->files)
        json_append(files, json_new_text((*kind)->name));
    AUTO_FREE char *text = xasprintf("%s\n", json_text(manifest));
    if (file_replace(backup->directory, status_names[BACKUP_STARTED], "", 0, 0600, false, error) <
        0)
        return -1;
    return file_replace(backup->directory, manifest_name, text, strlen(text), 0600, true, error);
}

// The state's owner can read all of this in the state too, and may have to undo root's repair.
static void give_to_state_owner(const struct backup *backup)
{
    struct stat status;
    AUTO_CLOSE int manifest =
        file_open_regular(backup->directory, manifest_name, O_NOFOLLOW, &status, NULL);
    const int parts[] = {manifest, backup->before, backup->after, backup->directory};
    for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
        copy_give_to_owner_of(backup->store->state, parts[i]);
}

int backup_write(struct backup *backup, const struct backup_store *store,
                 const struct repair *repair, struct error *error)
{
    backup->store = store;
    if (choose_name(backup, error) < 0 ||
        (backup->directory = copy_make_directory(store->directory, unfinished_name(), error)) < 0 ||
        (backup->before = copy_make_directory(backup->directory, "before", error)) < 0 ||
        (backup->after = copy_make_directory(backup->directory, "after", error)) < 0 ||
        save_before(backup, &repair->plan, error) < 0 || save_after(backup, repair, error) < 0 ||
        save_manifest(backup, error) < 0)
        return error_prefix(error, "cannot write the backup in %s", store->path);
    give_to_state_owner(backup);
    return 0;
}

int backup_set_status(struct backup *backup, enum backup_status status, struct error *error)
{
    const bool is_new = backup->status == BACKUP_UNFINISHED;
    const int directory = is_new ? backup->store->directory : backup->directory;
    if (is_new && copy_sync(backup->directory, backup->name, error) < 0)
        return -1;
    if (renameat(directory, is_new ? unfinished_name() : status_names[backup->status], directory,
                 is_new ? backup->name : status_names[status]) < 0)
        return error_sys(error, "cannot write in %s", backup->store->path);
    backup->status = status;
    return copy_sync(directory, backup->name, error);
}

// Returns whether the backup is of this state, or -1.
static int read_manifest(struct backup *backup, struct error *error)
{
    AUTO_FREE char *text =
        file_read(backup->directory, manifest_name, LONGEST_MANIFEST, NULL, error);
    if (!text)
        return -1;
    AUTO_JSON json_object *manifest = json_tokener_parse(text);
    json_object *files = json_object_object_get(manifest, "files");
    const char *state = json_object_get_string(json_object_object_get(manifest, "state_directory"));
    if (json_object_get_int(json_object_object_get(manifest, "schema_version")) !=
            BACKUP_SCHEMA_VERSION ||
        !state || !json_object_is_type(files, json_type_array))
        return error_set(error, "%s is damaged, or a newer version of slurm-triage wrote it",
                         manifest_name);
    for (size_t i = 0; i < json_object_array_length(files); i++) {
        const char *name = json_object_get_string(json_object_array_get_idx(files, i));
        const struct state_kind *kind = name ? state_kind_from_name(name) : NULL;
        if (!kind)
            return error_set(error, "%s names a file that is not a state file", manifest_name);
        VECTOR_PUSH(&backup->files, kind);
    }
    AUTO_JSON json_object *ours = json_new_text(backup->store->state_path);
    return strcmp(state, json_object_get_string(ours)) == 0;
}

// Returns whether the backup is one to undo, or -1.
static int open_backup(struct backup *backup, struct error *error)
{
    backup->status = BACKUP_UNDONE;
    if ((backup->directory = copy_open_directory(backup->store->directory, backup->name, error)) <
        0)
        return -1;
    for (enum backup_status status = BACKUP_STARTED; status <= BACKUP_DONE; status++)
        if (faccessat(backup->directory, status_names[status], F_OK, 0) == 0)
            backup->status = status;
    const int is_ours = backup->status == BACKUP_UNDONE ? 0 : read_manifest(backup, error);
    if (is_ours <= 0)
        return is_ours;
    if ((backup->before = copy_open_directory(backup->directory, "before", error)) < 0 ||
        (backup->after = copy_open_directory(backup->directory, "after", error)) < 0 ||
        job_directories_list(backup->before, &backup->job_directories, error) < 0)
        return -1;
    return 1;
}

int backup_open_latest(struct backup *backup, const struct backup_store *store, struct error *error)
{
    for (struct search search = {.serial = UINT64_MAX}; store->directory >= 0;) {
        search = (struct search){.limit = search.serial};
        if (copy_for_each(store->directory, keep_if_later, &search, error) < 0)
            return error_prefix(error, "%s", store->path);
        if (!search.serial)
            break;
        backup->store = store;
        backup->name = xstrdup(search.name);
        const int found = open_backup(backup, error);
        if (found < 0 && errno == EACCES)
            return advise_on_store(store, "read the latest backup in", error);
        if (found)
            return found < 0 ? error_prefix(error, "%s/%s", store->path, search.name) : 1;
        backup_close(backup);
    }
    return 0;
}

void backup_close(struct backup *backup)
{
    cleanup_close(&backup->before);
    cleanup_close(&backup->after);
    cleanup_close(&backup->directory);
    if (backup->store && backup->status == BACKUP_UNFINISHED)
        copy_remove(backup->store->directory, unfinished_name(), NULL);
    free(backup->name);
    VECTOR_FREE(&backup->files);
    VECTOR_FREE(&backup->job_directories);
    *backup = BACKUP_INIT;
}
