// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/cli/site/release.h"

#include <link.h>
#include <string.h>

#include "lib/child.h"
#include "lib/file.h"
#include "lib/number.h"

#define SYMBOL "plugin_version"

enum {
    SLURMD_TIMEOUT_MS = 3000
};

static bool read_at(int fd, void *bytes, size_t length, uint64_t offset)
{
    return offset <= INT32_MAX &&
           file_pread_all(fd, bytes, length, (off_t)offset) == (ssize_t)length;
}

static bool read_section(int fd, const ElfW(Ehdr) * header, size_t index, ElfW(Shdr) * section)
{
    return index < header->e_shnum &&
           read_at(fd, section, sizeof *section, header->e_shoff + index * sizeof *section);
}

static bool find_symbol(int fd, const ElfW(Ehdr) * header, ElfW(Sym) * symbol)
{
    ElfW(Shdr) symbols = {0};
    ElfW(Shdr) names;
    for (size_t i = 0; symbols.sh_type != SHT_DYNSYM; i++)
        if (!read_section(fd, header, i, &symbols))
            return false;
    if (!read_section(fd, header, symbols.sh_link, &names))
        return false;
    for (size_t at = 0;
         at < symbols.sh_size && read_at(fd, symbol, sizeof *symbol, symbols.sh_offset + at);
         at += sizeof *symbol) {
        char name[sizeof SYMBOL];
        if (read_at(fd, name, sizeof name, names.sh_offset + symbol->st_name) &&
            memcmp(name, SYMBOL, sizeof name) == 0)
            return true;
    }
    return false;
}

int release_of_plugin(const char *path, struct slurm_release *release, struct error *error)
{
    struct stat status;
    AUTO_CLOSE int fd = file_open_regular(AT_FDCWD, path, 0, &status, error);
    if (fd < 0)
        return -1;
    ElfW(Ehdr) header;
    ElfW(Sym) symbol;
    ElfW(Shdr) section;
    uint32_t version;
    if (!read_at(fd, &header, sizeof header, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        !find_symbol(fd, &header, &symbol) ||
        !read_section(fd, &header, symbol.st_shndx, &section) ||
        !read_at(fd, &version, sizeof version,
                 section.sh_offset + symbol.st_value - section.sh_addr))
        return error_set(error, "%s is not a Slurm plugin for this machine", path);
    *release = (struct slurm_release){version >> 16 & 0xff, version >> 8 & 0xff};
    return 0;
}

int release_of_slurmd(struct slurm_release *release, struct error *error)
{
    static const char *const programs[] = {"slurmd", SLURM_PREFIX "/sbin/slurmd",
                                           "/usr/sbin/slurmd"};
    for (size_t i = 0; i < ARRAY_SIZE(programs); i++) {
        AUTO_STRBUF struct strbuf out = {0};
        if (child_run_program((const char *[]){programs[i], "-V", NULL}, SLURMD_TIMEOUT_MS, &out) <
            0)
            continue;
        const char *cursor = strpbrk(strbuf_text(&out), "0123456789");
        uint64_t year;
        uint64_t month;
        if (cursor && number_scan(&cursor, 255, &year) && *cursor++ == '.' &&
            number_scan(&cursor, 12, &month)) {
            *release = (struct slurm_release){(unsigned)year, (unsigned)month};
            return 0;
        }
    }
    return error_set(error, "`slurmd -V` gave no version to compare it with");
}
