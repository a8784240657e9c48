// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/cli/plugstack.h"

#include <glob.h>
#include <string.h>

#include "lib/file.h"

#define BLANKS " \t\r"

enum {
    LARGEST_FILE = 64 << 20,
    DEEPEST_INCLUDE = 8
};

// Takes a line's first word, and strtok_r()'s state for the rest.
typedef void line_handler(struct plugstack *plugstack, char *word, char **rest);

// A path in one configuration file is relative to that file.
static char *beside(const char *file, const char *path)
{
    const int directory_length = *path == '/' ? 0 : (int)(basename(file) - file);
    return xasprintf("%.*s%s", directory_length, file, path);
}

static void each_line(struct plugstack *plugstack, const char *path, line_handler *handle,
                      int depth)
{
    AUTO_FREE char *text = file_read(AT_FDCWD, path, LARGEST_FILE, NULL, NULL);
    for (char *lines = text, *line; (line = strsep(&lines, "\n"));) {
        line[strcspn(line, "#")] = '\0';
        char *rest;
        char *word = strtok_r(line, BLANKS, &rest);
        if (word && strcasecmp(word, "include") != 0) {
            handle(plugstack, word, &rest);
        } else if (word && depth < DEEPEST_INCLUDE && (word = strtok_r(NULL, BLANKS, &rest))) {
            AUTO_FREE char *pattern = beside(path, word);
            glob_t files = {0};
            glob(pattern, 0, NULL, &files);
            for (size_t i = 0; i < files.gl_pathc; i++)
                each_line(plugstack, files.gl_pathv[i], handle, depth + 1);
            globfree(&files);
        }
    }
}

static void read_slurm_line(struct plugstack *plugstack, char *word, char **rest)
{
    const char *key = strsep(&word, "=");
    const bool is_path = strcasecmp(key, "PlugStackConfig") == 0;
    if (!is_path && strcasecmp(key, "PluginDir") != 0)
        return;
    // There may be blanks around the "=", and quotes around the value.
    char *value = word && *word ? word : strtok_r(NULL, BLANKS "=", rest);
    value = value ? strtok_r(value, "\"", &word) : NULL;
    if (!value)
        return;
    char **setting = is_path ? &plugstack->path : &plugstack->plugin_directory;
    free(*setting);
    *setting = is_path ? beside(plugstack->slurm_conf, value) : xstrdup(value);
}

static void read_plugstack_line(struct plugstack *plugstack, char *word, char **rest)
{
    const char *plugin = strtok_r(NULL, BLANKS, rest);
    if (plugstack->plugin || !plugin || strcmp(basename(plugin), PLUGIN_FILE) != 0)
        return;
    plugstack->plugin = xstrdup(plugin);
    plugstack->required = strcmp(word, "required") == 0;
    while ((word = strtok_r(NULL, BLANKS, rest)))
        VECTOR_PUSH(&plugstack->words, xstrdup(word));
}

static const char *find_slurm_conf(void)
{
    static const char *const usual[] = {
        (SLURM_PREFIX "/etc/slurm.conf"), "/etc/slurm/slurm.conf",
        "/etc/slurm-llnl/slurm.conf",     "/usr/local/etc/slurm.conf",
        "/run/slurm/conf/slurm.conf", // configless
    };
    const char *chosen = getenv("SLURM_CONF");
    if (chosen && *chosen)
        return chosen;
    for (size_t i = 0; i < ARRAY_SIZE(usual); i++)
        if (access(usual[i], R_OK) == 0)
            return usual[i];
    return NULL;
}

struct plugstack plugstack_find(void)
{
    struct plugstack plugstack = {.slurm_conf = xstrdup(find_slurm_conf())};
    if (!plugstack.slurm_conf)
        return plugstack;
    plugstack.path = beside(plugstack.slurm_conf, "plugstack.conf");
    each_line(&plugstack, plugstack.slurm_conf, read_slurm_line, 0);
    each_line(&plugstack, plugstack.path, read_plugstack_line, 0);
    return plugstack;
}

void plugstack_free(struct plugstack *plugstack)
{
    free(plugstack->slurm_conf);
    free(plugstack->path);
    free(plugstack->plugin_directory);
    free(plugstack->plugin);
    record_strings_free(&plugstack->words);
}
