// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/debug/object_file.h"

#include <fcntl.h>
#include <string.h>

#include "lib/cleanup.h"
#include "lib/debug/container_image.h"
#include "lib/debug/loaded_header.h"
#include "lib/debug/paths.h"
#include "lib/debug/process_image.h"

#define MOST_UNPACKED_BYTES (UINT64_C(1) << 30)

static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};

static void load(const struct object_cache *objects, struct object_file *object, int found)
{
    struct stat status;
    // Separate debug files are looked for beside this path.
    AUTO_FREE char *path = paths_of(found);
    const int fd = paths_reopen(found, &status);
    // With this set, libdw would ask a server for them, and wait.
    if (!objects->may_ask_servers)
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

// Finds or adds the entry. Returns whether it is new.
static bool find_entry(struct object_cache *objects, const char *key, struct object_file **object)
{
    for (*object = objects->first; *object; *object = (*object)->next)
        if (!strcmp((*object)->key, key))
            return false;
    *object = xcalloc(1, sizeof **object);
    **object = (struct object_file){.next = objects->first, .key = xstrdup(key)};
    objects->first = *object;
    return true;
}

static struct object_file *open_found(struct object_cache *objects, int found)
{
    struct stat status;
    if (found < 0 || fstat(found, &status))
        return NULL;
    AUTO_FREE char *key = xasprintf("%jx %jx", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    struct object_file *object = NULL;
    if (find_entry(objects, key, &object))
        load(objects, object, found);
    return object->module ? object : NULL;
}

static struct object_file *open_in_container(struct object_cache *objects, const char *container,
                                             const struct process_file *file)
{
    AUTO_FREE char *key = xasprintf("%s\n%s", container, file->path);
    struct object_file *object = NULL;
    if (find_entry(objects, key, &object)) {
        uint64_t room = MOST_UNPACKED_BYTES - objects->unpacked_bytes;
        AUTO_CLOSE int found = container_image_open(container, file->path, &room);
        objects->unpacked_bytes = MOST_UNPACKED_BYTES - room;
        load(objects, object, found);
    }
    return object->module ? object : NULL;
}

// A file of a container that is held open came from the host, and not from the image.
struct object_file *object_cache_open(struct object_cache *objects,
                                      const struct process_image *image,
                                      const struct process_file *file)
{
    struct object_file *object = image->container && file->fd < 0 && !file->deleted
                                     ? open_in_container(objects, image->container, file)
                                     : NULL;
    AUTO_CLOSE int found = object ? -1 : paths_find_file(image, file);
    return object ? object : open_found(objects, found);
}

static struct object_file *if_built_as(struct object_file *object, const char *build_id)
{
    AUTO_FREE char *own = object ? object_file_build_id(object) : NULL;
    return own && !strcmp(own, build_id) ? object : NULL;
}

struct object_file *object_cache_open_path(struct object_cache *objects, const char *path,
                                           const char *build_id)
{
    AUTO_CLOSE int found = open(path, O_PATH | O_CLOEXEC);
    return if_built_as(open_found(objects, found), build_id);
}

// libdw's searches take a module, so this makes one that has only the build id.
static int search_by_build_id(const char *build_id)
{
    unsigned char bits[LOADED_HEADER_LONGEST_ID];
    const size_t length = strlen(build_id) / 2;
    if (length < 2 || length > sizeof bits || build_id[strspn(build_id, "0123456789abcdef")])
        return -1;
    for (size_t i = 0; i < length; i++)
        bits[i] =
            (unsigned char)strtoul((char[]){build_id[2 * i], build_id[2 * i + 1], 0}, NULL, 16);
    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *module = session ? dwfl_report_module(session, build_id, 0, 1) : NULL;
    int fd = -1;
    if (module && dwfl_module_report_build_id(module, bits, length, 0) == 0) {
        AUTO_FREE char *name = NULL;
        Elf *elf = NULL;
        fd = dwfl_standard_find_debuginfo(module, NULL, build_id, 0, NULL, NULL, 0, &name);
        if (fd < 0)
            fd = dwfl_build_id_find_elf(module, NULL, build_id, 0, &name, &elf);
        elf_end(elf);
    }
    dwfl_end(session);
    return fd;
}

struct object_file *object_cache_open_build_id(struct object_cache *objects, const char *build_id)
{
    AUTO_FREE char *key = xasprintf("#%s", build_id);
    struct object_file *object = NULL;
    if (find_entry(objects, key, &object)) {
        AUTO_CLOSE int found = search_by_build_id(build_id);
        load(objects, object, found);
    }
    return object->module ? if_built_as(object, build_id) : NULL;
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
    if (!place.object)
        place.address = loaded_header_address(image, place.mapping, place.address);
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
        free(object->key);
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
    return loaded_header_format_id(bits, (size_t)MAX(length, 0));
}

bool object_file_is_loaded(const struct object_file *object, const struct process_image *image,
                           const struct mapping *mapping)
{
    size_t size = 0;
    const char *file = elf_rawfile(dwfl_module_getelf(object->module, &(Dwarf_Addr){0}), &size);
    return !file || !loaded_header_differs(image, mapping, (struct byte_span){file, size});
}
