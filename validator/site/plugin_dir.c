// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/site/plugin_dir.h"

#include <glob.h>
#include <string.h>

#include "lib/cleanup.h"
#include "lib/file.h"
#include "lib/slurm/conf_reader.h"
#include "lib/strbuf.h"
#include "lib/xalloc.h"

enum {
    LARGEST_PLUGIN = 256 << 20
};

char *plugin_dir_default(const char *slurmctld)
{
    static const char marker[] = "/sched_backfill.so";
    AUTO_FREE char *program = slurmctld ? realpath(slurmctld, NULL) : NULL;
    if (!program)
        return NULL;
    AUTO_FREE char *libraries = conf_path_beside(program, "../{lib*/slurm*,lib/*/slurm*}");
    AUTO_FREE char *pattern = xasprintf("%s%s", libraries, marker);
    struct strbuf directories = {0};
    glob_t found = {0};
    glob(pattern, GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *path = found.gl_pathv[i];
        path[strlen(path) - strlen(marker)] = '\0';
        AUTO_FREE char *directory = realpath(path, NULL);
        if (!directory)
            continue;
        strbuf_separate(&directories, ":");
        strbuf_puts(&directories, directory);
    }
    globfree(&found);
    return directories.data;
}

int plugin_dir_verify(const char *directories, struct error *error)
{
    AUTO_FREE char *list = xstrdup(directories);
    for (char *rest = list, *directory; (directory = strsep(&rest, ":"));) {
        AUTO_CLOSEDIR DIR *listing = opendir(directory);
        if (*directory && !listing)
            return error_sys(error, "cannot open %s", directory);
    }
    return 0;
}

// When no file has the plugin's name, plugrack_read_dir() asks every file of its kind for its name.
static bool some_file_names(const char *directory, const char *name)
{
    AUTO_FREE char *pattern = xasprintf("%s/%.*s_*.so", directory, (int)strcspn(name, "/"), name);
    glob_t files = {0};
    glob(pattern, 0, NULL, &files);
    bool found = false;
    for (size_t i = 0; i < files.gl_pathc && !found; i++) {
        size_t length;
        AUTO_FREE char *bytes =
            file_read(AT_FDCWD, files.gl_pathv[i], LARGEST_PLUGIN, &length, NULL);
        found = bytes && memmem(bytes, length, name, strlen(name) + 1);
    }
    globfree(&files);
    return found;
}

// It mirrors plugin_load_and_link().
bool plugin_dir_has(const char *directories, const char *name)
{
    AUTO_FREE char *file = xasprintf("%s.so", name);
    for (char *slash; (slash = strchr(file, '/'));)
        *slash = '_';
    AUTO_FREE char *list = xstrdup(directories);
    for (char *rest = list, *directory; (directory = strsep(&rest, ":"));) {
        AUTO_FREE char *path = xasprintf("%s/%s", directory, file);
        if (access(path, F_OK) == 0 || some_file_names(directory, name))
            return true;
    }
    return false;
}
