// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/protocol/chunk.h"

#include <stddef.h>

#include "lib/cleanup.h"

void chunk_append(struct strbuf *to, uint32_t type, uint64_t address, const void *bytes,
                  size_t length)
{
    const struct event_chunk chunk = {type, (uint32_t)length, address};
    strbuf_append(to, &chunk, sizeof chunk);
    strbuf_append(to, bytes, length);
    strbuf_append(to, &(uint64_t){0}, EVENT_PADDING(length));
}

static void append_with_file(struct strbuf *to, uint32_t type, struct byte_span before,
                             const struct process_file *file)
{
    const struct event_file header = {file->inode, file->fd, file->deleted};
    AUTO_STRBUF struct strbuf body = {0};
    strbuf_append(&body, before.bytes, before.length);
    strbuf_append(&body, &header, sizeof header);
    strbuf_puts(&body, file->path);
    chunk_append(to, type, 0, body.data, body.length + 1);
}

void chunk_append_file(struct strbuf *to, uint32_t type, const struct process_file *file)
{
    append_with_file(to, type, (struct byte_span){"", 0}, file);
}

void chunk_append_mapping(struct strbuf *to, const struct event_mapping *range,
                          const struct process_file *file)
{
    append_with_file(to, EVENT_CHUNK_MAPPING,
                     (struct byte_span){(const char *)range, offsetof(struct event_mapping, file)},
                     file);
}
