// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/site/binary.h"

#include <ctype.h>
#include <elf.h>
#include <string.h>

#include "lib/child.h"
#include "lib/file.h"
#include "lib/xalloc.h"

enum {
    CHUNK_SIZE = 64 << 10,
    LONGEST_VERSION = 48,
    MOST_OUTPUT_BYTES = 255,
    RUN_TIMEOUT_MS = 5000,
};

// The length of the "YY.MM.PATCH" that starts at `text`, or 0.
static size_t version_length(const char *text)
{
    static const char shape[] = "00.00.0";
    for (size_t i = 0; shape[i]; i++)
        if (shape[i] == '0' ? !isdigit((unsigned char)text[i]) : text[i] != '.')
            return 0;
    return strlen("00.00.") + strspn(text + strlen("00.00."), "0123456789");
}

// The first version that starts a word or a string and ends one, perhaps after a "-2" or "-0rc1".
// Looks at those that start in text[1] to text[count - 1]; a NUL must come somewhere after them.
static char *find_version(const char *text, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const char *dot = memchr(text + i + 2, '.', count - i); // a version's third character
        if (!dot)
            break;
        i = (size_t)(dot - text) - 2;
        const size_t length = text[i - 1] && text[i - 1] != ' ' ? 0 : version_length(text + i);
        if (length && strchr("-\n", text[i + length]))
            return xstrndup(text + i, length);
    }
    return NULL;
}

char *binary_embedded_version(const char *path, struct error *error)
{
    struct stat status;
    AUTO_CLOSE int fd = file_open_regular(AT_FDCWD, path, 0, &status, error);
    if (fd < 0)
        return NULL;
    AUTO_FREE char *chunk = xcalloc(CHUNK_SIZE + LONGEST_VERSION + 1, 1);
    for (off_t offset = 0; offset < status.st_size; offset += CHUNK_SIZE - 1) {
        const ssize_t length = file_pread_all(fd, chunk, CHUNK_SIZE + LONGEST_VERSION, offset);
        if (length <= 0 || (offset == 0 && memcmp(chunk, ELFMAG, SELFMAG) != 0))
            break;
        chunk[length] = '\0';
        char *version = find_version(chunk, MIN((size_t)length, CHUNK_SIZE));
        if (version)
            return version;
    }
    error_set(error, "%s: holds no Slurm version", path);
    return NULL;
}

// `path` has no links in it. In a sticky directory, others cannot replace what is not theirs.
static int check_trusted(const char *path, struct error *error)
{
    AUTO_FREE char *prefix = xstrdup(path);
    for (char *slash; (slash = strrchr(prefix, '/')); *slash = '\0') {
        struct stat status;
        if (lstat(prefix, &status) < 0)
            return error_sys(error, "%s", prefix);
        const bool sticky = S_ISDIR(status.st_mode) && (status.st_mode & S_ISVTX);
        if ((status.st_uid != 0 && status.st_uid != geteuid()) ||
            ((status.st_mode & (S_IWGRP | S_IWOTH)) && !sticky))
            return error_set(error, "%s was not run, because another user can change %s", path,
                             prefix);
    }
    // Somebody's link could lead to any of root's programs.
    if (!strstr(strrchr(path, '/'), "slurmctld"))
        return error_set(error, "%s was not run, because it is not named slurmctld", path);
    return 0;
}

static char *printed_version(const char *path, struct error *error)
{
    const struct child_plan plan = {.argv = (const char *[]){path, "-V", NULL},
                                    .out = CHILD_CAPTURE,
                                    .most_output = MOST_OUTPUT_BYTES,
                                    .timeout_ms = RUN_TIMEOUT_MS};
    AUTO_CHILD struct child child = CHILD_INIT;
    const int status = child_run(&child, &plan, error);
    const size_t length = child.out.text.length;
    strbuf_append(&child.out.text, "\0", 2); // find_version() reads a little past the last start
    char *version = find_version(child.out.text.data, length);
    if (!version && (status >= 0 || length))
        error_set(error, "%s -V printed no version", path);
    return version;
}

char *binary_version(const char *path, struct error *error)
{
    char *version = binary_embedded_version(path, error);
    if (version)
        return version;
    AUTO_FREE char *resolved = realpath(path, NULL);
    if (!resolved || check_trusted(resolved, error) < 0)
        return NULL;
    return printed_version(resolved, error);
}
