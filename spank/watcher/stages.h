// SPDX-License-Identifier: GPL-2.0-or-later
// Starts the two programs that a batch goes through: crashlog-analyze, as the user, and
// crashlog-record, as root.
#pragma once

#include "spank/protocol/event.h"
#include "spank/watcher/crash-files.h"

struct stages {
    struct program analyzer, recorder;
    VECTOR(const char *) store_words; // a place for a mode, the recorder's options, then null
};

// `words` are those of plugstack.conf.
struct stages stages_find(int count, char **words);

// The word "dir=...", or null.
const char *stages_store_word(const struct stages *stages);

// A file that cannot be changed, since the user's helper is given the same one that root's reads
// afterwards. On failure, logs why and returns -1.
int stages_seal(const struct strbuf *content);
int stages_seal_batch(const struct event_step *step, const struct strbuf *events);

// These fill in the plan's program and arguments, and for the analyzer its account and files.
void stages_start_analyzer(const struct stages *stages, struct helper *helper,
                           const struct crash_files *files, struct helper_plan plan);
// `mode` is a flag such as "--start", or null.
void stages_start_recorder(struct stages *stages, struct helper *helper, const char *mode,
                           struct helper_plan plan);

// A helper that was killed may have left half a line.
void stages_keep_whole_lines(struct strbuf *text);
