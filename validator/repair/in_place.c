// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/repair/in_place.h"

#include "lib/file.h"
#include "lib/text.h"
#include "validator/repair/copy.h"
#include "validator/repair/lost_found.h"
#include "validator/repair/progress.h"

// Whatever is to go into the state directory is first written there whole, under such a name.
#define DRAFT_PREFIX ".statecheck-draft."

static int remove_if_draft(int directory, const char *name, void *context, struct error *error)
{
    (void)context;
    return text_starts_with(name, DRAFT_PREFIX) ? copy_remove(directory, name, error) : 0;
}

int in_place_open(struct in_place *place, const struct subject *subject, const char *backup_path,
                  bool controllers_stopped, struct error *error)
{
    if (subject->directory < 0)
        return error_set(error, "%s is not a state directory%s", subject->path,
                         subject->lone_kind ? "; a lone file is repaired with --output" : "");
    place->guard.subject = subject;
    place->guard.controllers_stopped = controllers_stopped;
    if (guard_enter(&place->guard, error) < 0 ||
        backup_store_open(&place->store, backup_path, subject, error) < 0)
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
        AUTO_FREE char *draft = xasprintf(DRAFT_PREFIX "%s", name);
        const int model = from == place->backup.before ? from : state;
        if (has_file(from, name) &&
            copy_in_place_of(from, name, model, state, draft, flags, error) < 0)
            return error_prefix(error, "%s", place->store.state_path);
    }
    return 0;
}

// The last look at the files comes as late as it can.
static int start(struct in_place *place, struct error *error)
{
    if (guard_confirm(&place->guard, error) < 0 ||
        backup_set_status(&place->backup, BACKUP_STARTED, error) < 0)
        return -1;
    place->has_changed_state = true;
    return 0;
}

static int replace_files(const struct in_place *place, int from, struct error *error)
{
    const int state = place->store.state;
    VECTOR_FOREACH(kind, &place->backup.files) {
        const char *name = (*kind)->name;
        AUTO_FREE char *draft = xasprintf(DRAFT_PREFIX "%s", name);
        if (has_file(from, name) ? renameat(state, draft, state, name) < 0
                                 : unlinkat(state, name, 0) < 0 && errno != ENOENT)
            return error_sys(error, "cannot replace %s/%s", place->store.state_path, name);
    }
    return copy_sync(state, place->store.state_path, error);
}

static const char job_draft[] = DRAFT_PREFIX "job";

static int remove_job_directory(int state, uint32_t job_id, struct error *error)
{
    const struct job_path path = job_directory_path(job_id, NULL);
    AUTO_CLOSE int hash = lost_found_open_hash(state, job_id, false, error);
    if (hash < 0)
        return -1;
    if (renameat(hash, lost_found_directory_name(&path), state, job_draft) < 0 && errno != ENOENT)
        return error_sys(error, "cannot remove %s", path.text);
    return copy_sync(hash, path.text, error) < 0 ? -1 : copy_remove(state, job_draft, error);
}

static int restore_job_directory(const struct backup *backup, uint32_t job_id, struct error *error)
{
    const int state = backup->store->state;
    const struct job_path path = job_directory_path(job_id, NULL);
    const char *name = lost_found_directory_name(&path);
    AUTO_CLOSE int from = lost_found_open_hash(backup->before, job_id, false, error);
    AUTO_CLOSE int hash = from < 0 ? -1 : lost_found_open_hash(state, job_id, false, error);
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
    for (size_t i = 0; i < ids->count; i++) {
        progress_show("Removing job directories", i, ids->count);
        if (remove_job_directory(place->store.state, ids->items[i], error) < 0)
            return -1;
    }
    return backup_set_status(backup, BACKUP_DONE, error);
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
    if (replace_files(place, backup->before, error) < 0)
        return -1;
    return backup_set_status(backup, BACKUP_UNDONE, error);
}

int in_place_recover(struct in_place *place, struct error *error)
{
    const int found = backup_open_latest(&place->backup, &place->store, error);
    const bool is_half_done =
        found > 0 && place->backup.status == BACKUP_STARTED && !find_later_save(&place->backup);
    if (found < 0 || (is_half_done && restore(place, error) < 0))
        return -1;
    backup_close(&place->backup);
    place->has_changed_state = false;
    guard_look(&place->guard);
    return is_half_done;
}

int in_place_undo(struct in_place *place, struct error *error)
{
    const struct backup_store *store = &place->store;
    const int found = backup_open_latest(&place->backup, store, error);
    if (found <= 0)
        return found < 0 ? -1
                         : error_set(error, "%s has no repair of %s to undo", store->path,
                                     store->state_path);
    const struct state_kind *changed = find_later_save(&place->backup);
    if (changed)
        return error_set(error,
                         "%s has been saved since the repair, and undoing it would lose what "
                         "slurmctld has done since; the earlier files are in %s/%s/before",
                         changed->name, store->path, place->backup.name);
    return restore(place, error);
}
