// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/site/conf.h"

#include <errno.h>
#include <string.h>
#include <strings.h>

#include "lib/text.h"
#include "validator/layouts/facts.h"
#include "validator/site/conf_build.h"

struct conf *conf_read_with_faults(const char *path, enum release release, struct error *error)
{
    struct conf *conf = xcalloc(1, sizeof(*conf));
    conf->path = xstrdup(path);
    if (conf_file_read(&conf->file, path, NAMES_SLURM_CONF, release, error) < 0)
        conf_free(&conf);
    else
        conf_build(conf);
    return conf;
}

struct conf *conf_read(const char *path, enum release release, struct error *error)
{
    struct conf *conf = conf_read_with_faults(path, release, error);
    const struct conf_line *line = conf ? conf->faulty_line : NULL;
    if (line) {
        error_set(error, "%s:%u: %s", line->place.file, line->place.line, line->fault);
        conf_free(&conf);
    }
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
    conf_file_free(&old->file);
    free(old->path);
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
    return text_has_word(conf_value(conf, key, ""), word);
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

// Either limit of a partition replaces the cluster's. Where both are given, MaxMemPerNode counts.
uint64_t conf_max_node_memory(const struct conf *conf, const char *partition)
{
    const struct conf_group *own = conf_partition(conf, partition);
    if (own && (own->max_node_memory || own->max_cpu_memory))
        return own->max_node_memory;
    uint64_t limit = 0;
    const struct conf_pair pair = {"MaxMemPerNode", conf_value(conf, "MaxMemPerNode", "0")};
    conf_number(&pair, UINT64_MAX, &limit, NULL);
    return limit;
}

bool conf_has_file_beside(const struct conf *conf, const char *name)
{
    AUTO_FREE char *path = conf_path_beside(conf->path, name);
    return access(path, F_OK) == 0 || errno != ENOENT;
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
