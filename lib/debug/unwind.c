// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/debug/unwind.h"

#include <signal.h>
#include <string.h>

#include "lib/cleanup.h"
#include "lib/debug/cfi.h"
#include "lib/debug/paths.h"
#include "lib/debug/process_image.h"
#include "lib/text.h"

enum {
    LARGEST_FRAME = 64 * 1024 // of those in Go's runtime
};

struct walk {
    const struct machine *machine;
    struct object_cache *objects;
    const struct process_image *image;
    const struct thread_end *end;
    struct unwound *result;
    struct thread_state state; // the registers of the current frame
    bool after_call;
    bool found_origin; // in a signal frame
};

static bool is_code(const struct walk *walk, uint64_t address)
{
    return process_image_allows(walk->image, address, MAPPING_EXECUTE);
}

static bool same_place(const struct thread_state *a, const struct thread_state *b)
{
    return (a->flags & b->flags & THREAD_HAS_REGISTERS) && a->pc == b->pc && a->sp == b->sp;
}

static bool return_to(struct walk *walk, uint64_t pc, uint64_t sp)
{
    pc &= walk->machine->address_mask;
    if (!is_code(walk, pc))
        return false;
    walk->state.pc = pc;
    walk->state.sp = walk->state.registers[walk->machine->sp] = sp;
    return true;
}

// Right after a call, the callee has not yet touched the stack.
static bool step_from_entry(struct walk *walk)
{
    const struct thread_state *state = &walk->state;
    uint64_t pc = 0;
    if (walk->machine->link >= 0)
        return return_to(walk, state->registers[walk->machine->link], state->sp);
    return process_image_read(walk->image, state->sp, &pc, sizeof pc) &&
           return_to(walk, pc, state->sp + sizeof pc);
}

// Code made at run time has no unwind tables, but Julia's and some of the JVM's has frame pointers.
static bool step_by_frame_pointer(struct walk *walk)
{
    uint64_t *fp = &walk->state.registers[walk->machine->fp];
    uint64_t saved[2];
    if (*fp < walk->state.sp || !process_image_read(walk->image, *fp, saved, sizeof saved) ||
        !return_to(walk, saved[1], *fp + sizeof saved))
        return false;
    *fp = saved[0];
    return true;
}

// Whether the handler that interrupted the thread at `pc` ran for the signal that it then raised.
// A frame says which signal it is for only if the handler asked for that.
static bool was_raised_again(const struct walk *walk, uint64_t pc)
{
    const struct mapping *mapping = process_image_mapping(walk->image, pc);
    if (walk->found_origin || !walk->end->is_self_sent)
        return false;
    // Any handler may abort for a reason of its own, so see that abort() was what it interrupted.
    return walk->end->fatal.number != SIGABRT ||
           (mapping && paths_is_c_library(mapping->file.path));
}

// A handler's own frames are noise if it ran because of the crash, so they are dropped.
static bool cross_signal_frame(struct walk *walk)
{
    const struct thread_state *saved = &walk->end->fault;
    struct thread_state interrupted;
    if (!walk->machine->read_signal_frame(walk->image, walk->state.sp, &interrupted))
        return false;
    if (saved->number && same_place(saved, &interrupted))
        interrupted = *saved;
    if (!interrupted.number && was_raised_again(walk, interrupted.pc))
        interrupted.number = walk->end->fatal.number;
    if (interrupted.number) {
        walk->result->origin = interrupted;
        walk->result->count = 0;
        walk->found_origin = true;
    }
    walk->state = interrupted;
    walk->after_call = false;
    return true;
}

static bool is_trampoline(const struct walk *walk, Dwarf_Frame *frame)
{
    const struct mapping *mapping = process_image_mapping(walk->image, walk->state.pc);
    bool marked = false;
    if (frame)
        dwarf_frame_info(frame, NULL, NULL, &marked);
    // On aarch64 handlers return into the vDSO.
    return marked || (walk->after_call && mapping && mapping->is_vdso);
}

// Go's runtime calls a function on a stack of its own, of which the unwind tables say nothing. The
// frame pointer still points into the caller's stack.
static bool leave_go_system_stack(struct walk *walk, const struct code_place *place)
{
    const uint64_t fp = walk->state.registers[walk->machine->fp];
    if (fp - walk->state.sp < LARGEST_FRAME ||
        !process_image_read(walk->image, fp, &(uint64_t){0}, sizeof(uint64_t)))
        return false;
    const struct symbol_chain *chain = code_place_symbols(place);
    const char *name = chain ? chain->links.items[0].function : NULL;
    if (!name || !text_starts_with(name, "runtime.systemstack"))
        return false;
    walk->state.sp = fp;
    return true;
}

// Notes the current frame and moves to its caller. Returns false at the end of what can be known.
static bool step(struct walk *walk)
{
    const struct thread_state before = walk->state;
    bool after_call = walk->after_call;
    const struct code_place place =
        object_cache_locate(walk->objects, walk->image, before.pc - after_call);
    AUTO_FREE Dwarf_Frame *frame =
        place.object ? object_file_frame(place.object, place.address) : NULL;
    // Go turns a fault into a call of runtime.sigpanic, so a return address can begin a function.
    if (!frame && after_call && place.object &&
        (frame = object_file_frame(place.object, place.address + 1)))
        after_call = false;
    if (is_trampoline(walk, frame) && cross_signal_frame(walk))
        return true;

    struct unwound_frame *noted = &walk->result->frames[walk->result->count++];
    *noted = (struct unwound_frame){.pc = before.pc, .sp = before.sp, .after_call = after_call};
    memcpy(noted->registers, before.registers, sizeof noted->registers);
    walk->after_call = true;
    const bool has_run = is_code(walk, before.pc) && !(place.mapping && place.mapping->unloaded_ns);
    if (leave_go_system_stack(walk, &place))
        return step_by_frame_pointer(walk);
    if (!frame)
        return !after_call && !has_run ? step_from_entry(walk) : step_by_frame_pointer(walk);
    const enum cfi_result result = cfi_step(walk->machine, walk->image, frame, &walk->state);
    walk->result->complete =
        result == CFI_OUTERMOST || (result == CFI_STEPPED && walk->state.pc == 0);
    return result == CFI_STEPPED && is_code(walk, walk->state.pc) &&
           (walk->state.sp != before.sp || walk->state.pc != before.pc);
}

static void walk_from(struct walk *walk, const struct thread_state *signal)
{
    walk->result->origin = walk->state = *signal;
    walk->result->count = 0;
    walk->result->complete = walk->after_call = false;
    if (!walk->machine || !(signal->flags & THREAD_HAS_REGISTERS))
        return;
    // Counting steps, not frames, also ends a circle of forged signal frames.
    for (size_t steps = 0; steps < UNWIND_MAX_FRAMES && step(walk); steps++)
        continue;
}

// With no fault's frame found on the stack, says whether the one that was saved began the crash.
// It did not if a runtime handled it and the program then failed in a way of its own.
static bool began_with_saved_fault(const struct thread_end *end, const struct unwound *walked)
{
    const struct thread_state *fatal = &end->fatal;
    if (!end->fault.number || end->fault_role == FAULT_IS_UNRELATED ||
        (thread_state_is_fault(fatal) && fatal->code != SI_KERNEL))
        return false;
    return end->fault_role == FAULT_IS_CAUSE || end->fault.number == SIGABRT ||
           fatal->number == end->fault.number || same_place(fatal, &end->fault) ||
           !walked->complete;
}

void unwind(struct unwound *result, const struct machine *machine, struct object_cache *objects,
            const struct process_image *image, const struct thread_end *end)
{
    struct walk walk = {
        .machine = machine, .objects = objects, .image = image, .end = end, .result = result};
    walk_from(&walk, &end->fatal);
    if (!walk.found_origin && began_with_saved_fault(end, result))
        walk_from(&walk, &end->fault);
}
