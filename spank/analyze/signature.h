// SPDX-License-Identifier: GPL-2.0-or-later
// What crashes of one bug have in common, whatever the node, the run or the addresses.
#pragma once

#include "spank/record/record.h"

// Sets the record's culprit_frame and signature from its program, cause, frames and modules.
void signature_assign(struct record *record);
