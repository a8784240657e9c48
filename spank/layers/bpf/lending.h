// SPDX-License-Identifier: GPL-2.0-or-later
// The BPF maps for a step that Slurm runs in the job's own namespaces. There it may not ask the
// kernel for them. The extern step is always outside, so its watcher lends them through a socket.
//
// It lends no link. So such a step can never be the one that detaches a program, which before Linux
// 6.9 can hang in a pid namespace.
#pragma once

#include "spank/layers/bpf/probes.h"
#include "spank/watcher/step-state.h"

struct lender {
    int listener; // to poll; -1 if there is none
    char *path;
};

// For the extern step. A failure shows only if a step comes to borrow.
struct lender lending_begin(const struct step_state *state);
void lending_serve(const struct lender *lender, const struct probes *probes);
void lending_end(struct lender *lender);

int lending_borrow(struct probes *probes, const struct step_state *state, struct error *error);
