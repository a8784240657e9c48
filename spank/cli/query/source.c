// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/cli/query/source.h"

#include <fcntl.h>
#include <string.h>
#include <sys/fsuid.h>

#include "lib/child.h"
#include "lib/term.h"
#include "spank/cli/site/programs.h"
#include "spank/store/reader.h"
#include "spank/store/walk.h"

enum {
    MOST_WARNINGS = 10
};

static void skip(struct source *source, const char *path, const char *reason)
{
    if (++source->skipped > MOST_WARNINGS)
        return;
    if (*path)
        term_message("warning: skipping %s/" STORE_ROOT "/%s: %s", source->dir, path, reason);
    else
        term_message(
            "warning: skipping a file in %s that is unreadable or is not part of the store",
            source->dir);
}

// The name decides who may read a record and where it is found, so the two must agree.
static int check_against_name(const struct record *record, const char *path, struct error *error)
{
    struct filename_key key;
    if (record_check_identity(record, error) < 0)
        return -1;
    if (!filename_parse_record(basename(path), &key) || key.user_id != record->user_id ||
        key.job_id != record->job_id || key.time_us != record->time_us)
        return error_set(error, "its name does not match the job, user or time inside it");
    return 0;
}

static void take_text(struct source *source, const char *path, const char *text, size_t length)
{
    struct error error;
    AUTO_RECORD struct record record;
    const int parsed = source->heads_only ? record_parse_head(&record, text, length, &error)
                                          : record_parse(&record, text, length, &error);
    if (parsed < 0 || check_against_name(&record, path, &error) < 0) {
        skip(source, path, error.text);
    } else if (filter_matches(source->filter, &record)) {
        source->text = text;
        source->length = length;
        source->visit(source, &record);
    }
}

static void found_directly(const struct walk *walk, const char *path,
                           const struct filename_key *key)
{
    (void)key;
    size_t length;
    AUTO_FREE char *text = walk_read(walk, path, &length);
    if (text)
        take_text(walk->context, path, text, length);
}

static void skipped_directly(const struct walk *walk, const char *path, const char *reason)
{
    skip(walk->context, path, reason);
}

static struct record_strings reader_arguments(const char *program, const char *dir,
                                              const struct walk_query *query)
{
    struct record_strings argv = {0};
    VECTOR_PUSH(&argv, xstrdup(program));
    VECTOR_PUSH(&argv, xstrdup(dir));
    VECTOR_PUSH(&argv, xasprintf("%" PRId64, query->since_us));
    VECTOR_PUSH(&argv, xasprintf("%" PRId64, query->until_us));
    for (size_t i = 0; i < query->job_count; i++)
        VECTOR_PUSH(&argv, xasprintf("%" PRIu32, query->job_ids[i]));
    VECTOR_PUSH(&argv, NULL);
    return argv;
}

static char *read_part(FILE *stream, size_t length)
{
    AUTO_FREE char *bytes = length <= RECORD_MAX_BYTES + 1 ? xcalloc(length + 1, 1) : NULL;
    return bytes && fread(bytes, 1, length, stream) == length ? TAKE(bytes, NULL) : NULL;
}

static int read_frames(struct source *source, int fd, struct error *error)
{
    AUTO_FCLOSE FILE *stream = fdopen(fd, "r");
    if (!stream)
        xalloc_die();
    for (struct reader_frame frame; fread(&frame, sizeof frame, 1, stream) == 1;) {
        AUTO_FREE char *path = read_part(stream, frame.path_length);
        AUTO_FREE char *body = read_part(stream, frame.body_length);
        if (!path || !body)
            return error_set(error, "its answer was cut short");
        if (frame.kind == READER_FAILED)
            return error_set(
                error, "%s. An administrator can fix that with `slurm-crashlog init-store`", body);
        if (frame.kind == READER_SKIPPED)
            skip(source, path, body);
        else
            take_text(source, path, body, frame.body_length);
    }
    return 0;
}

static int read_through_reader(struct source *source, const struct walk_query *query,
                               struct error *error)
{
    source->own_only = true;
    AUTO_FREE char *program = programs_reader();
    AUTO(record_strings_free)
    struct record_strings argv = reader_arguments(program, source->dir, query);
    const struct child_plan plan = {.argv = (const char *const *)argv.items, .out = CHILD_CAPTURE};
    AUTO_CHILD struct child reader = CHILD_INIT;
    int result = child_start(&reader, &plan, error);
    if (result == 0)
        result = read_frames(source, TAKE(reader.out.fd, -1), error);
    if (result == 0 && (result = child_wait(&reader, error)) > 0)
        result = error_set(error, "it failed");
    return result < 0 ? error_prefix(error, "cannot read %s through %s", source->dir, program) : 0;
}

static int read_query(struct source *source, const struct walk_query *query, struct error *error)
{
    struct walk walk = {
        .root = -1, .found = found_directly, .skipped = skipped_directly, .context = source};
    const int opened = walk_open(&walk, source->dir, error);
    if (walk.root >= 0)
        walk_store(&walk, query);
    cleanup_close(&walk.root);
    setfsuid(geteuid());
    if (opened < 0 && error->errnum == EACCES && geteuid() != 0 && access(source->dir, X_OK) == 0)
        return read_through_reader(source, query, error);
    return opened;
}

int source_read(struct source *source, struct error *error)
{
    const struct filter *filter = source->filter;
    AUTO_FREE uint32_t *job_ids = xcalloc(filter->jobs.count + 1, sizeof *job_ids);
    for (size_t i = 0; i < filter->jobs.count; i++)
        job_ids[i] = filter->jobs.items[i].id;
    const struct walk_query query = {
        .since_us = MAX(filter->since, 0) * MICROSECONDS,
        .until_us = filter->until < 0 ? INT64_MAX : (filter->until + 1) * MICROSECONDS - 1,
        .user_id = filter->users.count == 1 ? filter->users.items[0] : WALK_ANY_USER,
        .job_ids = job_ids,
        .job_count = filter->jobs.count,
    };
    if (read_query(source, &query, error) < 0)
        return -1;
    if (source->skipped > MOST_WARNINGS)
        term_message("warning: skipped %zu more files", source->skipped - MOST_WARNINGS);
    return 0;
}
