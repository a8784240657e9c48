// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/watcher/mounts.h"

#include <string.h>
#include <sys/sysmacros.h>

#include "lib/cleanup.h"
#include "lib/number.h"

// The kernel writes a space, tab, newline or backslash as a backslash and three octal digits.
static char *unescape(const char *text)
{
    char *plain = xstrdup(text);
    char *to = plain;
    while (*text) {
        if (text[0] == '\\' && strspn(text + 1, "01234567") >= 3) {
            *to++ = (char)((text[1] - '0') << 6 | (text[2] - '0') << 3 | (text[3] - '0'));
            text += 4;
        } else {
            *to++ = *text++;
        }
    }
    *to = '\0';
    return plain;
}

// ID PARENT MAJOR:MINOR ROOT POINT OPTIONS [TAG...] - TYPE SOURCE OPTIONS
static void add_line(mount_list *mounts, char *line)
{
    char *tail = strstr(line, " - ");
    if (!tail)
        return;
    tail += strlen(" - ");
    const char *head[5];
    for (size_t i = 0; i < ARRAY_SIZE(head); i++)
        head[i] = strsep(&line, " ");
    const char *type = strsep(&tail, " ");
    strsep(&tail, " ");
    const char *options = strsep(&tail, "\n");
    const char *device = head[2];
    uint64_t high = 0;
    uint64_t low = 0;
    if (!head[4] || !options || !number_scan(&device, UINT32_MAX, &high) || *device != ':' ||
        !number_parse(device + 1, UINT32_MAX, &low))
        return;
    VECTOR_PUSH(mounts,
                (struct mount_entry){makedev((unsigned)high, (unsigned)low), unescape(head[3]),
                                     unescape(head[4]), xstrdup(type), xstrdup(options)});
}

const mount_list *mounts_all(void)
{
    static mount_list mounts;
    AUTO_FCLOSE FILE *stream = mounts.count ? NULL : fopen("/proc/self/mountinfo", "re");
    AUTO_FREE char *line = NULL;
    size_t size = 0;
    while (stream && getline(&line, &size, stream) > 0)
        add_line(&mounts, line);
    return &mounts;
}

char *mounts_locate(const struct mount_entry *mount, const char *path)
{
    const size_t length = strcmp(mount->root, "/") == 0 ? 0 : strlen(mount->root);
    if (strncmp(path, mount->root, length) != 0 || (path[length] != '/' && path[length]))
        return NULL;
    return xasprintf("%s%s", mount->point, path + length);
}
