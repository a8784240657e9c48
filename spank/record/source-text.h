// SPDX-License-Identifier: GPL-2.0-or-later
// The text of the script's line to blame. A line may hold a secret, so no record stores it: it is
// read when it is shown, with the rights of whoever asks.
#pragma once

#include <sys/stat.h>

#include "spank/record/record.h"

// Notes what the file is like now.
void source_text_remember(struct record_source *source, const char *path,
                          const struct stat *status);

// The line without its indentation, for the caller to free. Null if the file cannot be read or has
// changed, and for root if the record is another user's. `path` replaces the record's if not null.
char *source_text_read(const struct record *record, const char *path);
