// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/debug/unwind.h"

#include <signal.h>
#include <string.h>

#include "lib/cleanup.h"
#include "lib/debug/cfi.h"
#include "lib/debug/process_image.h"
#include "spank/analyze/runtime.h"
#include "spank/record/facts.h"

struct walk {
    const struct machine *machine;
    struct images *images;
    const struct batch_crash *crash;
    struct unwound *result;
    struct snapshot_signal state; // the registers of the current frame
    bool after_call;
    bool found_origin; // in a signal frame
};

static bool is_code(const struct walk *walk, uint64_t address)
{
    return space_allows(walk->crash, address, SNAPSHOT_EXECUTE);
}

static bool same_place(const struct snapshot_signal *a, const struct snapshot_signal *b)
{
    return (a->flags & b->flags & SNAPSHOT_HAS_REGISTERS) && a->pc == b->pc && a->sp == b->sp;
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
    const struct snapshot_signal *state = &walk->state;
    uint64_t pc = 0;
    if (walk->machine->link >= 0)
        return return_to(walk, state->registers[walk->machine->link], state->sp);
    return space_read(walk->crash, state->sp, &pc, sizeof pc) &&
           return_to(walk, pc, state->sp + sizeof pc);
}

// Code made at run time has no unwind tables, but Julia's and some of the JVM's has frame pointers.
static bool step_by_frame_pointer(struct walk *walk)
{
    uint64_t *fp = &walk->state.registers[walk->machine->fp];
    uint64_t saved[2];
    if (*fp < walk->state.sp || !space_read(walk->crash, *fp, saved, sizeof saved) ||
        !return_to(walk, saved[1], *fp + sizeof saved))
        return false;
    *fp = saved[0];
    return true;
}

// Whether the handler that interrupted the thread at `pc` ran for the signal that it then raised.
// A frame says which signal it is for only if the handler asked for that.
static bool was_raised_again(const struct walk *walk, uint64_t pc)
{
    const struct batch_mapping *mapping = space_mapping(walk->crash, pc);
    const struct snapshot *snapshot = &walk->crash->snapshot;
    if (walk->found_origin || snapshot->sender.origin != SNAPSHOT_FROM_SELF)
        return false;
    // Any handler may abort for a reason of its own, so see that abort() was what it interrupted.
    return snapshot->fatal.number != SIGABRT ||
           (mapping && runtime_is_c_library(mapping->file.path));
}

// A handler's own frames are noise if it ran because of the crash, so they are dropped.
static bool cross_signal_frame(struct walk *walk)
{
    const struct snapshot_signal *saved = &walk->crash->snapshot.fault;
    struct snapshot_signal interrupted;
    if (!walk->machine->read_signal_frame(walk->crash, walk->state.sp, &interrupted))
        return false;
    if (saved->number && same_place(saved, &interrupted))
        interrupted = *saved;
    if (!interrupted.number && was_raised_again(walk, interrupted.pc))
        interrupted.number = walk->crash->snapshot.fatal.number;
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
    const struct batch_mapping *mapping = space_mapping(walk->crash, walk->state.pc);
    bool marked = false;
    if (frame)
        dwarf_frame_info(frame, NULL, NULL, &marked);
    // On aarch64 handlers return into the vDSO.
    return marked || (walk->after_call && mapping && mapping->is_vdso);
}

// Notes the current frame and moves to its caller. Returns false at the end of what can be known.
static bool step(struct walk *walk)
{
    const struct snapshot_signal before = walk->state;
    const bool after_call = walk->after_call;
    const struct place place = images_locate(walk->images, walk->crash, before.pc - after_call);
    AUTO_FREE Dwarf_Frame *frame = place.image ? image_frame(place.image, place.address) : NULL;
    if (is_trampoline(walk, frame) && cross_signal_frame(walk))
        return true;

    struct unwound_frame *noted = &walk->result->frames[walk->result->count++];
    *noted = (struct unwound_frame){.pc = before.pc, .after_call = after_call};
    memcpy(noted->registers, before.registers, sizeof noted->registers);
    walk->after_call = true;
    if (!frame)
        return !after_call && !is_code(walk, before.pc) ? step_from_entry(walk)
                                                        : step_by_frame_pointer(walk);
    const enum cfi_result result = cfi_step(walk->machine, walk->crash, frame, &walk->state);
    walk->result->complete =
        result == CFI_OUTERMOST || (result == CFI_STEPPED && walk->state.pc == 0);
    return result == CFI_STEPPED && is_code(walk, walk->state.pc) &&
           (walk->state.sp != before.sp || walk->state.pc != before.pc);
}

static void walk_from(struct walk *walk, const struct snapshot_signal *signal)
{
    walk->result->origin = walk->state = *signal;
    walk->result->count = 0;
    walk->result->complete = walk->after_call = false;
    if (!walk->machine || !(signal->flags & SNAPSHOT_HAS_REGISTERS))
        return;
    // Counting steps, not frames, also ends a circle of forged signal frames.
    for (size_t steps = 0; steps < UNWIND_MAX_FRAMES && step(walk); steps++)
        continue;
}

// With no fault's frame found on the stack, says whether the one that was saved began the crash.
// It did not if a runtime handled it and the program then failed in a way of its own.
static bool began_with_saved_fault(const struct snapshot *snapshot, const struct unwound *walked)
{
    const struct snapshot_signal *fatal = &snapshot->fatal;
    if (!snapshot->fault.number || snapshot->kind == SNAPSHOT_OOM_KILLED ||
        (facts_is_fault(fatal) && fatal->code != SI_KERNEL))
        return false;
    return snapshot->kind == SNAPSHOT_HANDLED_FAULT || snapshot->fault.number == SIGABRT ||
           fatal->number == snapshot->fault.number || same_place(fatal, &snapshot->fault) ||
           !walked->complete;
}

void unwind(struct unwound *result, const struct machine *machine, struct images *images,
            const struct batch_crash *crash)
{
    struct walk walk = {.machine = machine, .images = images, .crash = crash, .result = result};
    walk_from(&walk, &crash->snapshot.fatal);
    if (!walk.found_origin && began_with_saved_fault(&crash->snapshot, result))
        walk_from(&walk, &crash->snapshot.fault);
}
