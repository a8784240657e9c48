// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/repair/plan/sources.h"

#include <fcntl.h>

#include "lib/text.h"

enum {
    MOST_SOURCES = 500 // each keeps a file open
};

void path_list_free(path_list *paths)
{
    VECTOR_FOREACH(path, paths)
        free(*path);
    VECTOR_FREE(paths);
}

static void source_close(struct source *source)
{
    job_reader_close(&source->reader);
    state_file_close(&source->file);
    VECTOR_FREE(&source->places);
    free(source->path);
}

// Takes ownership of `path`.
static void add_file(source_list *sources, char *path, const struct state_kind *kind)
{
    struct source source = {path, text_ends_with(path, ".new"), .file = STATE_FILE_INIT};
    struct stat status;
    // Equal inodes show that no link was followed, however the name changed in between.
    if (sources->count < MOST_SOURCES && lstat(path, &status) == 0 &&
        state_file_open(&source.file, AT_FDCWD, path, kind, NULL) == OPEN_OK &&
        source.file.status.st_ino == status.st_ino && source.file.status.st_dev == status.st_dev) {
        if (!source.file.saved)
            source.file.saved = status.st_mtime;
        VECTOR_PUSH(sources, source);
    } else {
        source_close(&source);
    }
}

static void add_new_and_old(source_list *sources, const char *path, const struct state_kind *kind)
{
    add_file(sources, xasprintf("%s.new", path), kind);
    add_file(sources, xasprintf("%s.old", path), kind);
}

static int newest_first(const void *left, const void *right)
{
    const struct source *a = left;
    const struct source *b = right;
    if (a->file.saved != b->file.saved)
        return COMPARE(b->file.saved, a->file.saved);
    return strcmp(a->path, b->path); // NAME, NAME.new, NAME.old
}

void sources_open(source_list *sources, const struct subject *subject, const path_list *others,
                  const struct state_kind *kind)
{
    AUTO_FREE char *own =
        subject->lone_kind ? xstrdup(subject->path) : xasprintf("%s/%s", subject->path, kind->name);
    add_new_and_old(sources, own, kind);
    VECTOR_FOREACH(other, others) {
        struct stat status;
        if (stat(*other, &status) == 0 && S_ISDIR(status.st_mode)) {
            AUTO_FREE char *path = xasprintf("%s/%s", *other, kind->name);
            add_file(sources, xstrdup(path), kind);
            add_new_and_old(sources, path, kind);
        } else if (state_file_identify(*other, NULL) == kind) {
            add_file(sources, xstrdup(*other), kind);
        }
    }
    VECTOR_SORT(sources, newest_first);
}

void sources_keep_release(source_list *sources, enum release release)
{
    size_t kept = 0;
    VECTOR_FOREACH(source, sources) {
        if (source->file.release == release)
            sources->items[kept++] = *source;
        else
            source_close(source);
    }
    sources->count = kept;
}

static int compare_places(const void *left, const void *right)
{
    return COMPARE(((const struct job_place *)left)->job_id,
                   ((const struct job_place *)right)->job_id);
}

// A source that cannot be read to its end offers the jobs before that point.
static void index_jobs(struct source *source)
{
    struct job_reader *reader = &source->reader;
    if (job_reader_open(reader, &source->file, NULL) < 0)
        return;
    for (enum job_event event; (event = job_reader_next(reader, NULL)) > JOB_READ_END;)
        if (event == JOB_READ_JOB)
            VECTOR_PUSH(&source->places,
                        (struct job_place){reader->job.offset, reader->job.job_id});
    VECTOR_SORT(&source->places, compare_places);
}

const struct source *sources_find_job(source_list *sources, uint32_t job_id)
{
    VECTOR_FOREACH(source, sources) {
        if (!source->reader.decoder)
            index_jobs(source);
        const struct job_place *place =
            VECTOR_SEARCH(&source->places, &(struct job_place){.job_id = job_id}, compare_places);
        if (place && job_reader_reread(&source->reader, place->offset, NULL) == 0)
            return source;
    }
    return NULL;
}

void sources_free(source_list *sources)
{
    VECTOR_FOREACH(source, sources)
        source_close(source);
    VECTOR_FREE(sources);
}
