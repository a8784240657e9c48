// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/site/conf_file.h"

#include <errno.h>
#include <strings.h>

#include "validator/layouts/facts.h"

enum {
    MAX_FAULTS = 100 // a file with more is no configuration file, and the rest is not read
};

static enum conf_include_base include_base(enum release release)
{
    if (!release)
        return CONF_INCLUDE_FROM_EITHER;
    return release >= INCLUDES_FROM_FIRST_FILE_SINCE ? CONF_INCLUDE_FROM_FIRST_FILE
                                                     : CONF_INCLUDE_FROM_INCLUDER;
}

static int split_line(struct conf_line *line, enum name_set keys, struct error *error)
{
    char *rest = line->text;
    struct conf_pair pair;
    int found;
    while ((found = conf_next_pair(&rest, &pair, error)) > 0) {
        if (line->pairs.count == 1 && !conf_names_after(keys, line->pairs.items[0].key))
            return error_set(error, "%s may not share a line with %s", pair.key,
                             line->pairs.items[0].key);
        VECTOR_PUSH(&line->pairs, pair);
    }
    if (found == 0 || !line->pairs.count)
        return found;
    return error_prefix(error, "after %s=%s", line->pairs.items[line->pairs.count - 1].key,
                        line->pairs.items[line->pairs.count - 1].value);
}

// Any other failure to read an included file may be the caller's alone.
static bool fails_for_everyone(const struct error *error)
{
    return !error->errnum || error->errnum == ENOENT || error->errnum == ENOTDIR;
}

int conf_file_read(struct conf_file *file, const char *path, enum name_set keys,
                   enum release release, struct error *error)
{
    *file = (struct conf_file){.keys = keys};
    file->reader = conf_reader_open(path, include_base(release), error);
    if (!file->reader)
        return -1;
    for (unsigned faults = 0; faults < MAX_FAULTS;) {
        struct conf_line line = {0};
        struct error fault;
        char *text;
        const int found = conf_reader_next(file->reader, &text, &line.place, &fault);
        if (found == 0)
            break;
        if (found < 0 && !fails_for_everyone(&fault))
            return error_set(error, "%s:%u: %s", line.place.file, line.place.line, fault.text);
        line.text = found > 0 ? xstrdup(text) : NULL;
        if (found < 0 || split_line(&line, keys, &fault) < 0) {
            line.fault = xstrdup(fault.text);
            faults++;
        }
        VECTOR_PUSH(&file->lines, line);
    }
    return 0;
}

void conf_file_free(struct conf_file *file)
{
    VECTOR_FOREACH(line, &file->lines) {
        VECTOR_FREE(&line->pairs);
        free(line->fault);
        free(line->text);
    }
    VECTOR_FREE(&file->lines);
    conf_reader_close(&file->reader);
}

const struct conf_line *conf_file_fault(const struct conf_file *file)
{
    VECTOR_FOREACH(line, &file->lines)
        if (line->fault)
            return line;
    return NULL;
}

bool conf_line_starts_with(const struct conf_line *line, const char *key)
{
    return line->pairs.count && !strcasecmp(line->pairs.items[0].key, key);
}

const char *conf_line_value(const struct conf_line *line, const char *key)
{
    for (size_t i = line->pairs.count; i-- > 0;)
        if (!strcasecmp(line->pairs.items[i].key, key))
            return line->pairs.items[i].value;
    return NULL;
}
