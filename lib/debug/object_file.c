// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/debug/object_file.h"

#include <string.h>

#include "lib/debug/paths.h"
#include "lib/debug/process_image.h"
#include "lib/strbuf.h"

enum {
    LONGEST_BUILD_ID = 64
};

static void load(struct image *image, int found)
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
    if (path && (image->session = dwfl_begin(&callbacks))) {
        image->module = dwfl_report_elf(image->session, path, path, fd, 0, true);
        dwfl_report_end(image->session, NULL, NULL);
    }
    if (!image->module) // else libdw has taken it
        close(fd);
}

static struct image *find_image(struct images *images, const struct batch_crash *crash,
                                const struct batch_file *file)
{
    AUTO_CLOSE int found = paths_find_file(crash, file);
    struct stat status;
    if (found < 0 || fstat(found, &status))
        return NULL;
    struct image *image = images->first;
    while (image && (image->device != status.st_dev || image->inode != status.st_ino))
        image = image->next;
    if (!image) {
        image = xcalloc(1, sizeof *image);
        *image =
            (struct image){.next = images->first, .device = status.st_dev, .inode = status.st_ino};
        images->first = image;
        load(image, found);
    }
    return image->module ? image : NULL;
}

// Steps through the loadable segments, and gives each the address that it has in the image.
static bool next_segment(const struct image *image, int *index, GElf_Phdr *segment)
{
    Dwarf_Addr bias = 0;
    Elf *elf = dwfl_module_getelf(image->module, &bias);
    while (elf && *index < PN_XNUM && gelf_getphdr(elf, (*index)++, segment)) {
        segment->p_vaddr += bias;
        if (segment->p_type == PT_LOAD)
            return true;
    }
    return false;
}

// Going by the offset in the file holds even when a segment was split into many mappings.
static bool address_of_offset(const struct image *image, uint64_t offset, uint64_t *address)
{
    GElf_Phdr segment;
    for (int i = 0; next_segment(image, &i, &segment);) {
        if (offset - segment.p_offset < segment.p_filesz) {
            *address = offset - segment.p_offset + segment.p_vaddr;
            return true;
        }
    }
    return false;
}

bool image_read(const struct image *image, uint64_t address, void *bytes, size_t length)
{
    size_t size = 0;
    const char *file = elf_rawfile(dwfl_module_getelf(image->module, &(Dwarf_Addr){0}), &size);
    GElf_Phdr segment;
    for (int i = 0; file && next_segment(image, &i, &segment);) {
        const uint64_t within = address - segment.p_vaddr;
        const uint64_t offset = segment.p_offset + within;
        if (within < segment.p_filesz && offset < size && length <= size - offset) {
            memcpy(bytes, file + offset, length);
            return true;
        }
    }
    return false;
}

struct place images_locate(struct images *images, const struct batch_crash *crash, uint64_t address)
{
    struct place place = {.mapping = space_mapping(crash, address)};
    if (!place.mapping)
        return place;
    place.address = address - place.mapping->start + place.mapping->offset;
    place.image = find_image(images, crash, &place.mapping->file);
    if (place.image && !address_of_offset(place.image, place.address, &place.address))
        place.image = NULL;
    return place;
}

void images_free(struct images *images)
{
    while (images->first) {
        struct image *image = images->first;
        images->first = image->next;
        symbols_free(&image->symbols);
        dwfl_end(image->session);
        free(image);
    }
}

Dwarf_Frame *image_frame(const struct image *image, uint64_t address)
{
    Dwarf_Frame *frame = NULL;
    Dwarf_Addr bias = 0;
    Dwarf_CFI *table = dwfl_module_eh_cfi(image->module, &bias);
    if (table && !dwarf_cfi_addrframe(table, address - bias, &frame))
        return frame;
    table = dwfl_module_dwarf_cfi(image->module, &bias);
    return table && !dwarf_cfi_addrframe(table, address - bias, &frame) ? frame : NULL;
}

char *image_build_id(const struct image *image)
{
    const unsigned char *bits = NULL;
    GElf_Addr where = 0;
    const int length = dwfl_module_build_id(image->module, &bits, &where);
    struct strbuf text = {0};
    for (int i = 0; i < MIN(length, LONGEST_BUILD_ID); i++)
        strbuf_printf(&text, "%02x", bits[i]);
    return text.data;
}
