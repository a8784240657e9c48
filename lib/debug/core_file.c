// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/debug/core_file.h"

#include <elf.h>
#include <string.h>
#include <sys/procfs.h>

#include "lib/file.h"

// libelf is no help here: it hides the headers of a truncated file, which are the ones we want.

enum {
    MOST_SEGMENTS = 1 << 20,
    NOTES_BEFORE_PROCESS = 4 // the kernel puts the process's note second
};

static bool read_at(int fd, void *bytes, size_t length, uint64_t offset)
{
    return offset <= INT64_MAX / 2 &&
           file_pread_all(fd, bytes, length, (off_t)offset) == (ssize_t)length;
}

static int64_t read_pid(int fd, uint64_t offset)
{
    Elf64_Nhdr note;
    for (int i = 0; i < NOTES_BEFORE_PROCESS && read_at(fd, &note, sizeof note, offset); i++) {
        struct elf_prpsinfo process;
        offset += sizeof note + core_file_padded(note.n_namesz);
        if (note.n_type == NT_PRPSINFO && read_at(fd, &process, sizeof process, offset))
            return process.pr_pid;
        offset += core_file_padded(note.n_descsz);
    }
    return -1;
}

// With 65,535 segments or more, the count is in a section header at the file's very end.
static uint64_t count_segments(int fd, const Elf64_Ehdr *header)
{
    Elf64_Shdr section;
    if (header->e_phnum == PN_XNUM && read_at(fd, &section, sizeof section, header->e_shoff))
        return MIN(section.sh_info, MOST_SEGMENTS);
    return header->e_phnum;
}

static void extend_size(struct core_file *core, uint64_t offset, uint64_t length)
{
    if (length && offset <= INT64_MAX && length <= INT64_MAX - offset)
        core->whole_size = MAX(core->whole_size, offset + length);
}

bool core_file_read(struct core_file *core, int fd)
{
    Elf64_Ehdr header;
    *core = (struct core_file){.pid = -1};
    if (!read_at(fd, &header, sizeof header, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) ||
        header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_type != ET_CORE)
        return false;

    const uint64_t count = count_segments(fd, &header);
    extend_size(core, header.e_phoff, count * sizeof(Elf64_Phdr));
    extend_size(core, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    for (uint64_t i = 0; i < count; i++) {
        Elf64_Phdr segment;
        if (!read_at(fd, &segment, sizeof segment, header.e_phoff + i * sizeof segment))
            break;
        extend_size(core, segment.p_offset, segment.p_filesz);
        if (segment.p_type == PT_NOTE && core->pid < 0)
            core->pid = read_pid(fd, segment.p_offset);
    }
    return true;
}
