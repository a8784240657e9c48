// SPDX-License-Identifier: GPL-2.0-or-later
// What the seal must supply because it is a seal, or because the state is a copy: each thing that
// the real start would find, and the rehearsal otherwise would not. Nothing else is mended.
#pragma once

#include "validator/rehearsal/launch.h"
#include "validator/rehearsal/seal/tracer.h"

int provisions_add_files(const struct launch *launch, struct mounts *mounts, struct error *error);

// Starts launch->munged, if there is one, with a new key, and puts its socket in the site's place.
int provisions_start_munged(const struct launch *launch, struct tracer *tracer,
                            struct tracer_process *process, int64_t deadline, struct error *error);

// Whether the rehearsal turns JobCompType off, because its plugin would wait for a database.
bool provisions_drop_job_completion(const struct launch *launch);
