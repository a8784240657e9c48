// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/debug/machine.h"

#include <elf.h>
#include <signal.h>
#include <string.h>

#include "lib/debug/process_image.h"

// These structures are the kernel's ABI, written out so that each can be tested on the other's
// host.

struct frame_info {
    int32_t number, error, code, padding;
    uint64_t address;
    char rest[104];
};

// The kernel fills this in only for a handler with SA_SIGINFO. Otherwise it holds old stack bytes,
// so believe it only if it agrees with the rest of the frame.
static void take_info(struct thread_state *signal, const struct frame_info *info,
                      uint64_t fault_address)
{
    struct thread_state fault = *signal;
    fault.number = info->number;
    fault.code = info->code;
    fault.address = info->address;
    fault.flags |= THREAD_HAS_CODE | THREAD_HAS_ADDRESS;
    const bool agrees =
        info->code == SI_KERNEL
            ? info->address == 0
            : info->code < 16 && (info->address == fault_address || info->address == signal->pc);
    if (thread_state_is_fault(&fault) && info->error == 0 && agrees)
        *signal = fault;
}

// `order` says where rax rdx rcx rbx rsi rdi rbp rsp r8-r15 and rip are in `registers`.
static void take_x86_64_registers(struct thread_state *signal, const uint64_t *registers,
                                  const uint8_t *order)
{
    for (size_t i = 0; i < machine_x86_64.register_count; i++)
        signal->registers[i] = registers[order[i]];
    signal->sp = signal->registers[7];
    signal->pc = signal->registers[16];
}

static void take_x86_64_core_registers(struct thread_state *signal, const uint64_t *registers)
{
    static const uint8_t order[] = {10, 12, 11, 5, 13, 14, 4, 19, 9, 8, 7, 6, 3, 2, 1, 0, 16};
    take_x86_64_registers(signal, registers, order);
}

// A core and a signal frame both have x0-x30, sp and pc.
static void take_aarch64_registers(struct thread_state *signal, const uint64_t *registers)
{
    memcpy(signal->registers, registers, sizeof signal->registers);
    signal->sp = registers[31];
    signal->pc = registers[32];
}

static bool read_x86_64_frame(const struct process_image *image, uint64_t sp,
                              struct thread_state *signal)
{
    static const uint8_t order[] = {13, 12, 14, 11, 9, 8, 10, 15, 0, 1, 2, 3, 4, 5, 6, 7, 16};
    enum {
        USER_CODE_SEGMENT = 0x33
    };
    struct {
        uint64_t flags, link, stack[3];
        uint64_t registers[18];
        uint16_t cs, gs, fs, ss;
        uint64_t error, trap, old_mask, fault_address, rest[10];
        struct frame_info info;
    } frame;
    if (!process_image_read(image, sp, &frame, sizeof frame) || frame.cs != USER_CODE_SEGMENT)
        return false;
    *signal = (struct thread_state){.flags = THREAD_HAS_REGISTERS};
    take_x86_64_registers(signal, frame.registers, order);
    take_info(signal, &frame.info, frame.fault_address);
    return true;
}

static bool read_aarch64_frame(const struct process_image *image, uint64_t sp,
                               struct thread_state *signal)
{
    enum {
        FLOATING_POINT_MAGIC = 0x46508001
    };
    struct {
        struct frame_info info;
        uint64_t flags, link, stack[3], mask[17];
        uint64_t fault_address, registers[33], state, padding;
        uint32_t first_magic, first_size;
    } frame;
    if (!process_image_read(image, sp, &frame, sizeof frame) ||
        frame.first_magic != FLOATING_POINT_MAGIC)
        return false;
    *signal = (struct thread_state){.flags = THREAD_HAS_REGISTERS};
    take_aarch64_registers(signal, frame.registers);
    take_info(signal, &frame.info, frame.fault_address);
    return true;
}

const struct machine machine_x86_64 = {
    .elf_id = EM_X86_64,
    .register_count = 17,
    .sp = 7,
    .fp = 6,
    .link = -1,
    .preserved = 1 << 3 | 1 << 6 | 0xf << 12, // rbx, rbp and r12 to r15
    .address_mask = UINT64_MAX,
    .read_signal_frame = read_x86_64_frame,
    .take_core_registers = take_x86_64_core_registers,
};

const struct machine machine_aarch64 = {
    .elf_id = EM_AARCH64,
    .register_count = 32,
    .sp = 31,
    .fp = 29,
    .link = 30,
    .preserved = 0x3ff << 19, // x19 to x28
    .address_mask = (UINT64_C(1) << 48) - 1,
    .read_signal_frame = read_aarch64_frame,
    .take_core_registers = take_aarch64_registers,
};

const struct machine *machine_native(void)
{
#if defined __x86_64__
    return &machine_x86_64;
#elif defined __aarch64__
    return &machine_aarch64;
#else
    return NULL;
#endif
}
