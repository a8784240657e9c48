// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/slurm/hostset.h"

#include <string.h>

#include "lib/xalloc.h"

static bool collect(const char *host, void *context)
{
    struct hostset *set = context;
    strbuf_append(&set->names, host, strlen(host) + 1);
    set->mentions++;
    return true;
}

static int compare_hosts(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

int hostset_parse(struct hostset *set, const char *list, struct error *error)
{
    if (hostlist_each(list, collect, set, error) < 0)
        return -1;
    if (!set->mentions)
        return 0;
    set->hosts = xcalloc(set->mentions, sizeof *set->hosts);
    const char *name = set->names.data;
    for (size_t i = 0; i < set->mentions; i++, name += strlen(name) + 1)
        set->hosts[i] = name;
    qsort(set->hosts, set->mentions, sizeof *set->hosts, compare_hosts);
    for (size_t i = 0; i < set->mentions; i++)
        if (!set->count || strcmp(set->hosts[set->count - 1], set->hosts[i]) != 0)
            set->hosts[set->count++] = set->hosts[i];
    return 0;
}

bool hostset_has(const struct hostset *set, const char *host)
{
    return set->count && bsearch(&host, set->hosts, set->count, sizeof *set->hosts, compare_hosts);
}

void hostset_free(struct hostset *set)
{
    free(set->hosts);
    strbuf_free(&set->names);
    *set = (struct hostset){0};
}
