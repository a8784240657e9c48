// SPDX-License-Identifier: GPL-2.0-or-later
// The causes of the signals that the processor raises.
#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "lib/debug/process_image.h"
#include "lib/number.h"
#include "lib/text.h"
#include "spank/analyze/cause-rules.h"
#include "spank/analyze/libraries/runtime.h"

#define CHECK_BOUNDS                                                                              \
    "Check the indexes and pointers in your own function nearest the top of the stack, or build " \
    "with bounds checks or -fsanitize=address."

enum {
    NEAR_STACK_POINTER = 64 * 1024, // as far as a push, a probe or the red zone reaches
    LARGEST_ELF_HEADERS = 1024,
    LARGEST_GUARD = 1024 * 1024,
    LARGEST_THREAD_FRAME = 64 * 1024 * 1024
};

static bool has_registers(const struct cause_context *context)
{
    return context->origin->flags & THREAD_HAS_REGISTERS;
}

static bool is_main_thread(const struct event *event)
{
    return event->own_tid == event->own_pid;
}

static bool overflowed_stack(const struct cause_context *context, uint64_t address)
{
    const struct batch_crash *crash = context->crash;
    const uint64_t sp = context->origin->sp;
    char byte = 0;
    if (!has_registers(context) || sp < CAUSE_LOWEST_PAGES)
        return false;
    if (address <= sp)
        return sp - address <= NEAR_STACK_POINTER;
    // A large frame takes the stack pointer far past the end before any of it is touched.
    if (!process_image_allows(&crash->image, sp, MAPPING_WRITE) &&
        !process_image_read(&crash->image, sp, &byte, 1))
        return !is_main_thread(context->event) || address < context->event->stack_start ||
               address - sp <= NEAR_STACK_POINTER;
    // It may land in another thread's stack, and then meet its own guard from below. The guard
    // then lies within the innermost frame.
    const struct mapping *guard = process_image_mapping(&crash->image, address);
    return !is_main_thread(context->event) && guard && !guard->access && !*guard->file.path &&
           guard->end - guard->start <= LARGEST_GUARD && address - sp <= LARGEST_THREAD_FRAME &&
           (context->stack->count <= 1 || context->stack->frames[1].sp > address);
}

static bool conclude_overflow(const struct cause_context *context)
{
    const uint64_t limit = context->event->limits.stack;
    if (!is_main_thread(context->event))
        return cause_conclude(context, CAUSE_STACK_OVERFLOW,
                              "Look for endless recursion or large local arrays. For OpenMP's "
                              "threads, OMP_STACKSIZE sets the stack size.",
                              "A thread used up all of its stack.");
    return cause_conclude(context, CAUSE_STACK_OVERFLOW,
                          "Look for endless recursion. If the program has large local arrays, "
                          "raise `ulimit -s` or allocate them on the heap.",
                          "The main thread used up all of its stack. The stack size limit is %s.",
                          limit == EVENT_UNLIMITED ? "unlimited" : number_format_size(limit).text);
}

static bool conclude_unmapped_call(const struct cause_context *context, uint64_t address)
{
    if (address < CAUSE_LOWEST_PAGES)
        return cause_conclude(
            context, CAUSE_CALL_INTO_UNMAPPED,
            "Find out why the function pointer in the calling function was not set.",
            "It called address 0x%" PRIx64 ", through a null function pointer.", address);
    const struct mapping *mapping = process_image_mapping(&context->crash->image, address);
    if (mapping && mapping->unloaded_ns)
        return cause_conclude(
            context, CAUSE_CALL_INTO_UNMAPPED,
            "Remove the library's callbacks and stop its threads before it is "
            "unloaded, or load it with RTLD_NODELETE.",
            "It called code of %s, which it had already unloaded (dlclose)%s.", mapping->file.path,
            context->record->frames.count > 1 ? ". The stack shows the caller" : "");
    return cause_conclude(context, CAUSE_CALL_INTO_UNMAPPED,
                          "Look for a callback into a library or plugin that was already unloaded "
                          "(dlclose), or for an overwritten function pointer.",
                          "It jumped to 0x%" PRIx64 ", where no code is mapped%s.", address,
                          context->record->frames.count > 1 ? ". The stack shows the caller" : "");
}

// An index that runs past a large array reaches whatever was mapped next to it: a library, or a
// file of the system such as the locale archive. To name that file would blame it.
static bool is_likely_target(const struct cause_context *context, const struct mapping *mapping,
                             uint64_t address)
{
    const char *path = mapping->file.path;
    if (!strstr(basename(path), ".so") && strcmp(path, context->crash->executable.path) != 0)
        return *path && !text_starts_with(path, "/usr/") && !text_starts_with(path, "/lib");
    // No constant lies among the headers at the start of a library.
    if (mapping->offset == 0 && address - mapping->start < LARGEST_ELF_HEADERS)
        return false;
    VECTOR_FOREACH(frame, &context->record->frames)
        if (frame->module && strcmp(frame->module, path) == 0 && !runtime_has_frame(frame))
            return true;
    return false;
}

static bool conclude_protection(const struct cause_context *context, uint64_t address)
{
    const struct mapping *mapping = process_image_mapping(&context->crash->image, address);
    const bool is_named = mapping && is_likely_target(context, mapping, address);
    if (mapping && (mapping->access & MAPPING_READ) && !(mapping->access & MAPPING_WRITE))
        return cause_conclude(
            context, CAUSE_PROTECTION_FAULT,
            "Look for a write to a constant, or for an index that runs past the end of an array.",
            "It wrote to 0x%" PRIx64 ", which is read-only memory%s%s.", address,
            is_named ? " of " : "", is_named ? mapping->file.path : "");
    return cause_conclude(context, CAUSE_PROTECTION_FAULT, CHECK_BOUNDS,
                          "It used 0x%" PRIx64
                          ", which is protected memory, such as a guard page or a device's memory.",
                          address);
}

static bool rule_segmentation(const struct cause_context *context)
{
    const uint64_t address = context->record->fault_address.value;
    const bool known = context->record->fault_address.known;
    if (known && has_registers(context) && address == context->origin->pc)
        return conclude_unmapped_call(context, address);
    if (known && overflowed_stack(context, address))
        return conclude_overflow(context);
    if (cause_is_in_allocator(context->record))
        return cause_conclude_heap(context, "followed a bad pointer");
    if (!known)
        return cause_conclude(
            context, CAUSE_INVALID_ADDRESS, CHECK_BOUNDS,
            thread_state_is_fault(context->origin)
                ? "It used a pointer whose value cannot be an address, or it used a vector "
                  "instruction on data that is not aligned."
                : "It used memory that it may not use. The address was not captured.");
    if (address < CAUSE_LOWEST_PAGES)
        return cause_conclude(
            context, CAUSE_NULL_POINTER,
            "In your own function nearest the top of the stack, look for an unset pointer, an "
            "unallocated array, or a failed call whose result was not checked.",
            "It used address 0x%" PRIx64 ", which is a null pointer%s.", address,
            address ? " plus a small offset" : "");
    if (context->origin->code != SEGV_MAPERR)
        return conclude_protection(context, address);
    return cause_conclude(context, CAUSE_INVALID_ADDRESS, CHECK_BOUNDS,
                          "It used 0x%" PRIx64 ", where no memory is mapped.", address);
}

static bool rule_bus(const struct cause_context *context, int code)
{
    const struct record_address *address = &context->record->fault_address;
    const struct mapping *mapping =
        address->known ? process_image_mapping(&context->crash->image, address->value) : NULL;
    if (code == BUS_MCEERR_AR || code == BUS_MCEERR_AO)
        return cause_conclude(context, CAUSE_BUS_ERROR,
                              "Tell an administrator, and run it again on another node.",
                              "The node's memory had an error that could not be corrected.");
    if (code == BUS_ADRALN || code == SI_KERNEL)
        return cause_conclude(context, CAUSE_BUS_ERROR, CHECK_BOUNDS,
                              "It used a misaligned address or a damaged stack pointer.");
    return cause_conclude(
        context, CAUSE_BUS_ERROR,
        "Check whether the file was shortened or rewritten while in use, and whether its file "
        "system (often /dev/shm) is full or unavailable.",
        code ? "It used a part of %s that the kernel could not read or store."
             : "SIGBUS most often means that it used a part of %s that no longer exists.",
        mapping && *mapping->file.path ? mapping->file.path : "a mapped file");
}

static bool rule_instruction(const struct cause_context *context)
{
    const char *model = context->record->cpu_model;
    if (context->origin->number == SIGTRAP)
        return cause_conclude(
            context, CAUSE_ILLEGAL_INSTRUCTION,
            "Look at that line for a failed check or for undefined behaviour.",
            "It reached a trap or breakpoint instruction, and no debugger was attached.");
    return cause_conclude(
        context, CAUSE_ILLEGAL_INSTRUCTION,
        "If it works on other nodes, rebuild it without -march=native or choose nodes with "
        "--constraint. Otherwise look for undefined behaviour at that line.",
        "It reached an instruction that this processor (%s) does not have, or a trap that the "
        "compiler inserted.",
        model ? model : "model unknown");
}

static bool rule_arithmetic(const struct cause_context *context, int code)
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
    return cause_conclude(
        context, CAUSE_ARITHMETIC,
        index >= FPE_FLTDIV
            ? "Check the values used at that line. The program stops on such errors because of "
              "-ffpe-trap or feenableexcept()."
            : "Check the divisor at that line. It is often a count that can be zero.",
        "The processor stopped it at %s.", operations[index]);
}

bool cause_rule_fault(const struct cause_context *context)
{
    const int code = thread_state_is_fault(context->origin) ? context->origin->code : 0;
    // With a code that is not a fault's, a process sent it.
    if (!code && (context->origin->flags & THREAD_HAS_CODE))
        return false;
    switch (context->origin->number) {
    case SIGSEGV:
        return rule_segmentation(context);
    case SIGBUS:
        return rule_bus(context, code);
    case SIGILL:
    case SIGTRAP:
        return rule_instruction(context);
    case SIGFPE:
        return rule_arithmetic(context, code);
    default:
        return false;
    }
}
