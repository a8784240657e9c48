// SPDX-License-Identifier: GPL-2.0-or-later
// Writes the chunks of an event.
#pragma once

#include "lib/debug/process_image.h"
#include "lib/strbuf.h"
#include "spank/protocol/event.h"

void chunk_append(struct strbuf *to, uint32_t type, uint64_t address, const void *bytes,
                  size_t length);

// A chunk that is a struct event_file.
void chunk_append_file(struct strbuf *to, uint32_t type, const struct process_file *file);

// `range->file` is not used.
void chunk_append_mapping(struct strbuf *to, const struct event_mapping *range,
                          const struct process_file *file);
