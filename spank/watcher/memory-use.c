// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/watcher/memory-use.h"

#include <string.h>

#include "lib/cleanup.h"
#include "lib/macros.h"
#include "lib/xalloc.h"
#include "spank/watcher/cgroup.h"

// The user may have made cgroups of their own, and the watcher has real-time priority.
#define MOST_VISITS 4096
#define MOST_DEPTH 8

struct search {
    struct event_memory_use *use;
    uid_t uid;
    uint32_t killed;
    unsigned visits_left;
};

static void keep_if_large(struct event_memory_use *use, struct event_process process)
{
    for (size_t i = 0; i < ARRAY_SIZE(use->largest); i++)
        if (process.resident > use->largest[i].resident)
            process = TAKE(use->largest[i], process);
}

static void add_process(struct search *search, uint32_t pid)
{
    AUTO_FREE char *directory = xasprintf("/proc/%u", pid);
    char text[4096];
    cgroup_read_text(directory, "status", text, sizeof text);
    struct event_process process = {.pid = pid,
                                    .resident = cgroup_find_number(text, "\nVmRSS:") * 1024};
    if (pid == search->killed || !process.resident ||
        cgroup_find_number(text, "\nUid:") != search->uid)
        return;
    const char *name = text + strlen("Name:\t");
    snprintf(process.name, sizeof process.name, "%.*s", (int)strcspn(name, "\n"), name);
    search->use->process_count++;
    keep_if_large(search->use, process);
}

static void add_members(struct search *search, const char *cgroup)
{
    AUTO_FREE char *path = xasprintf("%s/cgroup.procs", cgroup);
    AUTO_FCLOSE FILE *list = fopen(path, "re");
    for (char line[32]; list && search->visits_left && fgets(line, sizeof line, list);
         search->visits_left--)
        add_process(search, (uint32_t)cgroup_find_number(line, ""));
}

static void add_tree(struct search *search, const char *cgroup, unsigned depth)
{
    add_members(search, cgroup);
    AUTO_CLOSEDIR DIR *directory = depth < MOST_DEPTH ? opendir(cgroup) : NULL;
    for (const struct dirent *entry;
         directory && search->visits_left && (entry = readdir(directory));) {
        if (entry->d_type == DT_DIR && entry->d_name[0] != '.') {
            AUTO_FREE char *child = xasprintf("%s/%s", cgroup, entry->d_name);
            search->visits_left--;
            add_tree(search, child, depth + 1);
        }
    }
}

int memory_use_measure(struct event_memory_use *use, pid_t stepd, uid_t uid, uint32_t killed)
{
    AUTO_FREE char *cgroup = cgroup_find_limited(stepd);
    if (!cgroup)
        return -1;
    char text[4096];
    cgroup_read_text(cgroup, "memory.stat", text, sizeof text);
    // On v1 only the totals include the cgroups below.
    *use = (struct event_memory_use){.shared = MAX(cgroup_find_number(text, "\ntotal_shmem "),
                                                   cgroup_find_number(text, "\nshmem "))};
    add_tree(&(struct search){use, uid, killed, MOST_VISITS}, cgroup, 0);
    return 0;
}
