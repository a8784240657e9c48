// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/watcher/cgroup.h"

#include <stdbool.h>
#include <string.h>

#include "lib/cleanup.h"
#include "lib/file.h"
#include "lib/number.h"
#include "spank/watcher/log.h"
#include "spank/watcher/mounts.h"

#define NO_LIMIT_FROM ((uint64_t)1 << 62) // v1 spells "no limit" as a huge number

// A line of /proc/PID/cgroup. The controllers are empty for v2.
struct membership {
    const char *controllers;
    char *path;
};

// Gives the next line that lies within a job.
static bool next_membership(char **rest, struct membership *membership)
{
    while (*rest && **rest) {
        membership->path = strsep(rest, "\n");
        strsep(&membership->path, ":");
        membership->controllers = strsep(&membership->path, ":");
        if (membership->path &&
            (strstr(membership->path, "/job_") || strstr(membership->path, "/step_")))
            return true;
    }
    return false;
}

char *cgroup_read_text(const char *directory, const char *name, char *text, size_t size)
{
    AUTO_FREE char *path = xasprintf("%s/%s", directory, name);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);
    text[MAX(length, 0)] = '\0';
    return text;
}

static bool has_word(const char *list, const char *word, size_t length)
{
    for (; list; list = strchr(list, ',')) {
        list += *list == ',';
        if (strcspn(list, ",") == length && strncmp(list, word, length) == 0)
            return true;
    }
    return false;
}

static char *find_directory(const char *controllers, const char *path)
{
    VECTOR_FOREACH(mount, mounts_all()) {
        const bool is_hierarchy =
            *controllers ? strcmp(mount->type, "cgroup") == 0 &&
                               has_word(mount->options, controllers, strcspn(controllers, ","))
                         : strcmp(mount->type, "cgroup2") == 0;
        char *directory = is_hierarchy ? mounts_locate(mount, path) : NULL;
        if (directory && access(directory, F_OK) == 0)
            return directory;
        free(directory);
    }
    return NULL;
}

static bool join(const char *controllers, const char *path)
{
    AUTO_FREE char *directory = find_directory(controllers, path);
    AUTO_FREE char *procs = directory ? xasprintf("%s/cgroup.procs", directory) : NULL;
    AUTO_CLOSE int fd = procs ? open(procs, O_WRONLY | O_CLOEXEC) : -1;
    return fd >= 0 && file_write_all(fd, "0", 1) == 0;
}

// On v2, each slurmstepd starts and ends in "system", beside the jobs.
static bool join_system(char *path)
{
    for (char *slash; (slash = strrchr(path, '/'));) {
        *slash = '\0';
        AUTO_FREE char *system = xasprintf("%s/system", path);
        if (!strstr(path, "/step_") && join("", system))
            return true;
    }
    return false;
}

void cgroup_leave_job(void)
{
    char text[4096];
    char *rest = cgroup_read_text("/proc/self", "cgroup", text, sizeof text);
    for (struct membership own; next_membership(&rest, &own);)
        if ((*own.controllers || !join_system(own.path)) && !join(own.controllers, "/"))
            log_info("cannot leave the job's cgroup: %s", strerror(errno));
}

uint64_t cgroup_find_number(const char *text, const char *label)
{
    const char *at = strstr(text, label);
    uint64_t number = 0;
    if (at) {
        at += strlen(label);
        at += strspn(at, " \t");
        number_scan(&at, NO_LIMIT_FROM, &number);
    }
    return number;
}

static uint64_t read_number(const char *directory, const char *name, const char *label)
{
    char text[512];
    return cgroup_find_number(cgroup_read_text(directory, name, text, sizeof text), label);
}

// 0 if it has none.
static uint64_t read_limit(const char *directory, bool is_v1)
{
    return read_number(directory, is_v1 ? "memory.limit_in_bytes" : "memory.max", "");
}

static struct cgroup_memory read_hierarchy(char *directory, bool is_v1)
{
    struct cgroup_memory memory = {
        .oom_kills =
            read_number(directory, is_v1 ? "memory.oom_control" : "memory.events", "\noom_kill ")};
    for (char *slash; (slash = strrchr(directory, '/')); *slash = '\0') {
        const uint64_t limit = read_limit(directory, is_v1);
        if (limit && (!memory.limit || limit < memory.limit)) {
            memory.limit = limit;
            memory.peak =
                read_number(directory, is_v1 ? "memory.max_usage_in_bytes" : "memory.peak", "");
        }
    }
    return memory;
}

// v1 does not add a cgroup's kills to its parent's, and the tasks may each have their own.
static uint64_t count_task_kills(const char *step)
{
    uint64_t kills = 0;
    AUTO_CLOSEDIR DIR *directory = opendir(step);
    for (const struct dirent *entry; directory && (entry = readdir(directory));) {
        if (strncmp(entry->d_name, "task_", strlen("task_")) == 0) {
            AUTO_FREE char *task = xasprintf("%s/%s", step, entry->d_name);
            kills += read_number(task, "memory.oom_control", "\noom_kill ");
        }
    }
    return kills;
}

// The memory cgroup of the step's tasks, as a new string, or null.
static char *find_tasks(pid_t stepd, bool *is_v1)
{
    char text[4096];
    AUTO_FREE char *process = xasprintf("/proc/%d", stepd);
    char *rest = cgroup_read_text(process, "cgroup", text, sizeof text);
    for (struct membership own; next_membership(&rest, &own);) {
        *is_v1 = *own.controllers;
        if (*is_v1 && !has_word(own.controllers, "memory", strlen("memory")))
            continue;
        // On v2, slurmstepd is in the step's "slurm" and the tasks are under its "user".
        if (!*is_v1)
            *strrchr(own.path, '/') = '\0';
        AUTO_FREE char *path = xasprintf("%s%s", own.path, *is_v1 ? "" : "/user");
        char *directory = find_directory(own.controllers, path);
        if (directory)
            return directory;
    }
    return NULL;
}

struct cgroup_memory cgroup_read_memory(pid_t stepd)
{
    bool is_v1 = false;
    AUTO_FREE char *directory = find_tasks(stepd, &is_v1);
    if (!directory)
        return (struct cgroup_memory){0};
    const uint64_t task_kills = is_v1 ? count_task_kills(directory) : 0;
    struct cgroup_memory memory = read_hierarchy(directory, is_v1);
    memory.oom_kills += task_kills;
    return memory;
}

char *cgroup_find_limited(pid_t stepd)
{
    bool is_v1 = false;
    AUTO_FREE char *tasks = find_tasks(stepd, &is_v1);
    const char *step = tasks ? strstr(tasks, "/step_") : NULL;
    if (!step)
        return NULL;
    AUTO_FREE char *job = xstrndup(tasks, (size_t)(step - tasks));
    const uint64_t own_limit = read_limit(tasks, is_v1);
    const uint64_t job_limit = read_limit(job, is_v1);
    return own_limit && (!job_limit || own_limit < job_limit) ? TAKE(tasks, NULL) : TAKE(job, NULL);
}
