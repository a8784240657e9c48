// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/watcher/live/procfs.h"

#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/cleanup.h"
#include "lib/number.h"
#include "spank/watcher/cgroup.h"

char *procfs_read(uint32_t id, const char *name, char *text, size_t size)
{
    AUTO_FREE char *directory = xasprintf("/proc/%u", id);
    return cgroup_read_text(directory, name, text, size);
}

// The name is between brackets, and may hold brackets itself.
bool procfs_status(struct process_status *status, uint32_t id)
{
    char text[1024];
    const char *name = strchr(procfs_read(id, "stat", text, sizeof text), '(');
    const char *rest = strrchr(text, ')');
    if (!name || !rest)
        return false;
    *status = (struct process_status){.pid = id};
    snprintf(status->name, sizeof status->name, "%.*s", (int)(rest - name - 1), name + 1);
    // NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers
    return sscanf(rest,
                  ") %c %u %*d %u %*d %*d %*u %*u %*u %*u %*u %*u %*u %*d %*d %*d %*d %*d %*d "
                  "%" SCNu64,
                  &status->state, &status->parent_pid, &status->session, &status->start_ticks) == 4;
}

// The number, then the arguments if it is not -1, then the stack pointer and the program counter.
bool procfs_system_call(struct system_call *call, uint32_t id)
{
    char text[256];
    char *rest = NULL;
    *call = (struct system_call){
        .number = strtol(procfs_read(id, "syscall", text, sizeof text), &rest, 10)};
    for (size_t i = 0; call->number >= 0 && i < ARRAY_SIZE(call->arguments); i++)
        call->arguments[i] = strtoull(rest, &rest, 16);
    call->sp = strtoull(rest, &rest, 16);
    call->pc = strtoull(rest, &rest, 16);
    return call->sp;
}

char *procfs_link(uint32_t id, const char *name)
{
    AUTO_FREE char *link = xasprintf("/proc/%u/%s", id, name);
    char path[PATH_MAX];
    const ssize_t length = readlink(link, path, sizeof path);
    return length > 0 ? xstrndup(path, (size_t)length) : NULL;
}

// The files of a process that is not dumpable are root's.
bool procfs_is_open_to(uint32_t id, uid_t uid)
{
    AUTO_FREE char *path = xasprintf("/proc/%u/mem", id);
    struct stat status;
    return stat(path, &status) == 0 && status.st_uid == uid;
}

void procfs_list(pid_list *ids, const char *directory, uid_t uid)
{
    AUTO_CLOSEDIR DIR *list = opendir(directory);
    for (const struct dirent *entry; list && (entry = readdir(list));) {
        uint64_t id = 0;
        struct stat status;
        if (number_parse(entry->d_name, INT_MAX, &id) &&
            fstatat(dirfd(list), entry->d_name, &status, 0) == 0 && status.st_uid == uid)
            VECTOR_PUSH(ids, (uint32_t)id);
    }
}

static uint64_t signal_set(const char *status, const char *key)
{
    const char *line = strstr(status, key);
    return line ? strtoull(line + strlen(key), NULL, 16) : 0;
}

bool procfs_is_about_to_end(uint32_t pid)
{
    char text[8192] = "";
    procfs_read(pid, "status", text, sizeof text);
    const uint64_t pending = signal_set(text, "\nSigPnd:") | signal_set(text, "\nShdPnd:");
    return strstr(text, "\nState:\tR") &&
           pending & ~signal_set(text, "\nSigBlk:") & (1u << (SIGTERM - 1) | 1u << (SIGKILL - 1));
}
