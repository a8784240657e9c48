// SPDX-License-Identifier: GPL-2.0-or-later
// The seal lets slurmctld reach no slurmdbd, so it runs on the cache in its state. That cache can
// lack what a start would fetch or add, and slurmctld would then refuse where it really starts.
#pragma once

#include "validator/rehearsal/launch.h"

// Whether nothing shows what the site's slurmdbd would say to a start, so that the cache may
// mislead.
bool accounting_cache_is_in_doubt(const struct launch *launch);

// Brings the cache in `directory`, a copy of the state, as far up to date as a start would need. If
// slurmdbd is known to be down it changes nothing, since the real start has no more than the cache.
int accounting_cache_update(int directory, const struct launch *launch, struct error *error);
