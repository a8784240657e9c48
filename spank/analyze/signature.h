// SPDX-License-Identifier: GPL-2.0-or-later
// What crashes of one bug have in common, whatever the node, the run or the addresses.
#pragma once

#include "spank/record/record.h"

// Sets the record's culprit_frame and signature from its program, cause, frames and modules.
// `script_line` is the text of the script's line to blame, or null.
void signature_assign(struct record *record, const char *script_line);
