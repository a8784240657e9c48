// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/repair/commit/output.h"

#include "lib/copy.h"
#include "lib/file.h"
#include "lib/number.h"
#include "lib/progress.h"
#include "lib/text.h"
#include "validator/checks/files/repair_marks.h"

static int refuse_entry(int directory, const char *name, void *context, struct error *error)
{
    (void)directory;
    return error_set(error, "--output: %s contains %s. Name a new or empty directory",
                     (const char *)context, name);
}

int output_open(struct output *output, const char *path, const struct subject *subject,
                struct error *error)
{
    if (!subject->lone_kind && copy_path_is_within(path, subject->directory))
        return error_set(
            error, "--output: %s is within the state directory. Name a directory outside it", path);
    const bool was_made = mkdir(path, 0700) == 0;
    if (!was_made && errno != EEXIST)
        return error_sys(error, "cannot create %s", path);
    AUTO_CLOSE int directory = copy_open_directory(AT_FDCWD, path, error);
    AUTO_FREE char *name = xstrdup(path);
    if (directory < 0 || copy_for_each(directory, refuse_entry, name, error) < 0)
        return -1;
    *output = (struct output){TAKE(name, NULL), TAKE(directory, -1), .was_made = was_made};
    return 0;
}

struct copying {
    const struct repair *repair;
    int to;
    size_t *jobs_copied;
};

static int copy_job_directory(int hash, const char *name, void *context, struct error *error)
{
    const struct copying *copying = context;
    uint64_t id;
    if (text_starts_with(name, "job.") && number_parse(name + strlen("job."), UINT32_MAX, &id) &&
        plan_sets_aside(&copying->repair->plan, (uint32_t)id))
        return 0;
    const size_t done = ++*copying->jobs_copied;
    progress_show("Copying job directories", done, MAX(copying->repair->check.job_count, done));
    return copy_entry(hash, name, copying->to, name, 0, error);
}

static int copy_hash(int state, const char *name, void *context, struct error *error)
{
    struct copying copying = *(const struct copying *)context;
    if (!text_starts_with(name, "hash."))
        return 0;
    AUTO_CLOSE int from = copy_open_directory(state, name, error);
    AUTO_CLOSE int to = from < 0 ? -1 : copy_make_directory(copying.to, name, error);
    copying.to = to;
    if (to < 0 || copy_for_each(from, copy_job_directory, &copying, error) < 0)
        return -1;
    return copy_attributes(from, to, name, 0, error);
}

static int copy_unchanged(int state, const char *name, void *context, struct error *error)
{
    const struct copying *copying = context;
    if (text_starts_with(name, "hash.") || text_starts_with(name, "core.") ||
        text_starts_with(name, REPAIR_FILE_PREFIX) || strcmp(name, "core") == 0 ||
        strcmp(name, "lost+found") == 0)
        return 0;
    VECTOR_FOREACH(change, &copying->repair->plan.files)
        if (strcmp(name, change->kind->name) == 0)
            return 0;
    return copy_entry(state, name, copying->to, name, 0, error);
}

static int copy_lone_file(const struct output *output, const struct repair *repair,
                          struct error *error)
{
    const struct subject *subject = repair->subject;
    const char *name = subject->lone_kind->name;
    struct stat status;
    AUTO_CLOSE int model = file_open_regular(AT_FDCWD, subject->path, 0, &status, error);
    AUTO_CLOSE int repaired = -1;
    if (model < 0 ||
        (repair->plan.files.count &&
         (repaired = file_open_regular(repair->workspace.directory, name, 0, &status, error)) < 0))
        return -1;
    return copy_create(repaired < 0 ? model : repaired, model, output->directory, name, 0, error);
}

// The jobs' directories go first, so that a copy which is cut short has no job_state to start on.
static int copy_state(const struct output *output, const struct repair *repair, struct error *error)
{
    const int state = repair->subject->directory;
    struct copying copying = {repair, output->directory, &(size_t){0}};
    if (copy_for_each(state, copy_hash, &copying, error) < 0 ||
        copy_for_each(state, copy_unchanged, &copying, error) < 0)
        return -1;
    VECTOR_FOREACH(change, &repair->plan.files) {
        const char *name = change->kind->name;
        if (!change->is_removed && copy_in_place_of(repair->workspace.directory, name, state,
                                                    output->directory, name, 0, error) < 0)
            return -1;
    }
    // The directory may be another user's, such as a mount point; the files are private anyway.
    copy_attributes(state, output->directory, output->path, 0, NULL);
    return 0;
}

int output_write(struct output *output, const struct repair *repair, struct error *error)
{
    if ((repair->subject->lone_kind ? copy_lone_file : copy_state)(output, repair, error) < 0)
        return error_prefix(error, "cannot copy the state to %s", output->path);
    output->is_complete = true;
    return 0;
}

void output_close(struct output *output)
{
    if (output->directory >= 0 && !output->is_complete) {
        copy_remove_contents(output->directory, NULL);
        if (output->was_made)
            rmdir(output->path);
    }
    cleanup_close(&output->directory);
    free(output->path);
}
