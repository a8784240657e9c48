// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/site/conf.h"

#include <string.h>
#include <strings.h>

#include "lib/file.h"
#include "validator/site/conf_build.h"
#include "validator/site/conf_syntax.h"

enum {
    MAX_FILE_SIZE = 256 << 20,
    MAX_INCLUDE_DEPTH = 32,
};

// A file that is being read. They form a stack, with slurm.conf at the bottom.
struct source {
    const char *path;
    char *text;
    struct conf_lines lines;
};

struct reader {
    struct conf_builder builder;
    enum release release;
    struct source sources[MAX_INCLUDE_DEPTH];
    size_t depth;
};

static int open_source(struct reader *reader, const char *path, struct error *error)
{
    if (reader->depth == MAX_INCLUDE_DEPTH)
        return error_set(error, "Include nests %d deep: %s must be including itself",
                         MAX_INCLUDE_DEPTH, path);
    size_t length;
    char *text = file_read(AT_FDCWD, path, MAX_FILE_SIZE, &length, error);
    if (!text)
        return -1;
    reader->sources[reader->depth++] = (struct source){path, text, {.rest = text}};
    if (strlen(text) != length)
        return error_set(error, "%s: has a NUL at byte %zu, so it is not a text file, or is UTF-16",
                         path, strlen(text));
    return 0;
}

static char *path_beside(const char *file, const char *name)
{
    const char *slash = strrchr(file, '/');
    if (!slash || name[0] == '/')
        return xstrdup(name);
    return xasprintf("%.*s/%s", (int)(slash - file), file, name);
}

// A relative name starts from the including file's directory, and from 23.02 from slurm.conf's.
static char *include_path(const struct reader *reader, const char *name)
{
    if (!reader->release || reader->release >= R23_02) {
        char *path = path_beside(reader->sources[0].path, name);
        if (reader->release || access(path, F_OK) == 0)
            return path;
        free(path);
    }
    return path_beside(reader->sources[reader->depth - 1].path, name);
}

static int open_include(struct reader *reader, const char *name, struct error *error)
{
    struct conf *conf = reader->builder.conf;
    AUTO_STRBUF struct strbuf expanded = {0};
    for (const char *mark; (mark = strstr(name, "%c")); name = mark + 2) {
        const char *cluster = conf_build_cluster_name(conf);
        if (!cluster)
            return error_set(error, "Include uses %%c before ClusterName is set");
        strbuf_printf(&expanded, "%.*s%s", (int)(mark - name), name, cluster);
    }
    strbuf_puts(&expanded, name);
    return open_source(reader, conf_own(conf, include_path(reader, expanded.data)), error);
}

static int read_line(struct reader *reader, char *line, struct error *error)
{
    const char *name;
    const int include = conf_include(line, &name, error);
    if (include < 0)
        return -1;
    return include ? open_include(reader, name, error)
                   : conf_build_line(&reader->builder, line, error);
}

static int read_sources(struct reader *reader, struct error *error)
{
    AUTO_STRBUF struct strbuf line = {0};
    struct conf_place *place = &reader->builder.place;
    while (reader->depth) {
        struct source *source = &reader->sources[reader->depth - 1];
        place->file = source->path;
        if (!conf_next_line(&source->lines, &line, &place->line))
            free(reader->sources[--reader->depth].text);
        else if (line.length && read_line(reader, line.data, error) < 0)
            return error_prefix(error, "%s:%u", place->file, place->line);
    }
    return 0;
}

struct conf *conf_read(const char *path, enum release release, struct error *error)
{
    struct conf *conf = xcalloc(1, sizeof(*conf));
    conf->path = conf_own(conf, xstrdup(path));
    struct reader reader = {.builder.conf = conf, .release = release};
    if (open_source(&reader, conf->path, error) < 0 || read_sources(&reader, error) < 0 ||
        conf_build_finish(conf, error) < 0)
        conf_free(&conf);
    while (reader.depth)
        free(reader.sources[--reader.depth].text);
    return conf;
}

void conf_free(struct conf **conf)
{
    struct conf *old = TAKE(*conf, NULL);
    if (!old)
        return;
    VECTOR_FOREACH(allocation, &old->allocations)
        free(*allocation);
    VECTOR_FREE(&old->allocations);
    VECTOR_FREE(&old->controllers);
    VECTOR_FREE(&old->settings);
    VECTOR_FREE(&old->down_lines);
    VECTOR_FREE(&old->nodes);
    VECTOR_FREE(&old->partitions);
    VECTOR_FREE(&old->node_sets);
    free(old);
}

const struct conf_setting *conf_setting(const struct conf *conf, const char *key)
{
    for (size_t i = conf->settings.count; i-- > 0;)
        if (!strcasecmp(conf->settings.items[i].key, key))
            return &conf->settings.items[i];
    return NULL;
}

const char *conf_value(const struct conf *conf, const char *key, const char *fallback)
{
    const struct conf_setting *setting = conf_setting(conf, key);
    return setting ? setting->value : fallback;
}

bool conf_has_word(const struct conf *conf, const char *key, const char *word)
{
    for (const char *item = conf_value(conf, key, ""); *item; item += strspn(item, ", ")) {
        const size_t length = strcspn(item, ", ");
        if (length == strlen(word) && !strncasecmp(item, word, length))
            return true;
        item += length;
    }
    return false;
}

const char *conf_plugin(const struct conf *conf, const char *key, const char *fallback)
{
    const char *value = conf_value(conf, key, fallback);
    const char *slash = strchr(value, '/');
    return slash ? slash + 1 : value;
}

const char *conf_select_plugin(const struct conf *conf, enum release release)
{
    return conf_plugin(conf, "SelectType", release >= R23_11 ? "cons_tres" : "linear");
}

const struct conf_node *conf_node(const struct conf *conf, const char *name)
{
    return VECTOR_SEARCH(&conf->nodes, &name, conf_compare_names);
}

const struct conf_group *conf_partition(const struct conf *conf, const char *name)
{
    return VECTOR_SEARCH(&conf->partitions, &name, conf_compare_names);
}

const struct conf_group *conf_node_set(const struct conf *conf, const char *name)
{
    return VECTOR_SEARCH(&conf->node_sets, &name, conf_compare_names);
}
