// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/cli/site/slurmd.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "lib/file.h"
#include "lib/slurm/conf_reader.h"
#include "lib/text.h"
#include "lib/xalloc.h"

#define DELETED " (deleted)"

static FILE *open_stream(int process, const char *name)
{
    const int fd = openat(process, name, O_RDONLY | O_CLOEXEC);
    FILE *stream = fd < 0 ? NULL : fdopen(fd, "r");
    if (fd >= 0 && !stream)
        close(fd);
    return stream;
}

static bool is_same_file(int process, const char *name, const char *ours)
{
    struct stat its, own;
    return fstatat(process, name, &its, 0) == 0 && stat(ours, &own) == 0 &&
           its.st_dev == own.st_dev && its.st_ino == own.st_ino;
}

static void strip_deleted(char *path)
{
    if (text_ends_with(path, DELETED))
        path[strlen(path) - strlen(DELETED)] = '\0';
}

// Root goes on to run helpers that this process's configuration names. So it must be the caller's
// own, not a user's look-alike, and not a container's, whose paths mean other files.
static bool is_our_slurmd(int process, char program[PATH_MAX])
{
    struct stat status;
    if (fstat(process, &status) < 0 || status.st_uid != geteuid())
        return false;
    const ssize_t length = readlinkat(process, "exe", program, PATH_MAX - 1);
    program[MAX(length, 0)] = '\0';
    strip_deleted(program);
    // Debian's is named slurmd-wlm.
    const char *name = basename(program);
    return (!strcmp(name, "slurmd") || text_starts_with(name, "slurmd-")) &&
           fstatat(process, "exe", &status, 0) == 0 && !(status.st_mode & S_ISUID) &&
           is_same_file(process, "root", "/") &&
           is_same_file(process, "ns/pid", "/proc/self/ns/pid");
}

// Every slurmd has an authentication plugin, which is of its own release.
static bool find_loaded_plugin(struct slurmd *slurmd, int process, const char *pid)
{
    AUTO_FCLOSE FILE *maps = open_stream(process, "maps");
    AUTO_FREE char *line = NULL;
    for (size_t size = 0; maps && getline(&line, &size, maps) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        strip_deleted(line);
        const char *path = strchr(line, '/');
        if (!path || !text_starts_with(basename(path), "auth_") || !text_ends_with(path, ".so"))
            continue;
        // map_files has the addresses without leading zeroes.
        char *dash;
        const uint64_t start = strtoull(line, &dash, 16);
        const uint64_t end = strtoull(dash + 1, NULL, 16);
        slurmd->loaded_plugin =
            xasprintf("/proc/%s/map_files/%" PRIx64 "-%" PRIx64, pid, start, end);
        slurmd->plugin_directory = xstrndup(path, (size_t)(basename(path) - 1 - path));
        return true;
    }
    return false;
}

// The file that slurmd's options name, or null.
static char *conf_from_options(int process)
{
    AUTO_FCLOSE FILE *words = open_stream(process, "cmdline");
    AUTO_FREE char *word = NULL;
    AUTO_FREE char *path = NULL;
    bool path_follows = false;
    for (size_t size = 0; words && getdelim(&word, &size, '\0', words) > 0;) {
        if (text_starts_with(word, "--conf-server"))
            return xstrdup("/run/slurm/conf/slurm.conf");
        // -f may end a group of options that take no value, as in -Df.
        const char *letter = word[0] == '-' ? word + 1 + strspn(word + 1, "bcDMsvZ") : "";
        const char *value = path_follows ? word : *letter == 'f' ? letter + 1 : NULL;
        path_follows = value && !*value;
        if (value) {
            free(path);
            path = xstrdup(value);
        }
    }
    return TAKE(path, NULL);
}

static char *conf_from_environment(int process)
{
    static const char name[] = "SLURM_CONF=";
    AUTO_FCLOSE FILE *variables = open_stream(process, "environ");
    AUTO_FREE char *variable = NULL;
    for (size_t size = 0; variables && getdelim(&variable, &size, '\0', variables) > 0;)
        if (text_starts_with(variable, name))
            return xstrdup(variable + strlen(name));
    return NULL;
}

// In the order of slurmd's _establish_configuration(). Its default is compiled in, and is
// PREFIX/etc unless the site chose another.
static char *find_conf(int process, const char *program)
{
    AUTO_FREE char *path = conf_from_options(process);
    if (!path)
        path = conf_from_environment(process);
    if (!path)
        path = conf_path_beside(program, "../etc/slurm.conf");
    return path[0] == '/' && access(path, F_OK) == 0 ? TAKE(path, NULL) : NULL;
}

struct slurmd slurmd_find(void)
{
    struct slurmd slurmd = {0};
    AUTO_CLOSEDIR DIR *processes = opendir("/proc");
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        if (!isdigit((unsigned char)entry->d_name[0]))
            continue;
        char program[PATH_MAX];
        AUTO_CLOSE int process =
            openat(dirfd(processes), entry->d_name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (process >= 0 && is_our_slurmd(process, program) &&
            find_loaded_plugin(&slurmd, process, entry->d_name)) {
            slurmd.slurm_conf = find_conf(process, program);
            break;
        }
    }
    return slurmd;
}

void slurmd_free(struct slurmd *slurmd)
{
    free(slurmd->slurm_conf);
    free(slurmd->plugin_directory);
    free(slurmd->loaded_plugin);
}
