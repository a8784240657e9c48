// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/debug/loaded_header.h"

#include <elf.h>
#include <string.h>

#include "lib/debug/core_file.h"
#include "lib/macros.h"
#include "lib/strbuf.h"

enum {
    MOST_SEGMENTS = 32,
    MOST_NOTES = 8
};

// The nearest below, since a process may have loaded a file twice. Returns 0 if there is none.
static uint64_t find_start(const struct process_image *image, const struct mapping *mapping)
{
    uint64_t start = 0;
    for (size_t i = 0; i < image->mapping_count && !mapping->unloaded_ns; i++) {
        const struct mapping *other = &image->mappings[i];
        if (other->offset == 0 && other->start <= mapping->start && !other->unloaded_ns &&
            other->file.inode == mapping->file.inode &&
            !strcmp(other->file.path, mapping->file.path))
            start = MAX(start, other->start);
    }
    return start;
}

static bool read_segment(const struct process_image *image, uint64_t start, size_t index,
                         Elf64_Phdr *segment)
{
    Elf64_Ehdr header;
    return start && process_image_read(image, start, &header, sizeof header) &&
           memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_ident[EI_CLASS] == ELFCLASS64 &&
           index < MIN(header.e_phnum, MOST_SEGMENTS) &&
           process_image_read(image, start + header.e_phoff + index * sizeof *segment, segment,
                              sizeof *segment);
}

char *loaded_header_format_id(const unsigned char *bits, size_t length)
{
    struct strbuf text = {0};
    for (size_t i = 0; i < MIN(length, LOADED_HEADER_LONGEST_ID); i++)
        strbuf_printf(&text, "%02x", bits[i]);
    return text.data;
}

static char *find_in_notes(const struct process_image *image, uint64_t address, uint64_t length)
{
    struct {
        Elf64_Nhdr header;
        char owner[sizeof ELF_NOTE_GNU];
    } note;
    unsigned char bits[LOADED_HEADER_LONGEST_ID];
    uint64_t at = 0;
    for (int i = 0; i < MOST_NOTES && at < length &&
                    process_image_read(image, address + at, &note, sizeof note);
         i++) {
        const size_t size = MIN(note.header.n_descsz, sizeof bits);
        at += sizeof note.header + core_file_padded(note.header.n_namesz);
        if (note.header.n_type == NT_GNU_BUILD_ID &&
            memcmp(note.owner, ELF_NOTE_GNU, sizeof note.owner) == 0 &&
            process_image_read(image, address + at, bits, size))
            return loaded_header_format_id(bits, size);
        at += core_file_padded(note.header.n_descsz);
    }
    return NULL;
}

char *loaded_header_build_id(const struct process_image *image, const struct mapping *mapping)
{
    const uint64_t start = find_start(image, mapping);
    char *id = NULL;
    Elf64_Phdr segment;
    for (size_t i = 0; !id && read_segment(image, start, i, &segment); i++)
        if (segment.p_type == PT_NOTE)
            id = find_in_notes(image, start + segment.p_offset, segment.p_filesz);
    return id;
}

uint64_t loaded_header_address(const struct process_image *image, const struct mapping *mapping,
                               uint64_t offset)
{
    const uint64_t start = find_start(image, mapping);
    Elf64_Phdr segment;
    for (size_t i = 0; read_segment(image, start, i, &segment); i++)
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
            return offset - segment.p_offset + segment.p_vaddr;
    return offset;
}

bool loaded_header_differs(const struct process_image *image, const struct mapping *mapping,
                           struct byte_span file)
{
    const uint64_t start = find_start(image, mapping);
    Elf64_Ehdr header;
    return start && process_image_read(image, start, &header, sizeof header) &&
           (file.length < sizeof header || memcmp(file.bytes, &header, sizeof header) != 0);
}
