// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/protocol/node-facts.h"

#include <inttypes.h>

#include "lib/cleanup.h"
#include "lib/file.h"
#include "lib/hash.h"
#include "lib/xalloc.h"

// The size is in the name, so that steps from before an upgrade keep a file of their own.
static char *path_of(const struct capture_options *options, const char *slurm_conf)
{
    return xasprintf("%s/node-%zu-%016" PRIx64, options->run_dir, sizeof(struct node_facts),
                     hash_text(slurm_conf ? slurm_conf : ""));
}

bool node_facts_read(struct node_facts *facts, const struct capture_options *options,
                     const char *slurm_conf)
{
    AUTO_FREE char *path = path_of(options, slurm_conf);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file_pread_all(fd, facts, sizeof *facts, 0) != sizeof *facts)
        return false;
    facts->cluster[sizeof facts->cluster - 1] = '\0';
    facts->lesser_reason[sizeof facts->lesser_reason - 1] = '\0';
    return facts->layer <= EVENT_LAYER_BPF && facts->lesser_layer <= EVENT_LAYER_BPF;
}

void node_facts_write(const struct node_facts *facts, const struct capture_options *options,
                      const char *slurm_conf)
{
    AUTO_FREE char *path = path_of(options, slurm_conf);
    if (file_make_directories(options->run_dir, 0755, NULL) == 0)
        file_replace(AT_FDCWD, path, facts, sizeof *facts, 0644, false, NULL);
}
