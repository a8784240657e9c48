// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/cli/site/plugstack.h"

#include <glob.h>
#include <string.h>

#include "lib/file.h"
#include "lib/slurm/conf_reader.h"
#include "lib/slurm/conf_syntax.h"

#define BLANKS " \t"

enum {
    LARGEST_FILE = 64 << 20,
    DEEPEST_INCLUDE = 8
};

// Passes over the lines that Slurm would refuse: a running slurmd may have read an older file.
static void read_slurm_conf(struct plugstack *plugstack)
{
    AUTO_CONF_READER struct conf_reader *reader =
        conf_reader_open(plugstack->slurm_conf, CONF_INCLUDE_FROM_EITHER, NULL);
    struct conf_place place;
    char *line;
    for (int found; reader && (found = conf_reader_next(reader, &line, &place, NULL));) {
        struct conf_pair pair;
        if (found < 0 || conf_next_pair(&line, &pair, NULL) <= 0)
            continue;
        if (strcasecmp(pair.key, "PlugStackConfig") == 0) {
            free(plugstack->path);
            plugstack->path = conf_path_beside(plugstack->slurm_conf, pair.value);
        } else if (strcasecmp(pair.key, "PluginDir") == 0) {
            free(plugstack->plugin_directory);
            plugstack->plugin_directory = xstrdup(pair.value);
        }
    }
}

// Slurm takes the CR of a CRLF for part of the name. Keep such a line, so that doctor can say so.
static bool is_our_plugin(const char *path)
{
    return strcmp(basename(path), PLUGIN_FILE) == 0 ||
           strcmp(basename(path), PLUGIN_FILE "\r") == 0;
}

// plugstack.conf has a syntax of its own, that of _plugin_stack_parse_line() in Slurm's spank.c.
static void read_plugstack(struct plugstack *plugstack, const char *path, int depth)
{
    AUTO_FREE char *text = file_read(AT_FDCWD, path, LARGEST_FILE, NULL, NULL);
    for (char *lines = text, *line; !plugstack->plugin && (line = strsep(&lines, "\n"));) {
        line[strcspn(line, "#")] = '\0';
        char *rest;
        const char *kind = strtok_r(line, BLANKS, &rest);
        const char *name = kind ? strtok_r(NULL, BLANKS, &rest) : NULL;
        if (!name)
            continue;
        const bool is_required = strcmp(kind, "required") == 0;
        if (strcmp(kind, "include") == 0 && depth < DEEPEST_INCLUDE) {
            AUTO_FREE char *pattern = conf_path_beside(path, name);
            glob_t files = {0};
            glob(pattern, 0, NULL, &files);
            for (size_t i = 0; i < files.gl_pathc; i++)
                read_plugstack(plugstack, files.gl_pathv[i], depth + 1);
            globfree(&files);
        } else if ((is_required || strcmp(kind, "optional") == 0) && is_our_plugin(name)) {
            plugstack->plugin = xstrdup(name);
            plugstack->required = is_required;
            for (const char *word; (word = strtok_r(NULL, BLANKS, &rest));)
                VECTOR_PUSH(&plugstack->words, xstrdup(word));
        }
    }
}

static const char *find_slurm_conf(const struct slurmd *slurmd)
{
    static const char *const usual[] = {
        (SLURM_PREFIX "/etc/slurm.conf"), "/etc/slurm/slurm.conf",
        "/etc/slurm-llnl/slurm.conf",     "/usr/local/etc/slurm.conf",
        "/run/slurm/conf/slurm.conf", // configless
    };
    const char *chosen = getenv("SLURM_CONF");
    if (chosen && *chosen)
        return chosen;
    if (slurmd->slurm_conf)
        return slurmd->slurm_conf;
    for (size_t i = 0; i < ARRAY_SIZE(usual); i++)
        if (access(usual[i], R_OK) == 0)
            return usual[i];
    return NULL;
}

struct plugstack plugstack_find(void)
{
    struct plugstack plugstack = {.slurmd = slurmd_find()};
    plugstack.slurm_conf = xstrdup(find_slurm_conf(&plugstack.slurmd));
    if (!plugstack.slurm_conf)
        return plugstack;
    plugstack.path = conf_path_beside(plugstack.slurm_conf, "plugstack.conf");
    read_slurm_conf(&plugstack);
    read_plugstack(&plugstack, plugstack.path, 0);
    return plugstack;
}

void plugstack_free(struct plugstack *plugstack)
{
    slurmd_free(&plugstack->slurmd);
    free(plugstack->slurm_conf);
    free(plugstack->path);
    free(plugstack->plugin_directory);
    free(plugstack->plugin);
    record_strings_free(&plugstack->words);
}
