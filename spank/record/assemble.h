// SPDX-License-Identifier: GPL-2.0-or-later
// Records from a batch of events, which root made, and their analyses, which the user's helper
// did.
#pragma once

#include "spank/protocol/batch.h"
#include "spank/record/record.h"

struct assembly {
    VECTOR(struct record) records;
    VECTOR(bool) for_syslog; // one for each record
};

// `analyses` has a line of JSON for each event, and may be null, cut short or rubbish: a crash
// without a usable line gets a record from its event alone. Crashes that met a cap get one
// stand-in record between them.
struct assembly assemble(const struct batch *batch, const char *analyses);
void assembly_free(struct assembly *assembly);

// A record that says only which step it is of.
struct record assemble_identity(const struct event_step *step);
