// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/analyze/core-keep.h"

#include <string.h>

#include "lib/debug/paths.h"
#include "lib/file.h"
#include "lib/number.h"
#include "lib/text.h"
#include "lib/timestamp.h"
#include "spank/analyze/backtrace.h"
#include "spank/analyze/core-locate.h"
#include "spank/analyze/process.h"

#define MOST_BYTES (UINT64_C(16) << 30)

enum {
    MOST_MILLISECONDS = 20 * 1000, // within the time that crashlog-watch allows by default
    BLOCK = 1024 * 1024
};

struct keep_allowance core_keep_allowance(const struct event_step *step)
{
    return (struct keep_allowance){.cores = *step->keep_directory ? step->keep_cores : 0,
                                   .bytes = MOST_BYTES,
                                   .deadline = timestamp_monotonic_ms() + MOST_MILLISECONDS};
}

// Keeps holes: most of a large core is often memory that was never touched.
static int copy_bytes(int from, int to, off_t size, struct keep_allowance *allowance,
                      struct error *error)
{
    AUTO_FREE char *block = xcalloc(BLOCK, 1);
    for (off_t offset = 0; offset < size; offset += BLOCK) {
        const off_t data = lseek(from, offset, SEEK_DATA);
        if (data < 0 && errno == ENXIO)
            break;
        offset = MAX(offset, data);
        const ssize_t count = file_pread_all(from, block, BLOCK, offset);
        if (count < 0)
            return error_sys(error, "reading");
        if ((uint64_t)count > allowance->bytes)
            return error_set(error, "the limit of %s was reached",
                             number_format_size(MOST_BYTES).text);
        if (timestamp_monotonic_ms() > allowance->deadline)
            return error_set(error, "the limit of %d seconds was reached",
                             MOST_MILLISECONDS / 1000);
        allowance->bytes -= (uint64_t)count;
        if (lseek(to, offset, SEEK_SET) < 0 || file_write_all(to, block, (size_t)count))
            return error_sys(error, "writing");
    }
    return ftruncate(to, size) ? error_sys(error, "writing") : 0;
}

static int copy_file(int found, const char *path, struct keep_allowance *allowance,
                     struct error *error)
{
    struct stat status;
    AUTO_CLOSE int from = paths_reopen(found, &status);
    if (from < 0)
        return error_sys(error, "reading");
    AUTO(file_draft_close) struct file_draft draft = FILE_DRAFT_INIT;
    if (file_draft_open(&draft, AT_FDCWD, path, status.st_mode & S_IRWXU, error) ||
        copy_bytes(from, draft.fd, status.st_size, allowance, error))
        return -1;
    return file_draft_commit(&draft, false, error);
}

static bool is_temporary(const struct batch_crash *crash, const struct process_file *file, int fd)
{
    const char *const places[] = {"/tmp", "/var/tmp", "/dev/shm",
                                  process_variable(crash, "TMPDIR")};
    struct stat status;
    for (size_t i = 0; i < ARRAY_SIZE(places); i++)
        if (places[i] && *places[i] && text_starts_with(file->path, places[i]) &&
            (file->path[strlen(places[i])] == '/' || text_ends_with(places[i], "/")))
            return true;
    return !fstat(fd, &status) && status.st_nlink == 0;
}

static void keep_libraries(struct record *record, const char *directory,
                           const struct batch_crash *crash, struct object_cache *objects,
                           struct keep_allowance *allowance)
{
    for (size_t i = 0; i < crash->image.mapping_count; i++) {
        const struct mapping *mapping = &crash->image.mappings[i];
        AUTO_CLOSE int fd = paths_find_file(&crash->image, &mapping->file);
        if (fd < 0 || !(mapping->access & MAPPING_EXECUTE) ||
            !is_temporary(crash, &mapping->file, fd))
            continue;
        const struct code_place place = object_cache_locate(objects, &crash->image, mapping->start);
        struct record_module *module = backtrace_module(record, mapping->file.path, place.object);
        if (!module || module->copy)
            continue;
        // Numbered, since a compiler that runs in the job gives many libraries one name.
        AUTO_FREE char *path = xasprintf("%s/%td-%s", directory, module - record->modules.items,
                                         basename(module->path));
        if (!copy_file(fd, path, allowance, NULL))
            module->copy = TAKE(path, NULL);
    }
}

// Returns its absolute path, or null.
static char *make_directory(const struct event_step *step, const struct batch_crash *crash,
                            struct error *error)
{
    AUTO_FREE char *path = xasprintf("%s/crash-%u-%s-%u", step->keep_directory, step->job_id,
                                     step->node, crash->event.pid);
    if (*path != '/') {
        error_set(error, "the path is not absolute");
        return NULL;
    }
    return file_make_directories(path, S_IRWXU, error) ? NULL : TAKE(path, NULL);
}

void core_keep(struct record *record, int core, const struct event_step *step,
               const struct batch_crash *crash, struct object_cache *objects,
               struct keep_allowance *allowance)
{
    if (!allowance->cores)
        return;
    allowance->cores--;
    struct error error;
    AUTO_FREE char *directory = make_directory(step, crash, &error);
    AUTO_FREE char *path = directory ? xasprintf("%s/core", directory) : NULL;
    if (!path || copy_file(core, path, allowance, &error)) {
        if (directory)
            rmdir(directory);
        free(record->core.advice);
        record->core.advice =
            xasprintf("It was not copied to %s: %s.", step->keep_directory, error.text);
        return;
    }
    core_locate_moved(&record->core, path);
    keep_libraries(record, directory, crash, objects, allowance);
}
