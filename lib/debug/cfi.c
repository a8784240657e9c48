// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/debug/cfi.h"

#include <dwarf.h>

#include "lib/debug/process_image.h"
#include "lib/macros.h"

struct evaluation {
    const struct machine *machine;
    const struct process_image *image;
    const uint64_t *registers;
    uint64_t cfa;
    uint64_t stack[16];
    size_t depth;
    bool is_value; // and not the address of one
    bool failed;
};

static void push(struct evaluation *e, uint64_t value)
{
    if (e->depth < ARRAY_SIZE(e->stack))
        e->stack[e->depth++] = value;
    else
        e->failed = true;
}

static uint64_t pop(struct evaluation *e)
{
    e->failed |= e->depth == 0;
    return e->depth ? e->stack[--e->depth] : 0;
}

static uint64_t read_register(struct evaluation *e, uint64_t number)
{
    e->failed |= number >= e->machine->register_count;
    return e->failed ? 0 : e->registers[number];
}

static uint64_t read_word(struct evaluation *e, uint64_t address)
{
    uint64_t word = 0;
    e->failed |= !process_image_read(e->image, address, &word, sizeof word);
    return word;
}

// Those that compilers, linkers and hand-written assembly use in call frame information.
static void apply_binary(struct evaluation *e, uint8_t operation)
{
    const uint64_t right = pop(e);
    const uint64_t left = pop(e);
    switch (operation) {
    case DW_OP_plus:
        return push(e, left + right);
    case DW_OP_minus:
        return push(e, left - right);
    case DW_OP_mul:
        return push(e, left * right);
    case DW_OP_and:
        return push(e, left & right);
    case DW_OP_shl:
        return push(e, right < 64 ? left << right : 0);
    case DW_OP_ge:
        return push(e, (int64_t)left >= (int64_t)right);
    default:
        e->failed = true;
    }
}

static void apply(struct evaluation *e, const Dwarf_Op *op)
{
    const uint8_t atom = op->atom;
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
        push(e, atom - (uint64_t)DW_OP_lit0);
    else if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
        push(e, op->number);
    else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
        push(e, read_register(e, atom - (uint64_t)DW_OP_breg0) + op->number);
    else if (atom == DW_OP_bregx)
        push(e, read_register(e, op->number) + op->number2);
    else if (atom == DW_OP_regx)
        push(e, read_register(e, op->number));
    else if (atom == DW_OP_call_frame_cfa)
        push(e, e->cfa);
    else if (atom == DW_OP_plus_uconst)
        push(e, pop(e) + op->number);
    else if (atom == DW_OP_deref)
        push(e, read_word(e, pop(e)));
    else if (atom == DW_OP_drop)
        pop(e);
    else if (atom != DW_OP_stack_value)
        apply_binary(e, atom);
    e->is_value = atom == DW_OP_stack_value || atom == DW_OP_regx;
}

static uint64_t evaluate(struct evaluation *e, const Dwarf_Op *ops, size_t count)
{
    e->depth = 0;
    e->failed = false;
    for (size_t i = 0; i < count && !e->failed; i++)
        apply(e, &ops[i]);
    return pop(e);
}

// Sets *value to the caller's register, unless the frame has left it as it was.
static enum cfi_result restore(struct evaluation *e, Dwarf_Frame *frame, int number,
                               uint64_t *value)
{
    Dwarf_Op room[3];
    Dwarf_Op *ops = NULL;
    size_t count = 0;
    if (dwarf_frame_register(frame, number, room, &ops, &count))
        return CFI_FAILED;
    if (count == 0)
        return ops ? CFI_OUTERMOST : CFI_STEPPED;
    uint64_t result = evaluate(e, ops, count);
    if (!e->is_value)
        result = read_word(e, result);
    if (e->failed)
        return CFI_FAILED;
    *value = result;
    return CFI_STEPPED;
}

enum cfi_result cfi_step(const struct machine *machine, const struct process_image *image,
                         Dwarf_Frame *frame, struct thread_state *state)
{
    struct evaluation e = {.machine = machine, .image = image, .registers = state->registers};
    const int return_column = dwarf_frame_info(frame, NULL, NULL, NULL);
    Dwarf_Op *ops = NULL;
    size_t count = 0;
    if ((unsigned)return_column >= machine->register_count || dwarf_frame_cfa(frame, &ops, &count))
        return CFI_FAILED;
    e.cfa = evaluate(&e, ops, count);
    if (e.failed)
        return CFI_FAILED;

    struct thread_state caller = *state;
    caller.registers[machine->sp] = e.cfa;
    for (int i = 0; (unsigned)i < machine->register_count; i++) {
        // Any other register that is lost keeps its value: libdw's defaults call rbx lost.
        const enum cfi_result result = restore(&e, frame, i, &caller.registers[i]);
        if (i == return_column && result != CFI_STEPPED)
            return result;
    }
    caller.sp = caller.registers[machine->sp];
    caller.pc = caller.registers[return_column] & machine->address_mask;
    *state = caller;
    return CFI_STEPPED;
}
