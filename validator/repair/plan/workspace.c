// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/repair/plan/workspace.h"

#include <signal.h>

#include "lib/file.h"
#include "validator/codec/editor.h"
#include "validator/layouts/fields.h"
#include "validator/repair/plan/plan.h"

static const char draft_name[] = "draft";
const char *const stage_hash_directories[] = {
    "hash.0", "hash.1", "hash.2", "hash.3", "hash.4", "hash.5",
    "hash.6", "hash.7", "hash.8", "hash.9", NULL,
};
static const int stop_signals[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
static const struct stage *current;

const char *const *stage_state_files(void)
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

// Safe in a signal handler, since the names were made before the stage was.
static void remove_stage(const struct stage *stage)
{
    const char *const own[] = {draft_name, PLAN_JOURNAL, NULL};
    const char *const *const lists[] = {stage_state_files(), stage_hash_directories, own};
    for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
        for (const char *const *name = lists[i]; *name; name++)
            unlinkat(stage->directory, *name, 0);
    rmdir(stage->path);
}

static void remove_and_stop(int signal_number)
{
    if (current)
        remove_stage(current);
    raise(signal_number);
}

static void remove_on_signals(const struct stage *stage)
{
    stage_state_files();
    current = stage;
    const struct sigaction action = {.sa_handler = remove_and_stop, .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++) {
        struct sigaction before;
        if (sigaction(stop_signals[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(stop_signals[i], &action, NULL);
    }
}

static int link_entries(struct stage *stage, const struct subject *subject, const char *origin,
                        const char *const *names, struct error *error)
{
    for (const char *const *name = names; *name; name++) {
        struct stat status;
        if (fstatat(subject->directory, *name, &status, AT_SYMLINK_NOFOLLOW) < 0)
            continue;
        if (S_ISLNK(status.st_mode))
            return error_set(error, "%s/%s is a symbolic link, and repair follows none",
                             subject->path, *name);
        AUTO_FREE char *target = xasprintf("%s/%s", origin, *name);
        if (symlinkat(target, stage->directory, *name) < 0)
            return error_sys(error, "cannot write in %s", stage->path);
    }
    return 0;
}

static int link_state(struct stage *stage, const struct subject *subject, struct error *error)
{
    AUTO_FREE char *origin = realpath(subject->path, NULL);
    if (!origin)
        return error_sys(error, "cannot open %s", subject->path);
    if (!subject->lone_kind)
        return link_entries(stage, subject, origin, stage_state_files(), error) < 0
                   ? -1
                   : link_entries(stage, subject, origin, stage_hash_directories, error);
    stage->lone_path = xasprintf("%s/%s", stage->path, subject->lone_kind->name);
    if (symlink(origin, stage->lone_path) < 0)
        return error_sys(error, "cannot write in %s", stage->path);
    return 0;
}

int stage_open(struct stage *stage, const struct subject *subject, const char *parent,
               struct error *error)
{
    stage->path = xasprintf("%s/" STAGE_PREFIX "XXXXXX", parent);
    if (!mkdtemp(stage->path) ||
        (stage->directory = open(stage->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)) < 0)
        return error_sys(error, "cannot make a working directory in %s", parent);
    remove_on_signals(stage);
    if (link_state(stage, subject, error) < 0)
        return -1;
    stage->subject = *subject;
    stage->subject.path = subject->lone_kind ? stage->lone_path : stage->path;
    stage->subject.directory = subject->lone_kind ? -1 : stage->directory;
    stage->subject.is_live = false;
    stage->subject.is_at_rest = true;
    stage->subject.controller = (struct controller){0};
    return 0;
}

void stage_close(struct stage *stage)
{
    current = NULL;
    cleanup_fclose(&stage->draft);
    if (stage->directory >= 0)
        remove_stage(stage);
    cleanup_close(&stage->directory);
    free(stage->path);
    free(stage->lone_path);
    *stage = STAGE_INIT;
}

FILE *stage_create(const struct stage *stage, const char *name, struct error *error)
{
    const int fd = openat(stage->directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    FILE *stream = fd < 0 ? NULL : fdopen(fd, "w");
    if (!stream)
        error_sys(error, "cannot write in %s", stage->path);
    return stream;
}

int stage_begin(struct stage *stage, struct error *error)
{
    return (stage->draft = stage_create(stage, draft_name, error)) ? 0 : -1;
}

int stage_copy(struct stage *stage, struct state_file *from, uint64_t offset, size_t length,
               struct error *error)
{
    size_t available;
    const uint8_t *bytes = window_bytes(&from->window, offset, length, &available, error);
    if (!bytes)
        return error_prefix(error, "%s", from->name);
    fwrite(bytes, 1, length, stage->draft);
    return 0;
}

int stage_commit(struct stage *stage, const struct state_kind *kind, struct error *error)
{
    const bool has_failed = ferror(stage->draft);
    if (fclose(TAKE(stage->draft, NULL)) != 0 || has_failed ||
        renameat(stage->directory, draft_name, stage->directory, kind->name) < 0)
        return error_sys(error, "cannot write the repaired %s in %s", kind->name, stage->path);
    return 0;
}

void stage_empty_header(struct strbuf *out, const struct state_kind *kind, enum release release,
                        int64_t saved)
{
    static const char version_string[] = "\0\0\0\x11PROTOCOL_VERSION";
    if (kind->preamble == PREAMBLE_NAMED)
        strbuf_append(out, version_string, sizeof version_string);
    strbuf_append(out, (const uint8_t[]){(uint8_t)release, 0}, sizeof(uint16_t));
    AUTO(editor_close) struct editor header;
    editor_open(&header, kind->header, release);
    editor_load_empty(&header);
    editor_set(&header, FIELD(job_header, saved), (uint64_t)saved);
    strbuf_append(out, header.bytes.data, header.bytes.length);
}
