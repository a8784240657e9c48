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

// The part of a path within the place where Python or the system installs things, or null if the
// file is elsewhere and so is probably the user's own: "numpy/core/numeric.py".
const char *describe_installed_name(const char *path);

// The native frame and the script's frame to blame. Each is null if there are no such frames.
const struct record_frame *describe_native_culprit(const struct record *record);
const struct record_frame *describe_script_culprit(const struct record *record);

// The one to lead with: the script's, unless the native one is a known line of the user's own.
const struct record_frame *describe_culprit(const struct record *record);

// Where the core is, or why there is none, given its `status` now: "/scratch/core.7 (1.2 MiB)".
void describe_core(struct strbuf *out, const struct record *record, enum core_status status);

// Each of these appends a sentence on what else used memory when the process was killed for lack of
// it, or nothing if that is unknown or small beside the process. At most `most` are named.
void describe_other_processes(struct strbuf *out, const struct record *record, size_t most);
void describe_shared_memory(struct strbuf *out, const struct record *record);

// Appends a sentence on why native frames have no names, if some have none and that is known.
void describe_missing_names(struct strbuf *out, const struct record *record);

// Appends "3 other threads were inside libhdf5.so.", or nothing.
void describe_concurrent_use(struct strbuf *out, const struct record *record);

// "thread 12 in H5Dwrite (libhdf5.so)": its innermost frame in that library, or else its innermost.
void describe_thread(struct strbuf *out, const struct record *record,
                     const struct record_thread *thread);
