// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/debug/symbols.h"

#include <dwarf.h>
#include <string.h>

#include "lib/debug/demangle.h"
#include "lib/macros.h"

enum {
    MOST_SCOPES = 16,
    DEEPEST_NESTING = 64
};

// The functions that hold an address, outermost first.
struct scopes {
    Dwarf_Die items[MOST_SCOPES];
    size_t count;
};

// Clang writes no .debug_aranges, without which libdw before 0.191 finds no unit.
static Dwarf_Die *find_unit(Dwfl_Module *module, uint64_t address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);
    if (unit && dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));)
        if (dwarf_haspc(unit, address - *bias) > 0)
            break;
    return unit;
}

// dwarf_getscopes() misses a function that is nested in one that does not hold its code, as
// OpenMP's regions and Fortran's contained procedures are.
static bool find_scopes(Dwarf_Die *parent, Dwarf_Addr address, struct scopes *scopes, int depth)
{
    Dwarf_Die child;
    if (depth > DEEPEST_NESTING || dwarf_child(parent, &child))
        return false;
    do {
        const int tag = dwarf_tag(&child);
        const bool holds = (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) &&
                           dwarf_haspc(&child, address) > 0;
        if (holds && tag == DW_TAG_subprogram)
            scopes->count = 0;
        if (holds && scopes->count < MOST_SCOPES)
            scopes->items[scopes->count++] = child;
        if (find_scopes(&child, address, scopes, depth + 1) || holds)
            return true;
    } while (!dwarf_siblingof(&child, &child));
    return false;
}

static const char *text_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) ? 0 : value;
}

static char *name_of(Dwarf_Die *function)
{
    const char *name = text_attribute(function, DW_AT_linkage_name);
    return demangle(name ? name : text_attribute(function, DW_AT_name));
}

static char *full_path(Dwarf_Die *unit, const char *file)
{
    const char *directory = text_attribute(unit, DW_AT_comp_dir);
    if (file && *file != '/' && directory && *directory == '/')
        return xasprintf("%s/%s", directory, file);
    return xstrdup(file);
}

// The place from which a function was inlined.
static struct symbol call_site(Dwarf_Die *unit, Dwarf_Die *inlined)
{
    Dwarf_Files *files = NULL;
    const Dwarf_Word index = number_attribute(inlined, DW_AT_call_file);
    const char *file =
        dwarf_getsrcfiles(unit, &files, NULL) ? NULL : dwarf_filesrc(files, index, NULL, NULL);
    return (struct symbol){.file = full_path(unit, file),
                           .line = (int)(number_attribute(inlined, DW_AT_call_line) & INT32_MAX)};
}

static struct symbol source_line(Dwarf_Die *unit, Dwarf_Addr address)
{
    struct symbol symbol = {0};
    Dwarf_Line *line = dwarf_getsrc_die(unit, address);
    if (line && !dwarf_lineno(line, &symbol.line))
        symbol.file = full_path(unit, dwarf_linesrc(line, NULL, NULL));
    return symbol;
}

// libdw falls back on the nearest label of no size, which in a stripped file is usually wrong.
static char *name_from_table(Dwfl_Module *module, uint64_t address)
{
    GElf_Off offset = 0;
    GElf_Sym entry;
    const char *name = dwfl_module_addrinfo(module, address, &offset, &entry, NULL, NULL, NULL);
    return name && (entry.st_size || GELF_ST_TYPE(entry.st_info) == STT_FUNC) ? demangle(name)
                                                                              : NULL;
}

static void look_up(struct symbol_chain *chain, Dwfl_Module *module, bool with_lines)
{
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = with_lines ? find_unit(module, chain->address, &bias) : NULL;
    struct scopes scopes = {0};
    struct symbol symbol = {0};
    if (unit) {
        symbol = source_line(unit, chain->address - bias);
        find_scopes(unit, chain->address - bias, &scopes, 0);
    }
    for (size_t i = scopes.count; i-- > 1;) {
        symbol.function = name_of(&scopes.items[i]);
        VECTOR_PUSH(&chain->links, symbol);
        symbol = call_site(unit, &scopes.items[i]);
    }
    symbol.function = name_from_table(module, chain->address);
    if (!symbol.function && scopes.count)
        symbol.function = name_of(&scopes.items[0]);
    VECTOR_PUSH(&chain->links, symbol);
}

const struct symbol_chain *symbols_at(struct symbols *symbols, Dwfl_Module *module,
                                      uint64_t address, bool with_lines)
{
    VECTOR_FOREACH(chain, &symbols->known)
        if (chain->address == address)
            return chain;
    VECTOR_PUSH(&symbols->known, (struct symbol_chain){.address = address});
    struct symbol_chain *chain = &symbols->known.items[symbols->known.count - 1];
    look_up(chain, module, with_lines);
    return chain;
}

uint64_t symbols_find(struct symbols *symbols, Dwfl_Module *module, const char *name)
{
    VECTOR_FOREACH(known, &symbols->named)
        if (!strcmp(known->name, name))
            return known->address;
    uint64_t found = 0;
    for (int i = dwfl_module_getsymtab(module); !found && i-- > 0;) {
        GElf_Sym entry;
        GElf_Addr address = 0;
        const char *other = dwfl_module_getsym_info(module, i, &entry, &address, NULL, NULL, NULL);
        if (other && entry.st_shndx != SHN_UNDEF && !strcmp(other, name))
            found = address;
    }
    VECTOR_PUSH(&symbols->named, (struct named_address){name, found});
    return found;
}

void symbols_free(struct symbols *symbols)
{
    VECTOR_FREE(&symbols->named);
    VECTOR_FOREACH(chain, &symbols->known) {
        VECTOR_FOREACH(link, &chain->links) {
            free(link->function);
            free(link->file);
        }
        VECTOR_FREE(&chain->links);
    }
    VECTOR_FREE(&symbols->known);
}
