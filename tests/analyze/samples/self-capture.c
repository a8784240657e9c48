// SPDX-License-Identifier: GPL-2.0-or-later
// Faults, aborts in its handler, and from the handler of that writes a batch with an event of
// itself to stdout. It gives crashlog-analyze a real stack and signal frame without BPF or root.
#define _GNU_SOURCE
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#include "spank/protocol/event.h"

static FILE *chunks;

static void add_chunk(uint32_t type, uint64_t address, const void *bytes, size_t length)
{
    fwrite(&(struct event_chunk){type, length, address}, sizeof(struct event_chunk), 1, chunks);
    fwrite(bytes, 1, length, chunks);
    fwrite(&(uint64_t){0}, 1, EVENT_PADDING(length), chunks);
}

static void add_mappings_and_stack(uint64_t sp)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    for (char line[4096], access[5]; fgets(line, sizeof line, maps);) {
        struct {
            struct event_mapping head;
            char path[4096];
        } mapping = {.head = {.access = MAPPING_READ | MAPPING_EXECUTE, .file.fd = -1}};
        sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %*s %[^\n]", &mapping.head.start,
               &mapping.head.end, access, &mapping.head.offset, mapping.path);
        mapping.head.is_vdso = mapping.path[0] != '/';
        if (access[2] == 'x')
            add_chunk(EVENT_CHUNK_MAPPING, 0, &mapping,
                      sizeof mapping.head + strlen(mapping.path) + 1);
        if (sp >= mapping.head.start && sp < mapping.head.end)
            add_chunk(EVENT_CHUNK_MEMORY, sp, (void *)sp, mapping.head.end - sp);
    }
}

static struct thread_state registers_of(const mcontext_t *context)
{
    struct thread_state signal = {
        .number = SIGABRT, .code = SI_TKILL, .flags = THREAD_HAS_CODE | THREAD_HAS_REGISTERS};
#ifdef __aarch64__
    memcpy(signal.registers, context->regs, sizeof context->regs);
    signal.sp = signal.registers[31] = context->sp;
    signal.pc = context->pc;
#else
    const int order[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP};
    for (int i = 0; i < 16; i++)
        signal.registers[i] = context->gregs[i < 8 ? order[i] : REG_R8 + i - 8];
    signal.sp = context->gregs[REG_RSP];
    signal.pc = signal.registers[16] = context->gregs[REG_RIP];
#endif
    return signal;
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)info;
    if (number == SIGSEGV)
        abort();
    char *bytes;
    size_t length;
    struct event event = {.layer = EVENT_LAYER_BPF,
                          .sender.origin = EVENT_FROM_SELF,
                          .fatal = registers_of(&((ucontext_t *)context)->uc_mcontext)};
    chunks = open_memstream(&bytes, &length);
    add_mappings_and_stack(event.fatal.sp);
    fclose(chunks);
    event.size = sizeof event + length;
    fwrite(&(struct event_step){.magic = EVENT_MAGIC, .count = 1}, sizeof(struct event_step), 1,
           stdout);
    fwrite(&event, sizeof event, 1, stdout);
    fwrite(bytes, 1, length, stdout);
    exit(0);
}

static int compare(const void *left, const void *right)
{
    return **(int *const *)left - **(int *const *)right; // FAULT
}

int main(void)
{
    const struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO};
    int *pointers[] = {(int *)0x1230, (int *)0x1230};
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGABRT, &action, NULL);
    qsort(pointers, 2, sizeof *pointers, compare);
    return 1;
}
