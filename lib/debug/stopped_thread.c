// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/debug/stopped_thread.h"

#include <elf.h>
#include <inttypes.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include "lib/cleanup.h"
#include "lib/file.h"
#include "lib/text.h"

enum {
    LARGEST_MAPS = 64 * 1024 * 1024,
    STACK_BYTES = 1024 * 1024,
    RED_ZONE = 128
};

int stopped_thread_read_state(struct thread_state *state, pid_t thread, struct error *error)
{
    uint64_t registers[MACHINE_CORE_REGISTERS] = {0};
    struct iovec room = {registers, sizeof registers};
    siginfo_t info;
    if (!machine_native())
        return error_set(error, "stacks can be read only on x86-64 and aarch64");
    if (ptrace(PTRACE_GETREGSET, thread, (long)NT_PRSTATUS, &room))
        return error_sys(error, "cannot read the registers of thread %d", thread);
    state->flags = THREAD_HAS_REGISTERS;
    machine_native()->take_core_registers(state, registers);
    if (!ptrace(PTRACE_GETSIGINFO, thread, NULL, &info)) {
        state->number = info.si_signo;
        state->code = info.si_code;
        state->address = (uintptr_t)info.si_addr;
        state->flags |= THREAD_HAS_CODE | THREAD_HAS_ADDRESS;
    }
    return 0;
}

static void add_mapping(struct stopped_thread *stopped, const char *line)
{
    struct mapping mapping = {.file = PROCESS_NO_FILE};
    char access[5];
    int name = 0;
    // NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers
    if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %*s %n", &mapping.start,
               &mapping.end, access, &mapping.offset, &name) != 4)
        return;
    mapping.access = (strchr(access, 'r') ? MAPPING_READ : 0u) |
                     (strchr(access, 'w') ? MAPPING_WRITE : 0u) |
                     (strchr(access, 'x') ? MAPPING_EXECUTE : 0u);
    mapping.is_vdso = !strcmp(line + name, "[vdso]");
    if (line[name] == '/')
        mapping.file.path = line + name;
    mapping.file.deleted = text_ends_with(line, " (deleted)");
    VECTOR_PUSH(&stopped->mappings, mapping);
}

int stopped_thread_read_mappings(struct stopped_thread *stopped, pid_t thread, struct error *error)
{
    AUTO_FREE char *maps = xasprintf("/proc/%d/maps", thread);
    AUTO_FREE char *root = xasprintf("/proc/%d/root", thread);
    stopped->maps_text = file_read(AT_FDCWD, maps, LARGEST_MAPS, NULL, error);
    if (!stopped->maps_text)
        return -1;
    for (char *rest = stopped->maps_text; rest;)
        add_mapping(stopped, strsep(&rest, "\n"));
    stopped->image.mappings = stopped->mappings.items;
    stopped->image.mapping_count = stopped->mappings.count;
    stopped->image.root.fd = open(root, O_PATH | O_CLOEXEC);
    return 0;
}

// After an overflow the stack pointer lies below the stack, so take the next memory above it.
static void read_stack(struct stopped_thread *stopped, pid_t thread)
{
    const uint64_t lowest = stopped->state.sp - RED_ZONE;
    VECTOR_FOREACH(mapping, &stopped->mappings) {
        if (mapping->end <= stopped->state.sp || !(mapping->access & MAPPING_WRITE))
            continue;
        const uint64_t start = MAX(lowest, mapping->start);
        const size_t wanted = MIN(mapping->end - start, STACK_BYTES);
        stopped->stack_bytes = xcalloc(wanted, 1);
        const struct iovec here = {stopped->stack_bytes, wanted};
        // NOLINTNEXTLINE(performance-no-int-to-ptr): an address of the other process
        const struct iovec there = {(void *)(uintptr_t)start, wanted};
        const ssize_t length = process_vm_readv(thread, &here, 1, &there, 1, 0);
        stopped->stack =
            (struct memory_piece){start, {stopped->stack_bytes, (size_t)MAX(length, 0)}};
        stopped->image.memory = &stopped->stack;
        stopped->image.memory_count = 1;
        return;
    }
}

int stopped_thread_read(struct stopped_thread *stopped, pid_t thread, struct error *error)
{
    if (stopped_thread_read_state(&stopped->state, thread, error) ||
        stopped_thread_read_mappings(stopped, thread, error))
        return -1;
    read_stack(stopped, thread);
    return 0;
}

void stopped_thread_free(struct stopped_thread *stopped)
{
    cleanup_close(&stopped->image.root.fd);
    VECTOR_FREE(&stopped->mappings);
    free(stopped->maps_text);
    free(stopped->stack_bytes);
}
