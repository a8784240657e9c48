// SPDX-License-Identifier: GPL-2.0-or-later
// The causes of the signals that the processor raises.
#include <inttypes.h>
#include <signal.h>

#include "lib/debug/process_image.h"
#include "lib/number.h"
#include "spank/analyze/cause-rules.h"

#define CHECK_BOUNDS                                                                          \
    "Check the indexes and pointers in the first function of your own, or build with bounds " \
    "checks or -fsanitize=address."

enum {
    NEAR_STACK_POINTER = 64 * 1024, // as far as a push, a probe or the red zone reaches
    LARGEST_GUARD = 1024 * 1024,
    LARGEST_THREAD_FRAME = 64 * 1024 * 1024
};

static bool has_registers(const struct inquiry *inquiry)
{
    return inquiry->origin->flags & THREAD_HAS_REGISTERS;
}

static bool is_main_thread(const struct event *event)
{
    return event->own_tid == event->own_pid;
}

static bool overflowed_stack(const struct inquiry *inquiry, uint64_t address)
{
    const struct batch_crash *crash = inquiry->crash;
    const uint64_t sp = inquiry->origin->sp;
    char byte = 0;
    if (!has_registers(inquiry) || sp < CAUSE_LOWEST_PAGES)
        return false;
    if (address <= sp)
        return sp - address <= NEAR_STACK_POINTER;
    // A large frame takes the stack pointer far past the end before any of it is touched.
    if (!process_image_allows(&crash->image, sp, MAPPING_WRITE) &&
        !process_image_read(&crash->image, sp, &byte, 1))
        return !is_main_thread(inquiry->event) || address < inquiry->event->stack_start ||
               address - sp <= NEAR_STACK_POINTER;
    // It may land in another thread's stack, and then meet its own guard from below.
    const struct mapping *guard = process_image_mapping(&crash->image, address);
    return !is_main_thread(inquiry->event) && guard && !guard->access && !*guard->file.path &&
           guard->end - guard->start <= LARGEST_GUARD && address - sp <= LARGEST_THREAD_FRAME &&
           inquiry->record->frames.count <= 1;
}

static bool conclude_overflow(const struct inquiry *inquiry)
{
    const uint64_t limit = inquiry->event->limits.stack;
    if (!is_main_thread(inquiry->event))
        return cause_conclude(inquiry, CAUSE_STACK_OVERFLOW,
                              "Look for endless recursion or large local arrays; OMP_STACKSIZE "
                              "sets the stack size of OpenMP's threads.",
                              "A thread ran off the end of its stack.");
    return cause_conclude(inquiry, CAUSE_STACK_OVERFLOW,
                          "Look for endless recursion; for large local arrays, raise `ulimit -s` "
                          "or move them to the heap.",
                          "The main thread ran off the end of its stack, whose limit is %s.",
                          limit == EVENT_UNLIMITED ? "unlimited" : number_format_size(limit).text);
}

static bool conclude_wild_call(const struct inquiry *inquiry, uint64_t address)
{
    if (address < CAUSE_LOWEST_PAGES)
        return cause_conclude(inquiry, CAUSE_CALL_INTO_UNMAPPED,
                              "See where the caller's function pointer should have been set.",
                              "It called address 0x%" PRIx64 ", through a null function pointer.",
                              address);
    return cause_conclude(inquiry, CAUSE_CALL_INTO_UNMAPPED,
                          "Look for a callback into a library or plugin that was already unloaded "
                          "(dlclose), or for an overwritten function pointer.",
                          "It jumped to 0x%" PRIx64 ", where no code is mapped%s.", address,
                          inquiry->record->frames.count > 1 ? "; the stack is that of the caller"
                                                            : "");
}

static bool conclude_protection(const struct inquiry *inquiry, uint64_t address)
{
    const struct mapping *mapping = process_image_mapping(&inquiry->crash->image, address);
    if (mapping && (mapping->access & MAPPING_READ) && !(mapping->access & MAPPING_WRITE))
        return cause_conclude(inquiry, CAUSE_PROTECTION_FAULT,
                              "Look for a write to a constant, or for an index that runs past the "
                              "end of an array.",
                              "It wrote to 0x%" PRIx64 ", which is read-only memory%s%s.", address,
                              *mapping->file.path ? " of " : "", mapping->file.path);
    return cause_conclude(inquiry, CAUSE_PROTECTION_FAULT, CHECK_BOUNDS,
                          "It used 0x%" PRIx64 ", which is mapped but protected, as a guard page "
                          "or memory of a device is.",
                          address);
}

static bool rule_segmentation(const struct inquiry *inquiry)
{
    const uint64_t address = inquiry->record->fault_address.value;
    const bool known = inquiry->record->fault_address.known;
    if (known && has_registers(inquiry) && address == inquiry->origin->pc)
        return conclude_wild_call(inquiry, address);
    if (known && overflowed_stack(inquiry, address))
        return conclude_overflow(inquiry);
    if (cause_is_in_allocator(inquiry->record))
        return cause_conclude_heap(inquiry, "followed a bad pointer");
    if (!known)
        return cause_conclude(inquiry, CAUSE_INVALID_ADDRESS, CHECK_BOUNDS,
                              thread_state_is_fault(inquiry->origin)
                                  ? "It used a pointer that cannot be an address, or a vector "
                                    "instruction on data that is not aligned."
                                  : "SIGSEGV means a bad use of memory, but the address was not "
                                    "captured.");
    if (address < CAUSE_LOWEST_PAGES)
        return cause_conclude(inquiry, CAUSE_NULL_POINTER,
                              "Look in the first function of your own for a pointer that was never "
                              "set, an array never allocated, or a call that failed unchecked.",
                              "It used address 0x%" PRIx64 ", which is a null pointer%s.", address,
                              address ? " plus a small offset" : "");
    if (inquiry->origin->code != SEGV_MAPERR)
        return conclude_protection(inquiry, address);
    return cause_conclude(inquiry, CAUSE_INVALID_ADDRESS, CHECK_BOUNDS,
                          "It used 0x%" PRIx64 ", where no memory is mapped.", address);
}

static bool rule_bus(const struct inquiry *inquiry, int code)
{
    const struct record_address *address = &inquiry->record->fault_address;
    const struct mapping *mapping =
        address->known ? process_image_mapping(&inquiry->crash->image, address->value) : NULL;
    if (code == BUS_MCEERR_AR || code == BUS_MCEERR_AO)
        return cause_conclude(inquiry, CAUSE_BUS_ERROR,
                              "Tell an administrator, and run it again on another node.",
                              "The node's memory had an error that could not be corrected.");
    if (code == BUS_ADRALN || code == SI_KERNEL)
        return cause_conclude(inquiry, CAUSE_BUS_ERROR, CHECK_BOUNDS,
                              "It used a misaligned address or a damaged stack pointer.");
    return cause_conclude(inquiry, CAUSE_BUS_ERROR,
                          "See whether the file was shortened or rewritten while in use, or its "
                          "file system (often /dev/shm) is full or out of reach.",
                          code ? "It used a page of %s that could not be read or stored."
                               : "SIGBUS most often means a page of %s that is no longer there.",
                          mapping && *mapping->file.path ? mapping->file.path : "a mapped file");
}

static bool rule_instruction(const struct inquiry *inquiry)
{
    const char *model = inquiry->record->cpu_model;
    if (inquiry->origin->number == SIGTRAP)
        return cause_conclude(inquiry, CAUSE_ILLEGAL_INSTRUCTION,
                              "Look at that line for a failed check or for undefined behaviour.",
                              "It reached a trap or breakpoint instruction, with no debugger.");
    return cause_conclude(inquiry, CAUSE_ILLEGAL_INSTRUCTION,
                          "If it runs on other nodes, rebuild it without -march=native or choose "
                          "nodes with --constraint; if not, look for undefined behaviour there.",
                          "It reached an instruction that this processor (%s) lacks, or a trap "
                          "that the compiler put there.",
                          model ? model : "model unknown");
}

static bool rule_arithmetic(const struct inquiry *inquiry, int code)
{
    static const char *const operations[] = {
        [0] = "an arithmetic error, most often an integer division by zero",
        [FPE_INTDIV] = "an integer division by zero, or of the most negative number by -1",
        [FPE_INTOVF] = "an integer overflow",
        [FPE_FLTDIV] = "a floating-point division by zero",
        [FPE_FLTOVF] = "a floating-point overflow",
        [FPE_FLTUND] = "a floating-point underflow",
        [FPE_FLTRES] = "an inexact floating-point result",
        [FPE_FLTINV] = "an invalid floating-point operation, such as 0/0 or one on a NaN",
    };
    const size_t index = (size_t)code < ARRAY_SIZE(operations) ? (size_t)code : 0;
    return cause_conclude(inquiry, CAUSE_ARITHMETIC,
                          index >= FPE_FLTDIV
                              ? "Check the operands there; floating-point traps are on, as "
                                "-ffpe-trap or feenableexcept() asks."
                              : "Check the divisor there: it is often a count that can be zero.",
                          "The processor stopped it at %s.", operations[index]);
}

bool cause_rule_fault(const struct inquiry *inquiry)
{
    const int code = thread_state_is_fault(inquiry->origin) ? inquiry->origin->code : 0;
    // With a code that is not a fault's, a process sent it.
    if (!code && (inquiry->origin->flags & THREAD_HAS_CODE))
        return false;
    switch (inquiry->origin->number) {
    case SIGSEGV:
        return rule_segmentation(inquiry);
    case SIGBUS:
        return rule_bus(inquiry, code);
    case SIGILL:
    case SIGTRAP:
        return rule_instruction(inquiry);
    case SIGFPE:
        return rule_arithmetic(inquiry, code);
    default:
        return false;
    }
}
