// SPDX-License-Identifier: GPL-2.0-or-later
// What crashes of one bug have in common, whatever the node, the run or the addresses.
#pragma once

#include "spank/record/record.h"

// Sets the record's culprit_frame and signature from its program, cause, frames and modules.
// `script_line` is the text of the script's line to blame, or null.
void signature_assign(struct record *record, const char *script_line);

// The index of the first frame of the program's own, or RECORD_UNKNOWN. Under an interpreter, that
// is the first of an extension.
int64_t signature_find_culprit(const struct record *record);
