// SPDX-License-Identifier: GPL-2.0-or-later
// Stands in for the BPF layer in a build without it.
#include "spank/watcher/layer.h"

static int prepare_nothing(const struct capture_options *options, struct error *error)
{
    (void)options;
    return error_set(error, "this build has no BPF programs");
}

static int open_nothing(struct step_state *state, struct error *error)
{
    return prepare_nothing(&state->options, error);
}

const struct layer bpf_layer = {.prepare = prepare_nothing, .open = open_nothing};
