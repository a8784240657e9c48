// SPDX-License-Identifier: GPL-2.0-or-later
// Fits the advice of a cause to the language that the program is written in.
#pragma once

#include "spank/protocol/batch.h"
#include "spank/record/record.h"

// The record must already have its cause, advice and frames to blame.
void advice_fit_language(struct record *record, const struct batch_crash *crash);
