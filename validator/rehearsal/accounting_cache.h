// SPDX-License-Identifier: GPL-2.0-or-later
// The seal lets slurmctld reach no slurmdbd, so it runs on the cache in its state. That cache can
// lack what a start would fetch or add, and slurmctld would then refuse where it really starts.
#pragma once

#include "validator/rehearsal/launch.h"

struct accounting_qos {
    uint32_t id;
    const char *name;
};

// What the site's slurmdbd has said.
struct accounting_facts {
    bool was_asked;
    bool has_answered;
    uint32_t cluster_id; // 0 if it has none
    VECTOR(struct accounting_qos) qos;
};

// Brings the cache in `directory`, a copy of the state, as far up to date as a start would need. If
// slurmdbd is known to be down it changes nothing, since the real start has no more than the cache.
int accounting_cache_update(int directory, const struct launch *launch,
                            const struct accounting_facts *facts, struct error *error);
