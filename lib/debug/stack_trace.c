// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/debug/stack_trace.h"

#include "lib/cleanup.h"
#include "lib/debug/core_load.h"
#include "lib/debug/stopped_thread.h"
#include "lib/debug/unwind.h"
#include "lib/file.h"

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

static void trace_from(struct stack_trace *trace, const struct process_image *image,
                       const struct thread_end *end)
{
    AUTO(object_cache_free) struct object_cache objects = {0};
    struct unwound stack;
    unwind(&stack, machine_native(), &objects, image, end);
    trace->signal = stack.origin.number;
    trace->complete = stack.complete;
    for (size_t i = 0; i < stack.count; i++) {
        const struct unwound_frame *frame = &stack.frames[i];
        const struct code_place place =
            object_cache_locate(&objects, image, frame->pc - frame->after_call);
        add_frames(trace, frame->pc, &place);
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

int stack_trace_of_core(struct stack_trace *trace, const char *path, struct error *error)
{
    struct stat status;
    AUTO_CLOSE int fd = file_open_regular(AT_FDCWD, path, 0, &status, error);
    AUTO(core_load_free) struct loaded_core core = {0};
    if (fd < 0)
        return -1;
    if (!core_load(&core, fd, machine_native()))
        return error_set(
            error, "%s is not a core file from this kind of processor, or it is cut short", path);
    trace_from(trace, &core.image,
               &(struct thread_end){.fatal = core.thread,
                                    .is_self_sent = core.is_sent && core.sender_pid == core.pid});
    return 0;
}
