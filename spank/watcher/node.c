// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/watcher/node.h"

#include <ctype.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "lib/slurm/conf_reader.h"
#include "lib/slurm/conf_syntax.h"
#include "lib/timestamp.h"
#include "lib/xalloc.h"
#include "spank/watcher/log.h"
#include "spank/watcher/quota.h"

#define LOCK_ATTEMPTS 100

// slurmd sets it for itself, and slurmstepd has it from slurmd. No user has a say in either.
static const char *slurm_conf(void)
{
    return getenv("SLURM_CONF");
}

static void read_cluster_name(struct node_facts *facts)
{
    AUTO_CONF_READER struct conf_reader *reader =
        slurm_conf() ? conf_reader_open(slurm_conf(), CONF_INCLUDE_FROM_EITHER, NULL) : NULL;
    struct conf_place place;
    char *line;
    for (int found; reader && (found = conf_reader_next(reader, &line, &place, NULL));)
        for (struct conf_pair pair; found > 0 && conf_next_pair(&line, &pair, NULL) > 0;)
            if (strcasecmp(pair.key, "ClusterName") == 0)
                snprintf(facts->cluster, sizeof facts->cluster, "%s", pair.value);
    for (char *c = facts->cluster; *c; c++)
        *c = (char)tolower((unsigned char)*c);
}

static uint64_t namespace_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ino : 0;
}

static struct node_facts own_view(uint32_t layer)
{
    struct node_facts facts = {.pid_namespace = namespace_of("/proc/self/ns/pid"),
                               .user_namespace = namespace_of("/proc/self/ns/user"),
                               .layer = layer};
    read_cluster_name(&facts);
    return facts;
}

void node_begin(const struct capture_options *options, uint32_t layer)
{
    const struct node_facts facts = own_view(layer);
    node_facts_write(&facts, options, slurm_conf());
}

struct node_facts node_facts_for_step(const struct capture_options *options)
{
    struct node_facts facts;
    return node_facts_read(&facts, options, slurm_conf()) ? facts : own_view(EVENT_LAYER_EXIT);
}

char *node_find_slurm_commands(pid_t daemon)
{
    AUTO_FREE char *link = xasprintf("/proc/%d/exe", daemon);
    char program[PATH_MAX] = "";
    if (readlink(link, program, sizeof program - 1) < 0)
        return NULL;
    return xasprintf("%s/../bin", dirname(program));
}

bool node_is_left_behind(const struct node_facts *facts)
{
    return facts->pid_namespace != namespace_of("/proc/self/ns/pid") ||
           facts->user_namespace != namespace_of("/proc/self/ns/user");
}

void node_note_lesser_layer(const struct capture_options *options, uint32_t job_id, uint32_t layer,
                            const char *reason)
{
    log_info("this step has only capture=%s, which is less than the node has: %s",
             capture_layer_name(layer), reason);
    AUTO_CLOSE int lock = quota_take_sole_slot(options, "facts");
    for (int i = 1; i < LOCK_ATTEMPTS && lock < 0; i++) {
        timestamp_sleep_ms(1);
        lock = quota_take_sole_slot(options, "facts");
    }
    struct node_facts facts;
    if (!node_facts_read(&facts, options, slurm_conf()))
        return;
    facts.lesser_steps++;
    facts.lesser_job_id = job_id;
    facts.lesser_layer = layer;
    facts.lesser_time = time(NULL);
    snprintf(facts.lesser_reason, sizeof facts.lesser_reason, "%.255s", reason);
    node_facts_write(&facts, options, slurm_conf());
}
