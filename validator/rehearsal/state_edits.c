// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/rehearsal/state_edits.h"

#include <time.h>

#include "lib/copy.h"
#include "lib/file.h"
#include "validator/state/empty_file.h"
#include "validator/state/job_reader.h"

#define DRAFT "draft"

kind_set kind_set_of(const struct state_kind *kind)
{
    size_t index = 0;
    while (state_kinds[index] != kind)
        index++;
    return (kind_set)1 << index;
}

static void remove_file(int directory, const struct state_kind *kind)
{
    unlinkat(directory, kind->name, 0);
    if (kind->fallback)
        unlinkat(directory, kind->fallback, 0);
}

static int take_repaired(const char *path, int directory, struct error *error)
{
    AUTO_CLOSE int repaired = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (repaired < 0)
        return error_sys(error, "cannot open %s", path);
    for (const struct state_kind *const *kind = state_kinds; *kind; kind++) {
        const char *name = (*kind)->name;
        struct stat status;
        const bool is_there = fstatat(repaired, name, &status, AT_SYMLINK_NOFOLLOW) == 0;
        if (is_there && !S_ISREG(status.st_mode))
            continue;
        unlinkat(directory, name, 0);
        if (is_there && copy_entry(repaired, name, directory, name, 0, error) < 0)
            return -1;
    }
    return 0;
}

static int empty(const struct state_kind *kind, enum release release, int directory,
                 struct error *error)
{
    remove_file(directory, kind);
    if (!empty_file_is_better_than_none(kind) || !release_has_layouts(release))
        return 0;
    AUTO_STRBUF struct strbuf bytes = {0};
    empty_file_append(&bytes, kind, release, time(NULL));
    return file_replace(directory, kind->name, bytes.data, bytes.length, 0600, false, error);
}

// Copies what lies between *copied and `end`, but nothing before `start`.
static int copy_part(struct state_file *file, uint64_t start, uint64_t end, uint64_t *copied,
                     FILE *out, struct error *error)
{
    for (uint64_t at = MAX(start, *copied); at < end; *copied = at) {
        size_t available;
        const uint8_t *bytes = window_bytes(&file->window, at, 1, &available, error);
        if (!bytes)
            return -1;
        available = MIN(available, end - at);
        fwrite(bytes, 1, available, out);
        at += available;
    }
    return 0;
}

static int write_kept_jobs(const struct state_edits *edits, struct job_reader *reader, FILE *out,
                           struct error *error)
{
    uint64_t copied = 0;
    int result = copy_part(reader->file, 0, reader->file->records_start, &copied, out, error);
    enum job_event event = JOB_READ_END;
    while (result == 0 && (event = job_reader_next(reader, error)) > JOB_READ_END) {
        const bool is_job = event == JOB_READ_JOB;
        const uint32_t id = is_job ? reader->job.job_id : UNREADABLE_BYTES;
        const uint64_t start = is_job ? reader->record.offset : reader->gap.start;
        const uint64_t end = is_job ? start + reader->record.length : reader->gap.end;
        if (!VECTOR_SEARCH(edits->kept_jobs, &id, job_ids_compare))
            continue;
        if (edits->replaced_job && id == edits->replaced_job)
            fwrite(edits->replacement->data, 1, edits->replacement->length, out);
        else
            result = copy_part(reader->file, start, end, &copied, out, error);
    }
    return event == JOB_READ_FAILED ? -1 : result;
}

static int keep_jobs(const struct state_edits *edits, int directory, struct error *error)
{
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    AUTO(job_reader_close) struct job_reader reader = {0};
    if (state_file_open(&file, directory, kind_job_state.name, &kind_job_state, NULL) != OPEN_OK)
        return 0; // it has no records to choose from
    const int fd = openat(directory, DRAFT, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    AUTO_FCLOSE FILE *out = fd < 0 ? NULL : fdopen(fd, "w");
    if (out && (job_reader_open(&reader, &file, error) < 0 ||
                write_kept_jobs(edits, &reader, out, error) < 0))
        return -1;
    if (!out || fflush(out) != 0 || ferror(out) ||
        renameat(directory, DRAFT, directory, kind_job_state.name) < 0)
        return error_sys(error, "cannot write a job_state in scratch");
    return 0;
}

int state_edits_apply(const struct state_edits *edits, int directory, struct error *error)
{
    if (edits->repaired && take_repaired(edits->repaired, directory, error) < 0)
        return -1;
    for (const struct state_kind *const *kind = state_kinds; *kind; kind++)
        if (edits->emptied & kind_set_of(*kind) &&
            empty(*kind, edits->release, directory, error) < 0)
            return -1;
    return edits->kept_jobs ? keep_jobs(edits, directory, error) : 0;
}
