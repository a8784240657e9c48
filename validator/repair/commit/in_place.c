// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/repair/commit/in_place.h"

#include <time.h>

#include "lib/copy.h"
#include "lib/file.h"
#include "lib/progress.h"
#include "lib/text.h"
#include "validator/checks/files/repair_marks.h"

static int remove_if_draft(int directory, const char *name, void *context, struct error *error)
{
    (void)context;
    return text_starts_with(name, REPAIR_DRAFT_PREFIX) ? copy_remove(directory, name, error) : 0;
}

// Only the backup of an interrupted repair can take it back.
static int require_same_store(const struct backup_store *store, struct error *error)
{
    AUTO_FREE char *used = repair_marks_unfinished(store->state);
    AUTO_FREE char *real = realpath(store->path, NULL);
    if (!used || (real && strcmp(used, real) == 0))
        return 0;
    AUTO_STRBUF struct strbuf quoted = {0};
    text_shell_quote(&quoted, used);
    return error_set(error,
                     "an earlier repair was interrupted, and its backup is in another directory. "
                     "To go on, add --backup-dir "
                     "%s. If that backup is gone, remove %s/" REPAIR_UNFINISHED_NAME,
                     strbuf_text(&quoted), store->state_path);
}

int in_place_open(struct in_place *place, const struct subject *subject, const char *backup_path,
                  bool controllers_stopped, struct error *error)
{
    if (subject->directory < 0)
        return error_set(error, "%s is not a state directory%s", subject->path,
                         subject->lone_kind ? ". To repair a single file, use --output" : "");
    place->guard.subject = subject;
    place->guard.controllers_stopped = controllers_stopped;
    if (guard_enter(&place->guard, error) < 0 ||
        backup_store_open(&place->store, backup_path, subject, error) < 0 ||
        require_same_store(&place->store, error) < 0)
        return -1;
    return copy_for_each(subject->directory, remove_if_draft, NULL, error);
}

void in_place_close(struct in_place *place)
{
    if (place->guard.lock >= 0)
        copy_for_each(place->guard.subject->directory, remove_if_draft, NULL, NULL);
    backup_close(&place->backup);
    backup_store_close(&place->store);
    guard_leave(&place->guard);
}

static bool has_file(int directory, const char *name)
{
    return faccessat(directory, name, F_OK, AT_SYMLINK_NOFOLLOW) == 0 || errno != ENOENT;
}

// Every file is written before any is replaced, so that a full disk changes nothing. `from` is the
// backup's `before` or `after`.
static int write_drafts(const struct in_place *place, int from, struct error *error)
{
    const int state = place->store.state;
    const unsigned flags = COPY_DURABLE | COPY_EXACT;
    progress_show("Writing", 0, 0);
    VECTOR_FOREACH(kind, &place->backup.files) {
        const char *name = (*kind)->name;
        AUTO_FREE char *draft = xasprintf(REPAIR_DRAFT_PREFIX "%s", name);
        const int model = from == place->backup.before ? from : state;
        if (has_file(from, name) &&
            copy_in_place_of(from, name, model, state, draft, flags, error) < 0)
            return error_prefix(error, "%s", place->store.state_path);
    }
    return 0;
}

static const char mark_draft[] = REPAIR_DRAFT_PREFIX "unfinished";

static int write_mark_draft(const struct backup_store *store, struct error *error)
{
    AUTO_FREE char *path = realpath(store->path, NULL);
    AUTO_CLOSE int fd =
        openat(store->state, mark_draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    // The time is this host's, as job_state's is, and not the file server's.
    const struct timespec now = {.tv_sec = time(NULL)};
    if (!path || fd < 0 || file_write_all(fd, path, strlen(path)) < 0 || fchmod(fd, 0644) < 0 ||
        futimens(fd, (const struct timespec[]){now, now}) < 0)
        return error_sys(error, "cannot write in %s", store->state_path);
    return copy_sync(fd, store->state_path, error);
}

static int remove_mark(const struct backup_store *store, struct error *error)
{
    if (!has_file(store->state, REPAIR_UNFINISHED_NAME))
        return 0;
    if (copy_remove(store->state, REPAIR_UNFINISHED_NAME, error) < 0)
        return -1;
    return copy_sync(store->state, store->state_path, error);
}

// The last look at the files comes as late as it can.
static int start(struct in_place *place, struct error *error)
{
    const struct backup_store *store = &place->store;
    if (write_mark_draft(store, error) < 0 || guard_confirm(&place->guard, error) < 0 ||
        backup_set_status(&place->backup, BACKUP_STARTED, error) < 0)
        return -1;
    place->has_changed_state = true;
    if (renameat(store->state, mark_draft, store->state, REPAIR_UNFINISHED_NAME) < 0)
        return error_sys(error, "cannot write in %s", store->state_path);
    return copy_sync(store->state, store->state_path, error);
}

// A controller that started after the last look may have loaded the files as they were before.
static int look_again(struct in_place *place, struct error *error)
{
    place->has_seen_controller = guard_confirm(&place->guard, error) < 0;
    return place->has_seen_controller ? -1 : 0;
}

static void note_job_directories_changed(struct in_place *place)
{
    for (const char *const *hash = workspace_hash_directories; *hash; hash++)
        guard_note_own_change(&place->guard, *hash);
}

static int finish(struct in_place *place, enum backup_status status, struct error *error)
{
    if (look_again(place, error) < 0 || remove_mark(&place->store, error) < 0)
        return -1;
    return backup_set_status(&place->backup, status, error);
}

static int replace_files(struct in_place *place, int from, struct error *error)
{
    const int state = place->store.state;
    VECTOR_FOREACH(kind, &place->backup.files) {
        const char *name = (*kind)->name;
        AUTO_FREE char *draft = xasprintf(REPAIR_DRAFT_PREFIX "%s", name);
        if (has_file(from, name) ? renameat(state, draft, state, name) < 0
                                 : unlinkat(state, name, 0) < 0 && errno != ENOENT)
            return error_sys(error, "cannot replace %s/%s", place->store.state_path, name);
        guard_note_own_change(&place->guard, name);
    }
    return copy_sync(state, place->store.state_path, error);
}

static const char job_draft[] = REPAIR_DRAFT_PREFIX "job";

static int remove_job_directory(int state, uint32_t job_id, struct error *error)
{
    const struct job_path path = job_directory_path(job_id, NULL);
    AUTO_CLOSE int hash = job_directory_open_hash(state, job_id, false, error);
    if (hash < 0)
        return -1;
    if (renameat(hash, job_directory_name(&path), state, job_draft) < 0 && errno != ENOENT)
        return error_sys(error, "cannot remove %s", path.text);
    return copy_sync(hash, path.text, error) < 0 ? -1 : copy_remove(state, job_draft, error);
}

static int restore_job_directory(const struct backup *backup, uint32_t job_id, struct error *error)
{
    const int state = backup->store->state;
    const struct job_path path = job_directory_path(job_id, NULL);
    const char *name = job_directory_name(&path);
    AUTO_CLOSE int from = job_directory_open_hash(backup->before, job_id, false, error);
    AUTO_CLOSE int hash = from < 0 ? -1 : job_directory_open_hash(state, job_id, false, error);
    if (hash < 0)
        return -1;
    if (has_file(hash, name))
        return 0; // it goes and comes by one rename, so it is whole
    if (copy_entry(from, name, state, job_draft, COPY_DURABLE | COPY_EXACT, error) < 0)
        return -1;
    if (renameat(state, job_draft, hash, name) < 0)
        return error_sys(error, "cannot restore %s", path.text);
    return copy_sync(hash, path.text, error);
}

int in_place_apply(struct in_place *place, struct error *error)
{
    struct backup *backup = &place->backup;
    if (write_drafts(place, backup->after, error) < 0 || start(place, error) < 0 ||
        replace_files(place, backup->after, error) < 0)
        return -1;
    const job_ids *ids = &backup->job_directories;
    if (ids->count && look_again(place, error) < 0)
        return -1;
    for (size_t i = 0; i < ids->count; i++) {
        progress_show("Removing job directories", i, ids->count);
        if (remove_job_directory(place->store.state, ids->items[i], error) < 0)
            return -1;
    }
    if (ids->count)
        note_job_directories_changed(place);
    return finish(place, BACKUP_DONE, error);
}

// The name of a file that is neither as before the repair nor as after it, or null. job_state
// counts even if the repair left it alone: a controller that has run has saved it.
static const struct state_kind *find_later_save(const struct backup *backup)
{
    const int state = backup->store->state;
    bool has_job_state = false;
    VECTOR_FOREACH(kind, &backup->files) {
        const char *name = (*kind)->name;
        has_job_state |= *kind == &kind_job_state;
        if (!copy_is_same(state, name, backup->after, name) &&
            !copy_is_same(state, name, backup->before, name))
            return *kind;
    }
    const char *name = kind_job_state.name;
    return has_job_state || copy_is_same(state, name, backup->before, name) ? NULL
                                                                            : &kind_job_state;
}

static int restore(struct in_place *place, struct error *error)
{
    struct backup *backup = &place->backup;
    if (write_drafts(place, backup->before, error) < 0 || start(place, error) < 0)
        return -1;
    const job_ids *ids = &backup->job_directories;
    for (size_t i = 0; i < ids->count; i++) {
        progress_show("Restoring job directories", i, ids->count);
        if (restore_job_directory(backup, ids->items[i], error) < 0)
            return -1;
    }
    if (ids->count)
        note_job_directories_changed(place);
    if (replace_files(place, backup->before, error) < 0)
        return -1;
    return finish(place, BACKUP_UNDONE, error);
}

int in_place_recover(struct in_place *place, struct error *error)
{
    const int found = backup_open_latest(&place->backup, &place->store, error);
    const bool is_half_done =
        found > 0 && place->backup.status == BACKUP_STARTED && !find_later_save(&place->backup);
    if (found < 0 || (is_half_done && restore(place, error) < 0) ||
        remove_mark(&place->store, error) < 0)
        return -1;
    backup_close(&place->backup);
    place->has_changed_state = false;
    return is_half_done;
}

int in_place_undo(struct in_place *place, struct error *error)
{
    const struct backup_store *store = &place->store;
    const int found = backup_open_latest(&place->backup, store, error);
    if (found <= 0)
        return found < 0 ? -1
                         : error_set(error,
                                     "%s has no repair of %s to undo. If the repair was run with "
                                     "--backup-dir, add that option",
                                     store->path, store->state_path);
    const struct state_kind *changed = find_later_save(&place->backup);
    if (changed)
        return error_set(
            error,
            "%s has been saved since the repair, so an undo would lose what slurmctld has done "
            "since then. The files from before the repair are in %s/%s/before",
            changed->name, store->path, place->backup.name);
    return restore(place, error);
}

const char *in_place_advice(const struct in_place *place)
{
    if (place->has_seen_controller)
        return "slurmctld seems to have started while the files were being replaced. It may have "
               "loaded the earlier files, and will then save over the new ones. Stop it, and run "
               "this command again";
    if (place->has_changed_state && !place->backup.name)
        return "only some of the files were written. Do not start slurmctld yet: run this command "
               "again";
    if (place->has_changed_state)
        return "only some of the files were changed. Do not start slurmctld yet: run this command "
               "again, or run `slurm-statecheck undo`";
    return "nothing was changed";
}
