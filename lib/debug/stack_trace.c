// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/debug/stack_trace.h"

#include "lib/cleanup.h"
#include "lib/debug/paths.h"
#include "lib/debug/stopped_thread.h"
#include "lib/debug/unwind.h"

enum {
    DEEPEST_WORDS = 12,
    // The middle of a larger frame is a buffer, full of what earlier calls left there.
    FRAME_EDGE = 256,
};

static void add_frames(struct stack_trace *trace, uint64_t pc, const struct code_place *place)
{
    const struct symbol_chain *chain = code_place_symbols(place);
    const size_t count = chain ? chain->links.count : 1;
    for (size_t i = 0; i < count; i++) {
        const struct symbol symbol = chain ? chain->links.items[i] : (struct symbol){0};
        VECTOR_PUSH(&trace->frames, (struct stack_frame){
                                        .function = xstrdup(symbol.function),
                                        .module = xstrdup(mapping_code_name(place->mapping)),
                                        .file = xstrdup(symbol.file),
                                        .line = symbol.line,
                                        .address = pc,
                                        .offset = place->address,
                                        .inlined = i + 1 < count,
                                    });
    }
}

static void add_words(struct stack_trace *trace, const struct process_image *image,
                      const struct unwound *stack, size_t index, uint32_t depth)
{
    const struct machine *machine = machine_native();
    const struct unwound_frame *frame = &stack->frames[index];
    for (unsigned i = 0; i < machine->register_count; i++)
        if (index == 0 || machine->preserved >> i & 1)
            VECTOR_PUSH(&trace->words, (struct stack_word){frame->registers[i], depth, true});
    if (index + 1 == stack->count || frame[1].sp < frame->sp)
        return;
    const uint64_t size = frame[1].sp - frame->sp;
    uint64_t value;
    for (uint64_t offset = 0; offset < size; offset += sizeof value) {
        if (offset == FRAME_EDGE)
            offset = MAX(offset, size - FRAME_EDGE);
        if (process_image_read(image, frame->sp + offset, &value, sizeof value))
            VECTOR_PUSH(&trace->words, (struct stack_word){value, depth, false});
    }
}

static void trace_from(struct stack_trace *trace, const struct process_image *image,
                       const struct thread_end *end)
{
    AUTO(object_cache_free) struct object_cache objects = {0};
    struct unwound stack;
    unwind(&stack, machine_native(), &objects, image, end);
    trace->signal = stack.origin.number;
    trace->complete = stack.complete;
    uint32_t depth = 0;
    for (size_t i = 0; i < stack.count; i++) {
        const struct unwound_frame *frame = &stack.frames[i];
        const struct code_place place =
            object_cache_locate(&objects, image, frame->pc - frame->after_call);
        add_frames(trace, frame->pc, &place);
        if (depth < DEEPEST_WORDS &&
            !(place.mapping && paths_is_c_library(place.mapping->file.path)))
            add_words(trace, image, &stack, i, depth++);
    }
}

int stack_trace_of_thread(struct stack_trace *trace, pid_t thread, struct error *error)
{
    AUTO(stopped_thread_free) struct stopped_thread stopped = STOPPED_THREAD_INIT;
    if (stopped_thread_read(&stopped, thread, error))
        return -1;
    trace_from(trace, &stopped.image, &(struct thread_end){.fatal = stopped.state});
    return 0;
}

int stack_trace_of_core(struct stack_trace *trace, const struct loaded_core *core,
                        struct error *error)
{
    (void)error;
    trace_from(
        trace, &core->image,
        &(struct thread_end){.fatal = core->thread,
                             .is_self_sent = core->is_sent && core->sender_pid == core->pid});
    return 0;
}
