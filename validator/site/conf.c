// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/site/conf.h"

#include <string.h>
#include <strings.h>

#include "validator/layouts/facts.h"
#include "validator/site/conf_build.h"

static enum conf_include_base include_base(enum release release)
{
    if (!release)
        return CONF_INCLUDE_FROM_EITHER;
    return release >= INCLUDES_FROM_FIRST_FILE_SINCE ? CONF_INCLUDE_FROM_FIRST_FILE
                                                     : CONF_INCLUDE_FROM_INCLUDER;
}

static int read_lines(struct conf *conf, struct error *error)
{
    struct conf_builder builder = {.conf = conf};
    char *line;
    for (int found; (found = conf_reader_next(conf->reader, &line, &builder.place, error));)
        if (found < 0 || conf_build_line(&builder, line, error) < 0)
            return error_prefix(error, "%s:%u", builder.place.file, builder.place.line);
    return 0;
}

struct conf *conf_read(const char *path, enum release release, struct error *error)
{
    struct conf *conf = xcalloc(1, sizeof(*conf));
    conf->path = conf_own(conf, xstrdup(path));
    conf->reader = conf_reader_open(path, include_base(release), error);
    if (!conf->reader || read_lines(conf, error) < 0 || conf_build_finish(conf, error) < 0)
        conf_free(&conf);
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
    conf_reader_close(&old->reader);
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
    return conf_plugin(conf, "SelectType",
                       release >= DEFAULT_CONS_TRES_SINCE ? "cons_tres" : "linear");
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
