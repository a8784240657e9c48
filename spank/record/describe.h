// SPDX-License-Identifier: GPL-2.0-or-later
// Parts of a record in words. What these append is users' text, not yet escaped.
#pragma once

#include "lib/strbuf.h"
#include "spank/record/record.h"

// The job as squeue names it: "12", "12_3" or "12+1".
void describe_job(struct strbuf *out, const struct record *record);

// The script's or executable's base name, or the process's name, or "?".
const char *describe_program(const struct record *record);

// "SIGSEGV (SEGV_MAPERR at 0x0)", or "exit status 1".
void describe_signal(struct strbuf *out, const struct record *record);

// "solve at heat.c:12 (libheat.so)", "solve (libheat.so)", "libheat.so+0x11a0" or "0x7f00dead".
void describe_frame(struct strbuf *out, const struct record_frame *frame);

// The frame to blame, or null if there are no frames.
const struct record_frame *describe_culprit(const struct record *record);

// Where the core is, or why there is none, given its `status` now: "/scratch/core.7 (1.2 MiB)".
void describe_core(struct strbuf *out, const struct record *record, enum core_status status);
