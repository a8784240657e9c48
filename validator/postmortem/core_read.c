// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/postmortem/core_read.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>

#include "lib/cleanup.h"
#include "lib/debug/core_file.h"
#include "lib/file.h"
#include "lib/number.h"
#include "validator/site/binary.h"
#include "validator/suspect/frames.h"
#include "validator/suspect/suspect.h"

#define DELETED " (deleted)"

enum {
    FIRST_PAGE = 4096
};

// The core, and those of its files that are here as they were at the crash.
struct reading {
    struct loaded_core core;
    VECTOR(int) files;
    int64_t time;
};

static void reading_free(struct reading *reading)
{
    VECTOR_FOREACH(fd, &reading->files)
        close(*fd);
    VECTOR_FREE(&reading->files);
    core_load_free(&reading->core);
}

// The kernel dumps the first page of each ELF file, which has its segments and its build id.
// Stripping changes only the header before them.
static bool is_same_build(const struct reading *reading, const struct mapping *start, int fd,
                          const struct stat *status)
{
    const size_t header = sizeof(Elf64_Ehdr);
    VECTOR_FOREACH(piece, &reading->core.constants) {
        if (piece->address != start->start || piece->data.length < FIRST_PAGE)
            continue;
        char page[FIRST_PAGE] = {0};
        return file_pread_all(fd, page, sizeof page, 0) > 0 &&
               !memcmp(page + header, piece->data.bytes + header, sizeof page - header);
    }
    return !start->file.deleted && status->st_ctime <= reading->time;
}

static char *path_before_deletion(const struct process_file *file)
{
    return xstrndup(file->path, strlen(file->path) - (file->deleted ? strlen(DELETED) : 0));
}

// Tables of another build would give wrong names, and wrong registers of the callers.
static void bind_files(struct reading *reading, const char *program)
{
    const struct mapping *start = NULL;
    int bound = -1;
    VECTOR_FOREACH(mapping, &reading->core.mappings) {
        struct process_file *file = &mapping->file;
        if (!*file->path)
            continue;
        if (!start || strcmp(start->file.path, file->path) != 0) {
            start = mapping;
            const bool is_given = program && !strcmp(file->path, reading->core.executable.path);
            AUTO_FREE char *path = is_given ? xstrdup(program) : path_before_deletion(file);
            struct stat status;
            AUTO_CLOSE int fd = file_open_regular(AT_FDCWD, path, 0, &status, NULL);
            bound = fd >= 0 && is_same_build(reading, start, fd, &status) ? TAKE(fd, -1) : -1;
            if (bound >= 0)
                VECTOR_PUSH(&reading->files, bound);
        }
        file->fd = bound;
        file->deleted = bound < 0;
    }
}

// The program or a library of the backtrace that is not here as it was, or null.
static const char *find_other_build(const struct loaded_core *core, const struct stack_trace *trace)
{
    VECTOR_FOREACH(mapping, &core->mappings)
        if (mapping->file.deleted && !strcmp(mapping->file.path, core->executable.path))
            return mapping->file.path;
    VECTOR_FOREACH(frame, &trace->frames) {
        const struct mapping *mapping = process_image_mapping(&core->image, frame->address);
        if (mapping && mapping->file.deleted)
            return mapping->file.path;
    }
    return NULL;
}

static void name_job(struct crash *crash, const struct suspect *suspect, struct job_reader *jobs)
{
    switch (suspect->result) {
    case SUSPECT_NONE:
        crash->certainty = CRASH_JOB_NONE;
        break;
    case SUSPECT_UNCLEAR:
        crash_note(crash, "The crashing thread had jobs at hand, but none of them stands out.");
        break;
    case SUSPECT_UNMATCHED:
        crash_note(crash, "The crashing thread was working on a job, but its id cannot be read, "
                          "because too few of the core's jobs are in this job_state.");
        break;
    case SUSPECT_NOT_SAVED:
        crash->certainty = CRASH_JOB_NOT_SAVED;
        crash->job.job_id = suspect->job_id;
        break;
    case SUSPECT_LIKELY:
    case SUSPECT_SURE:
        crash->certainty = suspect->result == SUSPECT_SURE ? CRASH_JOB_SURE : CRASH_JOB_LIKELY;
        crash->job = job_summary_of(&jobs->job);
        crash->step = *suspect->step.text ? xstrdup(suspect->step.text) : NULL;
        break;
    }
}

static void note_cut(struct crash *crash, const struct core_file *headers, uint64_t size)
{
    crash->core = CRASH_CORE_CUT;
    crash_note(crash,
               "The core is cut: it has %s of %s, so it cannot show a job. Look for a full disk, "
               "or a limit such as LimitCORE in slurmctld's unit.",
               number_format_size(size).text, number_format_size(headers->whole_size).text);
}

static void examine(struct crash *crash, const struct loaded_core *core, struct job_reader *jobs)
{
    AUTO(stack_trace_free) struct stack_trace trace = {0};
    struct error error;
    crash->signal = core->thread.number;
    if (stack_trace_of_core(&trace, core, &error) < 0) {
        crash_note(crash, "There is no backtrace: %s.", error.text);
        return;
    }
    crash->frames = frames_json(&trace);
    const char *other_build = find_other_build(core, &trace);
    if (crash->core == CRASH_CORE_CUT)
        return;
    if (other_build) {
        crash->core = CRASH_CORE_OTHER_BUILD;
        crash_note(crash,
                   "The core is of another build of %s than the one here, so it cannot show a job. "
                   "Read it where that build is installed, or name its program with --slurmctld.",
                   other_build);
    } else if (core->is_sent && core->sender_pid != core->pid) {
        crash_note(crash,
                   "slurmctld did not fail by itself: process %" PRIu32 " of user %" PRIu32
                   " sent it the signal.",
                   core->sender_pid, core->sender_uid);
    } else {
        const struct suspect suspect =
            suspect_find(&(struct heap){.image = &core->image}, &trace, jobs);
        name_job(crash, &suspect, jobs);
    }
}

int core_read(struct crash *crash, const struct found_core *found, const char *program,
              struct job_reader *jobs, struct error *error)
{
    AUTO(reading_free) struct reading reading = {.time = found->time};
    const struct loaded_core *core = &reading.core;
    struct core_file headers;
    if (!core_file_read(&headers, found->fd))
        return error_set(error, "%s is not a core file. If it is compressed, unpack it first",
                         found->name);
    const bool is_loaded = core_load(&reading.core, found->fd, machine_native());
    const bool is_cut = headers.whole_size > core->size;
    if (!is_loaded && !is_cut)
        return error_set(error, "%s is not a core of this kind of machine", found->name);
    if (is_loaded && !core_is_of_slurmctld(core) && (*core->executable.path || !is_cut))
        return error_set(error, "%s is a core of %s, not of slurmctld", found->name,
                         *core->executable.path ? core->executable.path : "an unknown program");
    crash->core = CRASH_CORE_READ;
    crash->core_path = xstrdup(found->name);
    crash->time = found->time;
    if (is_cut)
        note_cut(crash, &headers, core->size);
    if (!is_loaded)
        return 0;
    crash->program = path_before_deletion(&core->executable);
    bind_files(&reading, program);
    examine(crash, core, jobs);
    if (crash->core == CRASH_CORE_READ)
        crash->version = binary_embedded_version(program ? program : crash->program, NULL);
    return 0;
}
