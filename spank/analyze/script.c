// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/analyze/script.h"

#include <fcntl.h>
#include <string.h>

#include "lib/cleanup.h"
#include "lib/debug/container_image.h"
#include "lib/debug/paths.h"
#include "lib/debug/python_identify.h"
#include "lib/debug/python_stack.h"
#include "spank/record/describe.h"
#include "spank/record/source-text.h"

enum {
    LARGEST_SCRIPT = 16 * 1024 * 1024
};

static bool is_evaluator(const struct record_frame *frame)
{
    return frame->function && !frame->inlined && !strcmp(frame->function, PYTHON_EVALUATOR);
}

// The index of the first call of the evaluator from `index` on, or the number of frames.
static size_t next_evaluator(const struct record *record, size_t index)
{
    while (index < record->frames.count && !is_evaluator(&record->frames.items[index]))
        index++;
    return index;
}

// The stack says which interpreter ran, whatever its name. But the stack may end before it.
static int find_minor_version(const struct record *record, const struct process_image *image,
                              struct object_cache *objects)
{
    const size_t index = next_evaluator(record, 0);
    if (index < record->frames.count) {
        const struct mapping *mapping =
            process_image_mapping(image, record->frames.items[index].address.value);
        return mapping ? python_identify(objects, image, mapping) : 0;
    }
    int minor = 0;
    for (size_t i = 0; i < image->mapping_count && !minor; i++)
        if (mapping_code_name(&image->mappings[i]) &&
            python_has_usual_name(image->mappings[i].file.path))
            minor = python_identify(objects, image, &image->mappings[i]);
    return minor;
}

// For frames whose call of the evaluator was not found: it has no name, or lies past the stack's
// end.
static int64_t place_of_the_rest(const struct record *record, const struct unwound *stack)
{
    const bool is_whole = stack->complete && record->frames.count < RECORD_MAX_FRAMES;
    for (size_t i = record->frames.count; is_whole && i-- > 0;)
        if (record->frames.items[i].interpreter)
            return (int64_t)i;
    return RECORD_UNKNOWN;
}

static void add_frames(struct record *record, struct python_stack *python, int64_t rest)
{
    size_t native = next_evaluator(record, 0);
    VECTOR_FOREACH(frame, &python->frames) {
        VECTOR_PUSH(&record->script_frames,
                    (struct record_frame){
                        .language = xstrdup("python"),
                        .function = TAKE(frame->function, NULL),
                        .file = TAKE(frame->file, NULL),
                        .line = frame->line ? frame->line : RECORD_UNKNOWN,
                        .native_frame = native < record->frames.count ? (int64_t)native : rest,
                    });
        if (frame->is_called_from_c)
            native = next_evaluator(record, native + 1);
    }
}

// If all of the code is installed, the innermost frame is as good as any.
static int64_t find_culprit(const struct record *record)
{
    VECTOR_FOREACH(frame, &record->script_frames)
        if (!describe_installed_name(frame->file))
            return frame - record->script_frames.items;
    return 0;
}

// A container's mounts may be gone by now, but its working directory is held open. The host may
// have another file at the path of one in the image.
static int open_source(const struct batch_crash *crash, const char *path)
{
    const struct process_file *directory = &crash->directory;
    const size_t length = strlen(directory->path);
    if (directory->fd >= 0 && !strncmp(path, directory->path, length) && path[length] == '/')
        return openat(directory->fd, path + length + 1, O_PATH | O_CLOEXEC);
    const char *container = crash->image.container;
    AUTO_CLOSE int in_image =
        container ? container_image_open(container, path, &(uint64_t){LARGEST_SCRIPT}) : -1;
    return in_image < 0 ? paths_find(&crash->image, path) : -1;
}

// Python read the file some time after it started, so an older file is the one that it read.
static char *find_source(struct record *record, const struct batch_crash *crash)
{
    const char *file = describe_script_culprit(record)->file;
    if (*file == '<' || (*file != '/' && !*crash->directory.path))
        return NULL;
    AUTO_FREE char *path =
        *file == '/' ? xstrdup(file) : xasprintf("%s/%s", crash->directory.path, file);
    AUTO_CLOSE int fd = open_source(crash, path);
    const struct timespec start = {crash->event.start_ns / 1000000000,
                                   crash->event.start_ns % 1000000000};
    struct stat status;
    if (fd < 0 || fstat(fd, &status) || status.st_ctim.tv_sec > start.tv_sec ||
        (status.st_ctim.tv_sec == start.tv_sec && status.st_ctim.tv_nsec > start.tv_nsec))
        return NULL;
    source_text_remember(&record->script_source, path, &status);
    AUTO_FREE char *link = xasprintf("/proc/self/fd/%d", fd);
    return source_text_read(record, link);
}

static void note_missing(struct record *record, char *sentence)
{
    record->script_note = sentence;
    VECTOR_PUSH(&record->dropped,
                xstrdup(record->script_frames.count ? "outer script frames" : "script frames"));
}

char *script_describe(struct record *record, const struct batch_crash *crash,
                      const struct unwound *stack, struct object_cache *objects)
{
    const int minor = find_minor_version(record, &crash->image, objects);
    const struct python_version *version = python_version_row(minor);
    if (!version) {
        if (minor)
            note_missing(record, xasprintf("The script's frames are not shown, because this "
                                           "release cannot read Python 3.%d.",
                                           minor));
        return NULL;
    }
    AUTO(python_stack_free) struct python_stack python = {0};
    python_stack_read(&python, &crash->image, version, crash->event.thread_pointer);
    if (!python.frames.count) {
        if (next_evaluator(record, 0) < record->frames.count)
            note_missing(record,
                         xstrdup("The script's frames could not be read. Python's memory was "
                                 "damaged or not captured, or this is a free-threaded build."));
        return NULL;
    }
    add_frames(record, &python, place_of_the_rest(record, stack));
    if (!python.complete)
        note_missing(
            record,
            xstrdup(python.frames.count == PYTHON_MOST_FRAMES
                        ? "The script's outer frames are not shown, because there are too many."
                        : "The script's outer frames could not be read. Python's memory was "
                          "damaged or not captured."));
    record->culprit_script_frame = find_culprit(record);
    return find_source(record, crash);
}

void script_add_frames(struct record *record, const struct process_image *image,
                       uint64_t thread_pointer, struct object_cache *objects)
{
    const struct python_version *version =
        python_version_row(find_minor_version(record, image, objects));
    AUTO(python_stack_free) struct python_stack python = {0};
    if (version)
        python_stack_read(&python, image, version, thread_pointer);
    add_frames(record, &python, RECORD_UNKNOWN);
    if (record->script_frames.count)
        record->culprit_script_frame = find_culprit(record);
}
