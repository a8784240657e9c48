// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/slurm/conf_reader.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "lib/file.h"
#include "lib/slurm/conf_syntax.h"
#include "lib/vector.h"

enum {
    MAX_FILE_SIZE = 256 << 20,
    MAX_INCLUDE_DEPTH = 32,
};

// A file that is being read. They form a stack, with the first file at the bottom.
struct source {
    const char *path;
    dev_t device;
    ino_t inode;
    char *text;
    struct conf_lines lines;
};

struct conf_reader {
    enum conf_include_base base;
    struct source sources[MAX_INCLUDE_DEPTH];
    size_t depth;
    VECTOR(char *) paths; // of every file opened, for the places that were handed out
    char *cluster_name;   // for %c: the last one so far, in lower case
    struct strbuf line;
};

char *conf_path_beside(const char *file, const char *name)
{
    const char *slash = strrchr(file, '/');
    if (!slash || name[0] == '/')
        return xstrdup(name);
    return xasprintf("%.*s/%s", (int)(slash - file), file, name);
}

static int open_source(struct conf_reader *reader, const char *path, struct error *error)
{
    struct stat status = {0};
    const bool exists = stat(path, &status) == 0;
    for (size_t i = 0; exists && i < reader->depth; i++)
        if (reader->sources[i].device == status.st_dev && reader->sources[i].inode == status.st_ino)
            return error_set(error, "%s includes itself", path);
    if (reader->depth == MAX_INCLUDE_DEPTH) {
        errno = ELOOP;
        return error_sys(error, "cannot follow Include more than %d deep", MAX_INCLUDE_DEPTH);
    }
    if (reader->depth && exists && !S_ISREG(status.st_mode))
        return 0; // Slurm finds no lines in /dev/null or in a directory
    size_t length;
    char *text = file_read(AT_FDCWD, path, MAX_FILE_SIZE, &length, error);
    if (!text)
        return -1;
    char *kept = xstrdup(path);
    VECTOR_PUSH(&reader->paths, kept);
    reader->sources[reader->depth++] = (struct source){
        kept, status.st_dev, status.st_ino, text, {.rest = text, .end = text + length}};
    return 0;
}

static char *include_path(const struct conf_reader *reader, const char *name)
{
    if (reader->base != CONF_INCLUDE_FROM_INCLUDER) {
        char *path = conf_path_beside(reader->sources[0].path, name);
        if (reader->base == CONF_INCLUDE_FROM_FIRST_FILE || access(path, F_OK) == 0)
            return path;
        free(path);
    }
    return conf_path_beside(reader->sources[reader->depth - 1].path, name);
}

static int open_include(struct conf_reader *reader, const char *name, struct error *error)
{
    AUTO_STRBUF struct strbuf expanded = {0};
    for (const char *mark; (mark = strstr(name, "%c")); name = mark + 2) {
        if (!reader->cluster_name)
            return error_set(error, "Include uses %%c before ClusterName is set");
        strbuf_printf(&expanded, "%.*s%s", (int)(mark - name), name, reader->cluster_name);
    }
    strbuf_puts(&expanded, name);
    AUTO_FREE char *path = include_path(reader, expanded.data);
    return open_source(reader, path, error);
}

static void note_cluster_name(struct conf_reader *reader, const char *line)
{
    static const char key[] = "ClusterName";
    if (strncasecmp(line + strspn(line, CONF_SPACES), key, strlen(key)) != 0)
        return;
    AUTO_FREE char *copy = xstrdup(line);
    char *cursor = copy;
    struct conf_pair pair;
    if (conf_next_pair(&cursor, &pair, NULL) <= 0 || strcasecmp(pair.key, key) != 0)
        return;
    free(reader->cluster_name);
    reader->cluster_name = xstrdup(pair.value);
    for (char *c = reader->cluster_name; *c; c++)
        *c = (char)tolower((unsigned char)*c);
}

struct conf_reader *conf_reader_open(const char *path, enum conf_include_base base,
                                     struct error *error)
{
    struct conf_reader *reader = xcalloc(1, sizeof *reader);
    reader->base = base;
    if (open_source(reader, path, error) < 0)
        conf_reader_close(&reader);
    return reader;
}

int conf_reader_next(struct conf_reader *reader, char **line, struct conf_place *place,
                     struct error *error)
{
    while (reader->depth) {
        struct source *source = &reader->sources[reader->depth - 1];
        place->file = source->path;
        if (!conf_next_line(&source->lines, &reader->line, &place->line)) {
            free(reader->sources[--reader->depth].text);
            continue;
        }
        if (strspn(strbuf_text(&reader->line), CONF_SPACES) == reader->line.length)
            continue;
        *line = reader->line.data;
        const char *name;
        const int include = conf_include(*line, &name, error);
        if (include < 0 || (include && open_include(reader, name, error) < 0))
            return -1;
        if (include)
            continue;
        if (source->lines.had_nul && !strchr(*line, '='))
            return error_set(error, "the line has a NUL byte, so the file is damaged or is UTF-16");
        note_cluster_name(reader, *line);
        return 1;
    }
    return 0;
}

void conf_reader_close(struct conf_reader **reader)
{
    struct conf_reader *old = TAKE(*reader, NULL);
    if (!old)
        return;
    while (old->depth)
        free(old->sources[--old->depth].text);
    VECTOR_FOREACH(path, &old->paths)
        free(*path);
    VECTOR_FREE(&old->paths);
    free(old->cluster_name);
    strbuf_free(&old->line);
    free(old);
}
