// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/state/empty_file.h"

#include "lib/cleanup.h"
#include "validator/codec/editor.h"
#include "validator/layouts/fields.h"

void empty_file_append_preamble(struct strbuf *out, const struct state_kind *kind,
                                enum release release)
{
    static const char version_string[] = "\0\0\0\x11PROTOCOL_VERSION";
    if (kind->preamble == PREAMBLE_NAMED)
        strbuf_append(out, version_string, sizeof version_string);
    strbuf_append(out, (const uint8_t[]){(uint8_t)release, 0}, sizeof(uint16_t));
}

void empty_file_append(struct strbuf *out, const struct state_kind *kind, enum release release,
                       int64_t saved)
{
    empty_file_append_preamble(out, kind, release);
    AUTO(editor_close) struct editor header;
    editor_open(&header, kind->header, release);
    editor_load_empty(&header);
    editor_set(&header, FIELD(job_header, saved), (uint64_t)saved);
    strbuf_append(out, header.bytes.data, header.bytes.length);
}
