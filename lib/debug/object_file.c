// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/debug/object_file.h"

#include <string.h>

#include "lib/debug/paths.h"
#include "lib/debug/process_image.h"
#include "lib/strbuf.h"

enum {
    LONGEST_BUILD_ID = 64
};

static void load(struct object_file *object, int found)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
    struct stat status;
    // Separate debug files are looked for beside this path.
    AUTO_FREE char *path = paths_of(found);
    const int fd = paths_reopen(found, &status);
    // With this set, libdw would ask a server for them, and wait.
    unsetenv("DEBUGINFOD_URLS");
    if (fd < 0)
        return;
    if (path && (object->session = dwfl_begin(&callbacks))) {
        object->module = dwfl_report_elf(object->session, path, path, fd, 0, true);
        dwfl_report_end(object->session, NULL, NULL);
    }
    if (!object->module) // else libdw has taken it
        close(fd);
}

struct object_file *object_cache_open(struct object_cache *objects,
                                      const struct process_image *image,
                                      const struct process_file *file)
{
    AUTO_CLOSE int found = paths_find_file(image, file);
    struct stat status;
    if (found < 0 || fstat(found, &status))
        return NULL;
    struct object_file *object = objects->first;
    while (object && (object->device != status.st_dev || object->inode != status.st_ino))
        object = object->next;
    if (!object) {
        object = xcalloc(1, sizeof *object);
        *object = (struct object_file){
            .next = objects->first, .device = status.st_dev, .inode = status.st_ino};
        objects->first = object;
        load(object, found);
    }
    return object->module ? object : NULL;
}

// Steps through the loadable segments, and gives each the address that it has in the object.
static bool next_segment(const struct object_file *object, int *index, GElf_Phdr *segment)
{
    Dwarf_Addr bias = 0;
    Elf *elf = dwfl_module_getelf(object->module, &bias);
    while (elf && *index < PN_XNUM && gelf_getphdr(elf, (*index)++, segment)) {
        segment->p_vaddr += bias;
        if (segment->p_type == PT_LOAD)
            return true;
    }
    return false;
}

// Going by the offset in the file holds even when a segment was split into many mappings.
static bool address_of_offset(const struct object_file *object, uint64_t offset, uint64_t *address)
{
    GElf_Phdr segment;
    for (int i = 0; next_segment(object, &i, &segment);) {
        if (offset - segment.p_offset < segment.p_filesz) {
            *address = offset - segment.p_offset + segment.p_vaddr;
            return true;
        }
    }
    return false;
}

bool object_file_read(const struct object_file *object, uint64_t address, void *bytes,
                      size_t length)
{
    size_t size = 0;
    const char *file = elf_rawfile(dwfl_module_getelf(object->module, &(Dwarf_Addr){0}), &size);
    GElf_Phdr segment;
    for (int i = 0; file && next_segment(object, &i, &segment);) {
        const uint64_t within = address - segment.p_vaddr;
        const uint64_t offset = segment.p_offset + within;
        if (within < segment.p_filesz && offset < size && length <= size - offset) {
            memcpy(bytes, file + offset, length);
            return true;
        }
    }
    return false;
}

struct code_place object_cache_locate(struct object_cache *objects,
                                      const struct process_image *image, uint64_t address)
{
    struct code_place place = {.mapping = process_image_mapping(image, address)};
    if (!place.mapping)
        return place;
    place.address = address - place.mapping->start + place.mapping->offset;
    place.object = object_cache_open(objects, image, &place.mapping->file);
    if (place.object && !address_of_offset(place.object, place.address, &place.address))
        place.object = NULL;
    return place;
}

const struct symbol_chain *code_place_symbols(const struct code_place *place)
{
    const char *name = mapping_code_name(place->mapping);
    if (!name || !place->object)
        return NULL;
    // The C library's lines help no one, and unpacking them takes longer than all the rest.
    return symbols_at(&place->object->symbols, place->object->module, place->address,
                      !paths_is_c_library(name));
}

void object_cache_free(struct object_cache *objects)
{
    while (objects->first) {
        struct object_file *object = objects->first;
        objects->first = object->next;
        symbols_free(&object->symbols);
        dwfl_end(object->session);
        free(object);
    }
}

Dwarf_Frame *object_file_frame(const struct object_file *object, uint64_t address)
{
    Dwarf_Frame *frame = NULL;
    Dwarf_Addr bias = 0;
    Dwarf_CFI *table = dwfl_module_eh_cfi(object->module, &bias);
    if (table && !dwarf_cfi_addrframe(table, address - bias, &frame))
        return frame;
    table = dwfl_module_dwarf_cfi(object->module, &bias);
    return table && !dwarf_cfi_addrframe(table, address - bias, &frame) ? frame : NULL;
}

char *object_file_build_id(const struct object_file *object)
{
    const unsigned char *bits = NULL;
    GElf_Addr where = 0;
    const int length = dwfl_module_build_id(object->module, &bits, &where);
    struct strbuf text = {0};
    for (int i = 0; i < MIN(length, LONGEST_BUILD_ID); i++)
        strbuf_printf(&text, "%02x", bits[i]);
    return text.data;
}
