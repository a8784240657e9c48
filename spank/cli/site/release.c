// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/cli/site/release.h"

#include <link.h>
#include <string.h>

#include "lib/child.h"
#include "lib/file.h"
#include "lib/number.h"
#include "spank/protocol/releases.h"

enum {
    SLURMD_TIMEOUT_MS = 3000,
    LONGEST_SYMBOL = 32,
    MOST_KNOWN_RELEASES = 64,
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

static bool find_symbol(int fd, const ElfW(Ehdr) * header, const char *wanted, ElfW(Sym) * symbol)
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
        char name[LONGEST_SYMBOL] = "";
        if (read_at(fd, name, strlen(wanted) + 1, names.sh_offset + symbol->st_name) &&
            memcmp(name, wanted, strlen(wanted) + 1) == 0)
            return true;
    }
    return false;
}

// Returns how many bytes of the variable it has read.
static size_t read_variable(int fd, const char *name, void *value, size_t most)
{
    ElfW(Ehdr) header;
    ElfW(Sym) symbol;
    ElfW(Shdr) section;
    if (!read_at(fd, &header, sizeof header, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        !find_symbol(fd, &header, name, &symbol) ||
        !read_section(fd, &header, symbol.st_shndx, &section))
        return 0;
    const size_t size = MIN(symbol.st_size, most);
    return read_at(fd, value, size, section.sh_offset + symbol.st_value - section.sh_addr) ? size
                                                                                           : 0;
}

int release_of_plugin(const char *path, struct slurm_release *release, struct error *error)
{
    struct stat status;
    AUTO_CLOSE int fd = file_open_regular(AT_FDCWD, path, 0, &status, error);
    uint32_t version = 0;
    if (fd < 0)
        return -1;
    if (read_variable(fd, "plugin_version", &version, sizeof version) != sizeof version)
        return error_set(error, "%s is not a Slurm plugin for this machine", path);
    *release = (struct slurm_release){version >> 16 & 0xff, version >> 8 & 0xff};
    return 0;
}

bool release_is_known_to(const char *path, struct slurm_release release)
{
    struct stat status;
    struct known_release known[MOST_KNOWN_RELEASES] = {0};
    AUTO_CLOSE int fd = file_open_regular(AT_FDCWD, path, 0, &status, NULL);
    const size_t count =
        read_variable(fd, KNOWN_RELEASES_SYMBOL, known, sizeof known) / sizeof *known;
    for (size_t i = 0; i < count; i++)
        if (known[i].year == release.year && known[i].month == release.month)
            return true;
    return false;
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
