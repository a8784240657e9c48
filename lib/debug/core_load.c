// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/debug/core_load.h"

#include <elf.h>
#include <string.h>
#include <sys/mman.h>

#include "lib/cleanup.h"
#include "lib/debug/core_file.h"
#include "lib/debug/paths.h"
#include "lib/text.h"

enum {
    X86_64_FS_BASE = 21 // in struct user_regs_struct
};

// The start of struct elf_prstatus, which is the same on both machines.
struct thread_note {
    char signal[32];
    uint32_t tid;
    char family_and_times[76];
    uint64_t registers[MACHINE_CORE_REGISTERS];
};

// The start of struct elf_prpsinfo.
struct process_note {
    char state_and_owner[24];
    uint32_t pid;
};

struct signal_note {
    int32_t number, error, code, padding;
    union {
        uint64_t address;
        struct {
            uint32_t pid, uid;
        };
    };
};

// The part of `bytes` from `offset` that is there, up to `length`.
static struct byte_span slice(struct byte_span bytes, uint64_t offset, uint64_t length)
{
    offset = MIN(offset, bytes.length);
    return (struct byte_span){bytes.bytes + offset, MIN(length, bytes.length - offset)};
}

static bool copy(struct byte_span bytes, uint64_t offset, void *to, size_t length)
{
    const struct byte_span part = slice(bytes, offset, length);
    memcpy(to, part.bytes, part.length);
    return part.length == length;
}

// The next note of a type, or nothing. Moves *notes past it.
static struct byte_span take_note(struct byte_span *notes, uint32_t type)
{
    Elf64_Nhdr note;
    while (copy(*notes, 0, &note, sizeof note)) {
        const uint64_t offset = sizeof note + core_file_padded(note.n_namesz);
        const struct byte_span body = slice(*notes, offset, note.n_descsz);
        *notes = slice(*notes, offset + core_file_padded(note.n_descsz), notes->length);
        if (note.n_type == type)
            return body;
    }
    return slice(*notes, 0, 0);
}

// The first note of a type, or nothing. The thread that crashed is the first.
static struct byte_span find_note(struct byte_span notes, uint32_t type)
{
    return take_note(&notes, type);
}

static void add_segment(struct loaded_core *core, struct byte_span file, const Elf64_Phdr *segment)
{
    const uint32_t flags = segment->p_flags;
    VECTOR_PUSH(&core->mappings, (struct mapping){
                                     .start = segment->p_vaddr,
                                     .end = segment->p_vaddr + segment->p_memsz,
                                     .access = (flags & PF_R ? MAPPING_READ : 0u) |
                                               (flags & PF_W ? MAPPING_WRITE : 0u) |
                                               (flags & PF_X ? MAPPING_EXECUTE : 0u),
                                     .file = PROCESS_NO_FILE,
                                 });
    const struct memory_piece piece = {segment->p_vaddr,
                                       slice(file, segment->p_offset, segment->p_filesz)};
    if (flags & PF_W)
        VECTOR_PUSH(&core->memory, piece);
    else if (piece.data.length)
        VECTOR_PUSH(&core->constants, piece);
}

// NT_FILE is a count and a page size, then each mapping's start, end and page, then their names.
static void name_mappings(struct loaded_core *core, struct byte_span note)
{
    uint64_t head[2];
    uint64_t entry[3];
    if (!copy(note, 0, head, sizeof head) || head[0] > note.length / sizeof entry)
        return;
    struct byte_span names = slice(note, sizeof head + head[0] * sizeof entry, note.length);
    size_t next = 0;
    for (uint64_t i = 0; i < head[0] && memchr(names.bytes, '\0', names.length) &&
                         copy(note, sizeof head + i * sizeof entry, entry, sizeof entry);
         i++) {
        while (next < core->mappings.count && core->mappings.items[next].start < entry[0])
            next++;
        if (next < core->mappings.count && core->mappings.items[next].start == entry[0]) {
            struct mapping *mapping = &core->mappings.items[next];
            mapping->offset = entry[2] * head[1];
            mapping->file.path = names.bytes;
            mapping->file.deleted = text_ends_with(names.bytes, " (deleted)");
        }
        names = slice(names, strlen(names.bytes) + 1, names.length);
    }
}

static void use_auxiliary_vector(struct loaded_core *core, struct byte_span note)
{
    uint64_t pair[2];
    for (uint64_t offset = 0; copy(note, offset, pair, sizeof pair); offset += sizeof pair) {
        if (pair[0] == AT_RANDOM) // which lies at the top of the first thread's stack
            core->stack_start = pair[1];
        if (pair[0] != AT_SYSINFO_EHDR && pair[0] != AT_ENTRY)
            continue;
        VECTOR_FOREACH(mapping, &core->mappings) {
            if (pair[1] < mapping->start || pair[1] >= mapping->end)
                continue;
            if (pair[0] == AT_SYSINFO_EHDR)
                mapping->is_vdso = true;
            else if (*mapping->file
                          .path) // the process may have run another program since its start
                core->executable = mapping->file;
        }
    }
}

static bool take_signal(struct loaded_core *core, struct byte_span notes,
                        const struct machine *machine)
{
    struct thread_note thread = {0};
    struct signal_note signal;
    const struct byte_span status = find_note(notes, NT_PRSTATUS);
    copy(status, 0, &thread, sizeof thread);
    if (!copy(find_note(notes, NT_SIGINFO), 0, &signal, sizeof signal) || !status.length)
        return false;
    struct process_note process = {0};
    copy(find_note(notes, NT_PRPSINFO), 0, &process, sizeof process);
    core->pid = process.pid;
    core->tid = thread.tid;
    core->thread = (struct thread_state){
        .number = signal.number,
        .code = signal.code,
        .flags = THREAD_HAS_CODE | THREAD_HAS_ADDRESS | THREAD_HAS_REGISTERS,
        .address = signal.address,
    };
    machine->take_core_registers(&core->thread, thread.registers);
    if (machine->elf_id == EM_X86_64)
        core->thread_pointer = thread.registers[X86_64_FS_BASE];
    else
        copy(find_note(notes, NT_ARM_TLS), 0, &core->thread_pointer, sizeof core->thread_pointer);
    core->is_sent = signal.code <= 0;
    core->sender_pid = signal.pid;
    core->sender_uid = signal.uid;
    return true;
}

static void take_other_threads(struct loaded_core *core, struct byte_span notes,
                               const struct machine *machine)
{
    take_note(&notes, NT_PRSTATUS);
    for (struct byte_span status; (status = take_note(&notes, NT_PRSTATUS)).length;) {
        struct thread_note note = {0};
        copy(status, 0, &note, sizeof note);
        struct core_thread thread = {note.tid, {.flags = THREAD_HAS_REGISTERS}};
        machine->take_core_registers(&thread.state, note.registers);
        VECTOR_PUSH(&core->other_threads, thread);
    }
}

bool core_load_bytes(struct loaded_core *core, struct byte_span file, const struct machine *machine)
{
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    struct byte_span notes = slice(file, 0, 0);
    if (!machine || !copy(file, 0, &header, sizeof header) || header.e_machine != machine->elf_id)
        return false;
    for (uint64_t i = 0; i < header.e_phnum &&
                         copy(file, header.e_phoff + i * sizeof segment, &segment, sizeof segment);
         i++) {
        if (segment.p_type == PT_NOTE)
            notes = slice(file, segment.p_offset, segment.p_filesz);
        else if (segment.p_type == PT_LOAD)
            add_segment(core, file, &segment);
    }
    core->executable = PROCESS_NO_FILE;
    core->image = (struct process_image){.root = PROCESS_NO_FILE,
                                         .mappings = core->mappings.items,
                                         .mapping_count = core->mappings.count,
                                         .memory = core->memory.items,
                                         .memory_count = core->memory.count};
    name_mappings(core, find_note(notes, NT_FILE));
    use_auxiliary_vector(core, find_note(notes, NT_AUXV));
    take_other_threads(core, notes, machine);
    return take_signal(core, notes, machine);
}

bool core_load(struct loaded_core *core, int found, const struct machine *machine)
{
    struct stat status;
    AUTO_CLOSE int fd = paths_reopen(found, &status);
    // Mapped, since only a few pages of perhaps many gigabytes are needed.
    void *bytes =
        fd < 0 ? MAP_FAILED : mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (bytes == MAP_FAILED)
        return false;
    core->bytes = bytes;
    core->size = (size_t)status.st_size;
    return core_load_bytes(core, (struct byte_span){bytes, core->size}, machine);
}

void core_load_free(struct loaded_core *core)
{
    VECTOR_FREE(&core->mappings);
    VECTOR_FREE(&core->memory);
    VECTOR_FREE(&core->other_threads);
    VECTOR_FREE(&core->constants);
    if (core->bytes)
        munmap(core->bytes, core->size);
}
