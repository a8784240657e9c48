// SPDX-License-Identifier: GPL-2.0-or-later
// Writes to the job's stderr while the plugin is not listening. The watcher never holds that open:
// slurmstepd waits for its end, and a write may hang.
#pragma once

#include "spank/watcher/step-state.h"

// The path of the step's stderr if that is a file, for the caller to free; or null.
char *output_find_file(const struct step_state *state);

// Starts a child that writes the text as the user. Its own output is empty if it had no way to.
void output_start(struct helper *writer, const struct step_state *state, const struct strbuf *text);
