// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/rehearsal/release_files.h"

#include <glob.h>
#include <libgen.h>
#include <string.h>

#include "lib/cleanup.h"
#include "lib/file.h"
#include "lib/text.h"
#include "lib/xalloc.h"

enum {
    MAX_LIBRARY_SIZE = 256 << 20
};

// Below the prefix: lib/slurm, lib64/slurm, or Debian's lib/x86_64-linux-gnu/slurm-wlm.
#define LIBRARY_PATTERN "/lib*/{,*/}slurm*/libslurmfull.so"

static char *find_library(const char *prefix)
{
    AUTO_STRBUF struct strbuf pattern = {0};
    for (const char *c = prefix; *c; c++)
        strbuf_printf(&pattern, "%s%c", strchr("\\*?[{},", *c) ? "\\" : "", *c);
    strbuf_puts(&pattern, LIBRARY_PATTERN);
    glob_t matches;
    if (glob(pattern.data, GLOB_BRACE, NULL, &matches) != 0)
        return NULL;
    char *library = xstrdup(matches.gl_pathv[0]);
    globfree(&matches);
    return library;
}

// The default PluginDir is among the library's strings, and ends as its own directory does.
static char *compiled_directory(const char *library, const char *directory)
{
    size_t length = 0;
    AUTO_FREE char *bytes = file_read(AT_FDCWD, library, MAX_LIBRARY_SIZE, &length, NULL);
    for (size_t i = 0; bytes && i < length; i += strlen(bytes + i) + 1)
        if (bytes[i] == '/' && strstr(bytes + i, "/lib") && !strchr(bytes + i, ':') &&
            text_ends_with(bytes + i, strrchr(directory, '/')))
            return xstrdup(bytes + i);
    return NULL;
}

static void find_plugins(struct release_files *files, const char *prefix)
{
    AUTO_FREE char *library = find_library(prefix);
    if (!library)
        return;
    AUTO_FREE char *plugins = xstrndup(library, (size_t)(strrchr(library, '/') - library));
    AUTO_FREE char *place = compiled_directory(library, plugins);
    AUTO_FREE char *real_place = place ? realpath(place, NULL) : NULL;
    AUTO_FREE char *real_plugins = realpath(plugins, NULL);
    if (!place || (real_place && real_plugins && strcmp(real_place, real_plugins) == 0))
        return;
    files->library_path = xasprintf("%s:%s/..", plugins, plugins);
    files->plugins = TAKE(plugins, NULL);
    files->plugins_place = TAKE(place, NULL);
}

static char *commands_in(const char *directory)
{
    AUTO_FREE char *scontrol = xasprintf("%s/scontrol", directory);
    return access(scontrol, X_OK) == 0 ? xstrdup(directory) : NULL;
}

void release_files_find(struct release_files *files, const char *program, bool may_be_unpacked)
{
    *files = (struct release_files){0};
    AUTO_FREE char *real = realpath(program, NULL);
    if (!real)
        return;
    const char *prefix = dirname(dirname(real));
    if (may_be_unpacked)
        find_plugins(files, prefix);
    AUTO_FREE char *bin = xasprintf("%s/bin", prefix);
    files->commands = commands_in(bin);
}

void release_files_free(struct release_files *files)
{
    free(files->commands);
    free(files->plugins);
    free(files->plugins_place);
    free(files->library_path);
}
