// SPDX-License-Identifier: GPL-2.0-or-later
// Copies out the current thread's registers and pieces of its memory. A program cannot fault pages
// in, so each copy goes page by page and tolerates holes.
#pragma once

#include "spank/layers/bpf/programs/maps.h"

#define STACK_PIECES 32
#define ENVIRONMENT_PIECES 32
#define ARGUMENT_PIECES 2
#define SMALL_PIECE 256
#define MOST_SMALL_PIECES 9 // enough for 2 KiB that cross into another page
#define STACK_TOP_BYTES 65536
#define RED_ZONE 128
#define FRAMES_ON_OWN_STACK 4
#define SCAN_WORDS 16
#define SIGNAL_FRAME_PIECES 4   // room for the largest register state
#define LIBC_SEARCH_BYTES 65536 // on each side of the end of its file's data; the largest page
#define MOST_MESSAGE_BYTES 1024

// Places in struct pt_regs, in words; its start is part of the ABI.
#if defined(__TARGET_ARCH_x86)
enum {
    SAVED_WORDS = 21,
    SAVED_FRAME_POINTER = 4,
    SAVED_FOURTH_ARGUMENT = 7,
    SAVED_THIRD_ARGUMENT = 12,
    SAVED_SECOND_ARGUMENT = 13,
    SAVED_FIRST_ARGUMENT = 14,
    SAVED_CALL = 15,
    SAVED_PC = 16,
    SAVED_CS = 17,
    SAVED_SP = 19,
    SAVED_SS = 20
};

#define CALL_MMAP 9
#define CALL_MUNMAP 11
#define CALL_FUTEX 202
#define LARGEST_PAGE_SHIFT 12

INLINE int are_user_registers(uint64_t saved)
{
    return (read_word(saved + SAVED_CS * 8) & 0xffff) == 0x33 &&
           (read_word(saved + SAVED_SS * 8) & 0xffff) == 0x2b;
}

INLINE uint64_t thread_pointer_of(struct task_struct *task)
{
    return BPF_CORE_READ(task, thread.fsbase);
}
#elif defined(__TARGET_ARCH_arm64)
enum {
    SAVED_WORDS = 32,
    SAVED_FIRST_ARGUMENT = 0,
    SAVED_SECOND_ARGUMENT = 1,
    SAVED_THIRD_ARGUMENT = 2,
    SAVED_FOURTH_ARGUMENT = 3,
    SAVED_CALL = 8,
    SAVED_FRAME_POINTER = 29,
    SAVED_SP = 31,
    SAVED_PC = 32,
    SAVED_STATE = 33
};

#define CALL_MMAP 222
#define CALL_MUNMAP 215
#define CALL_FUTEX 98
#define LARGEST_PAGE_SHIFT 16

INLINE int are_user_registers(uint64_t saved)
{
    const uint64_t sp = read_word(saved + SAVED_SP * 8);
    return (read_word(saved + SAVED_STATE * 8) & 0x3df) == 0 && sp && sp >> 52 == 0;
}

INLINE uint64_t thread_pointer_of(struct task_struct *task)
{
    return BPF_CORE_READ(task, thread.uw.tp_value);
}
#else
#error "no registers are defined for this architecture"
#endif

// bpf_get_current_task_btf and bpf_task_pt_regs, by number for libbpf's older headers. What they
// point to can be read with no further call.
static struct task_struct *(*const typed_current_task)(void) = (void *)158;
static const uint64_t *(*const typed_registers_of)(struct task_struct *) = (void *)175;

// The address of the registers saved on entry to the kernel, or 0 for a 32-bit process.
GLOBAL uint64_t find_registers(void)
{
    if (bpf_core_enum_value_exists(enum bpf_func_id, BPF_FUNC_task_pt_regs)) {
        const uint64_t *pointer = typed_registers_of(typed_current_task());
        const uint64_t saved = read_word((uint64_t)&pointer); // a mere number, to the verifier
        return are_user_registers(saved) ? saved : 0;
    }
    // They top the kernel stack, whose size depends on how the kernel was built.
    const uint64_t stack = (uint64_t)BPF_CORE_READ(current_task(), stack);
    for (uint64_t size = 16384; size <= 65536; size *= 2) {
        const uint64_t saved = stack + size - bpf_core_type_size(struct pt_regs);
        if (are_user_registers(saved))
            return saved;
    }
    return 0;
}

INLINE void copy_registers(struct thread_state *signal)
{
    const uint64_t saved = find_registers();
    if (!saved)
        return;
    bpf_probe_read_kernel(signal->registers, SAVED_WORDS * 8, (void *)saved);
    signal->pc = read_word(saved + SAVED_PC * 8);
    signal->sp = read_word(saved + SAVED_SP * 8);
    signal->flags |= THREAD_HAS_REGISTERS;
#ifdef __TARGET_ARCH_x86
    if ((int32_t)read_word(saved + SAVED_CALL * 8) < 0)
        signal->flags |= THREAD_WAS_RUNNING;
#endif
}

INLINE int is_on_alternate_stack(struct task_struct *task, uint64_t sp)
{
    return sp - BPF_CORE_READ(task, sas_ss_sp) < BPF_CORE_READ(task, sas_ss_size);
}

// Copies from `address` to `end` or to the end of its piece. Returns where that is.
GLOBAL uint64_t copy_piece(uint64_t key, uint32_t type, uint64_t address, uint64_t end)
{
    const uint64_t boundary = (address | (PROBE_PIECE - 1)) + 1;
    const uint64_t next = boundary < end ? boundary : end;
    struct probe_crash *crash = find_crash(key);
    char first;
    if (!crash || bpf_probe_read_user(&first, 1, (void *)address) != 0)
        return next;
    struct probe_page *page = add_page(
        crash, key, type, type == EVENT_CHUNK_MEMORY ? EVENT_DROP_STACK : EVENT_DROP_ENVIRONMENT);
    uint64_t length = next - address;
    OPAQUE(length);
    if (page && length <= PROBE_PIECE &&
        bpf_probe_read_user(page->data, length, (void *)address) == 0) {
        page->chunk.address = address;
        page->chunk.length = length;
    }
    return next;
}

// Returns how far it got.
GLOBAL uint64_t copy_range(uint64_t key, uint32_t type, uint64_t address, uint64_t end)
{
    const int most = type == EVENT_CHUNK_MEMORY      ? STACK_PIECES
                     : type == EVENT_CHUNK_ARGUMENTS ? ARGUMENT_PIECES
                                                     : ENVIRONMENT_PIECES;
    for (int i = 0; i < most && address < end; i++)
        address = copy_piece(key, type, address, end);
    return address;
}

// As copy_piece(), but for at most SMALL_PIECE bytes, which share a page of the map with others.
GLOBAL uint64_t copy_small_piece(uint64_t key, uint64_t address, uint64_t end)
{
    const uint64_t last = PROBE_PIECE - sizeof(struct event_chunk) - SMALL_PIECE;
    uint64_t length = PROBE_PIECE - address % PROBE_PIECE;
    length = end - address < length ? end - address : length;
    length = length < SMALL_PIECE ? length : SMALL_PIECE;
    struct probe_crash *crash = find_crash(key);
    if (!crash)
        return end;
    struct probe_page *page = bpf_map_lookup_elem(
        &crashlog_pages, &(struct probe_page_key){key, crash->cursor.chunk_page - 1ull});
    if (!page || page->chunk.length > last) {
        page = add_page(crash, key, PROBE_PAGE_CHUNKS, 0);
        if (!page)
            return end;
        crash->cursor.chunk_page = crash->page_count;
    }
    uint64_t used = page->chunk.length;
    OPAQUE(used);
    OPAQUE(length);
    if (used > last || length > SMALL_PIECE)
        return end;
    struct event_chunk *chunk = (void *)page->data + used;
    if (bpf_probe_read_user(chunk + 1, length, (void *)address) == 0) {
        *chunk = (struct event_chunk){EVENT_CHUNK_MEMORY, length, address};
        page->chunk.length = used + sizeof *chunk + length + EVENT_PADDING(length);
    }
    return address + length;
}

GLOBAL int copy_small_range(uint64_t key, uint64_t address, uint64_t end)
{
    for (int i = 0; i < MOST_SMALL_PIECES && address < end; i++)
        address = copy_small_piece(key, address, end);
    return 0;
}

// Copies memory that is not of a stack.
INLINE void copy_object(uint64_t key, uint64_t address, uint64_t length)
{
    if (length > (MOST_SMALL_PIECES - 1) * SMALL_PIECE)
        copy_range(key, EVENT_CHUNK_MEMORY, address, address + length);
    else
        copy_small_range(key, address, address + length);
}

GLOBAL uint64_t copy_stack(uint64_t key, uint64_t from)
{
    struct task_struct *task = current_task();
    uint64_t top = BPF_CORE_READ(task, mm, start_stack) + 8;
    if (is_on_alternate_stack(task, from + RED_ZONE))
        top = BPF_CORE_READ(task, sas_ss_sp) + BPF_CORE_READ(task, sas_ss_size);
    else if (from > top + RED_ZONE)
        top = ~0ull;
    return copy_range(key, EVENT_CHUNK_MEMORY, from, top);
}

// A large array takes the stack pointer far from the callers' frames. Those are usually near the
// top of the stack, which for any thread but the first is just below its thread pointer.
INLINE void copy_top_if_overflowed(uint64_t key, const struct event *event,
                                   const struct thread_state *fault)
{
    char byte;
    if (fault->number != SIGSEGV || !fault->sp ||
        (fault->sp - fault->address > PROBE_PIECE &&
         bpf_probe_read_user(&byte, 1, (void *)fault->sp) == 0))
        return;
    const uint64_t top =
        event->host_tid == event->host_pid ? event->stack_start + 8 : event->thread_pointer;
    copy_range(key, EVENT_CHUNK_MEMORY, top - STACK_TOP_BYTES, top);
}

// Go exits on a stack of the runtime's own. The chain of frame pointers leads back to the
// program's.
GLOBAL int copy_calling_stack(uint64_t key, uint64_t sp, uint64_t frame)
{
    for (int i = 0; i < FRAMES_ON_OWN_STACK && frame - sp < PROBE_PIECE; i++)
        bpf_probe_read_user(&frame, sizeof frame, (void *)frame);
    if (frame >= LOWEST_MAPPING && frame - sp >= STACK_PIECES * PROBE_PIECE)
        copy_range(key, EVENT_CHUNK_MEMORY, frame, frame + PROBE_PIECE);
    return 0;
}

INLINE void copy_stacks(uint64_t key, const struct event *event)
{
    const uint64_t from = event->fatal.sp - RED_ZONE;
    const uint64_t reached = event->fatal.sp ? copy_stack(key, from) : from;
    const uint64_t fault_from = event->fault.sp - RED_ZONE;
    if (event->fault.sp && fault_from - from >= reached - from)
        copy_stack(key, fault_from);
    if (event->kind == EVENT_FAILED)
        copy_calling_stack(key, event->fatal.sp, event->fatal.registers[SAVED_FRAME_POINTER]);
    copy_top_if_overflowed(key, event, event->fault.sp ? &event->fault : &event->fatal);
}

// A signal frame holds the interrupted sp and pc side by side.
GLOBAL int block_has_frame(uint64_t address, uint64_t sp, uint64_t pc)
{
    uint64_t words[SCAN_WORDS + 1];
    bpf_probe_read_user(words, sizeof words, (void *)address);
#pragma unroll
    for (int i = 0; i < SCAN_WORDS; i++)
        if (words[i] == sp && words[i + 1] == pc)
            return 1;
    return 0;
}

// Whether the frame of the signal that interrupted (sp, pc) still lies above the current sp.
GLOBAL int stack_has_frame(uint64_t current_sp, uint64_t sp, uint64_t pc)
{
    uint64_t address = sp & ~7ull;
    for (int i = 0; i < SIGNAL_FRAME_PIECES * PROBE_PIECE / (SCAN_WORDS * 8); i++) {
        address -= SCAN_WORDS * 8;
        if (address < current_sp)
            return 0;
        if (block_has_frame(address, sp, pc))
            return 1;
    }
    return 0;
}

// glibc keeps its last words in pages of their own, after their size, and points to them from
// __abort_msg. Finding that by its shape needs no symbols, which a forked child has not mapped in.
GLOBAL int is_abort_message(uint64_t address)
{
    struct {
        uint32_t size;
        uint8_t text[4];
    } start;
    if (!address || address % PROBE_PIECE ||
        bpf_probe_read_user(&start, sizeof start, (void *)address) != 0 || !start.size ||
        start.size % PROBE_PIECE || start.size > 65536)
        return 0;
    return start.text[0] >= ' ' && start.text[1] >= ' ' && start.text[2] >= ' ' &&
           start.text[3] >= ' ';
}

GLOBAL uint64_t find_message_in_block(uint64_t address)
{
    uint64_t words[SCAN_WORDS];
    bpf_probe_read_user(words, sizeof words, (void *)address);
#pragma unroll
    for (int i = 0; i < SCAN_WORDS; i++)
        if (is_abort_message(words[i]))
            return words[i];
    return 0;
}

GLOBAL uint64_t find_message_in_piece(uint64_t address)
{
    uint64_t found = 0;
    for (int offset = 0; offset < PROBE_PIECE && !found; offset += SCAN_WORDS * 8)
        found = find_message_in_block(address + offset);
    return found;
}

// The range is the mapping of libc's initialised data, or that data in a static program. The
// pointer is in .bss, which begins anywhere in the mapping's last page and goes on after it.
GLOBAL int copy_abort_message(uint64_t key, uint64_t data_start, uint64_t data_end)
{
    uint64_t piece =
        data_end - data_start > LIBC_SEARCH_BYTES ? data_end - LIBC_SEARCH_BYTES : data_start;
    uint64_t found = 0;
    piece -= piece % PROBE_PIECE;
    for (int i = 0;
         i <= 2 * LIBC_SEARCH_BYTES / PROBE_PIECE && !found && piece < data_end + LIBC_SEARCH_BYTES;
         i++, piece += PROBE_PIECE)
        found = find_message_in_piece(piece);
    struct probe_crash *crash = found ? find_crash(key) : 0;
    struct probe_page *page = crash ? add_page(crash, key, EVENT_CHUNK_ABORT_MESSAGE, 0) : 0;
    if (!page)
        return 0;
    const long size =
        bpf_probe_read_user_str(page->data, MOST_MESSAGE_BYTES, (void *)found + sizeof(uint32_t));
    page->chunk.length = size > 0 ? size - 1 : 0;
    return 0;
}
