// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/analyze/analysis.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>

#include "lib/debug/core_load.h"
#include "spank/analyze/advice.h"
#include "spank/analyze/backtrace.h"
#include "spank/analyze/cause.h"
#include "spank/analyze/core-locate.h"
#include "spank/analyze/cpu.h"
#include "spank/analyze/failure.h"
#include "spank/analyze/libraries/mpi.h"
#include "spank/analyze/overwritten.h"
#include "spank/analyze/process.h"
#include "spank/analyze/script.h"
#include "spank/analyze/signature.h"
#include "spank/analyze/threads.h"
#include "spank/analyze/waiting.h"
#include "spank/protocol/rank.h"
#include "spank/record/facts.h"

enum {
    LONGEST_MESSAGE = 1024
};

struct analysis analysis_begin(const struct event_step *step)
{
    AUTO_FCLOSE FILE *cpuinfo = fopen("/proc/cpuinfo", "re");
    return (struct analysis){
        .step = step,
        .machine = machine_native(),
        .pattern = core_pattern_read(),
        .cpu_model = cpuinfo ? cpu_model(cpuinfo) : NULL,
        .allowance = core_keep_allowance(step),
    };
}

void analysis_end(struct analysis *analysis)
{
    free(analysis->cpu_model);
    object_cache_free(&analysis->objects);
}

static char *abort_message_of(const struct byte_span *message)
{
    size_t length = strnlen(message->bytes, MIN(message->length, LONGEST_MESSAGE));
    while (length && message->bytes[length - 1] == '\n')
        length--;
    return length ? xstrndup(message->bytes, length) : NULL;
}

static struct event_thread *copy_threads(const struct loaded_core *core)
{
    struct event_thread *threads = xcalloc(core->other_threads.count + 1, sizeof *threads);
    for (size_t i = 0; i < core->other_threads.count; i++)
        threads[i] = (struct event_thread){.own_tid = core->other_threads.items[i].tid,
                                           .state = core->other_threads.items[i].state};
    return threads;
}

// Without BPF a crash has no registers or stack, but its core has them.
static struct batch_crash add_core(const struct batch_crash *crash, const struct loaded_core *core)
{
    struct batch_crash merged = *crash;
    struct event *event = &merged.event;
    merged.image = core->image;
    merged.image.root = crash->image.root;
    if (*core->executable.path)
        merged.executable = core->executable;
    event->own_pid = event->pid;
    event->own_tid = core->tid;
    event->stack_start = core->stack_start;
    event->thread_pointer = core->thread_pointer;
    event->fatal = core->thread;
    event->fatal.number = crash->event.fatal.number;
    if (core->is_sent)
        event->sender = (struct event_sender){
            .origin = core->sender_pid == event->pid ? EVENT_FROM_SELF : EVENT_FROM_OUTSIDE,
            .pid = core->sender_pid,
            .uid = core->sender_uid,
        };
    return merged;
}

static struct thread_end end_of(const struct event *event)
{
    return (struct thread_end){
        .fatal = event->fatal,
        .is_self_sent = event->sender.origin == EVENT_FROM_SELF,
        .fault = event->fault,
        .fault_role = event->kind == EVENT_HANDLED_FAULT ? FAULT_IS_CAUSE
                      : event->kind == EVENT_OOM_KILLED || event->kind == EVENT_HUNG_HANDLER
                          ? FAULT_IS_UNRELATED
                          : FAULT_MAY_BE_CAUSE,
    };
}

static int open_root_if_alive(const struct event *event)
{
    AUTO_FREE char *path = xasprintf("/proc/%u/root", event->pid);
    return event->flags & EVENT_IS_ALIVE ? open(path, O_PATH | O_CLOEXEC) : -1;
}

// A script's processes are no ranks, unless a launcher has made them so.
static void settle_rank(struct record *record, const struct event_step *step,
                        const struct batch_crash *crash)
{
    const uint32_t step_id =
        step->occasion == EVENT_AT_REQUEST ? crash->event.step_id : step->step_id;
    const bool has_launcher =
        rank_from_launcher(crash->environment.bytes, crash->environment.length) != EVENT_NONE;
    if (!has_launcher && (step_id >= EVENT_STEP_INTERACTIVE || record->activity.supervising))
        record->rank = RECORD_UNKNOWN;
    if (record->rank >= 0 &&
        (record->kind == KIND_STACK || crash->event.flags & EVENT_HAS_LAUNCHER))
        record->ranks = xasprintf("%" PRId64, record->rank);
}

// For a process that failed, or whose stack was taken. MPI_Abort has its own rank killed too.
static void explain_other(struct analysis *analysis, const struct batch_crash *crash,
                          const struct unwound *stack, struct record *record)
{
    const bool has_failed = crash->event.kind == EVENT_FAILED ||
                            (analysis->step->occasion == EVENT_AT_KILL && mpi_is_aborting(record));
    record->kind = has_failed ? KIND_FAILURE : KIND_STACK;
    if (!has_failed) {
        mpi_drop_inner_frames(record);
        record->exit_code = RECORD_UNKNOWN;
    }
    AUTO_FREE char *script_line = script_describe(record, crash, stack, &analysis->objects);
    if (has_failed) {
        failure_explain(record, crash, stack, &analysis->objects);
        signature_assign(record, script_line);
    } else {
        waiting_describe(record, analysis->step, crash, analysis->machine, &analysis->objects);
    }
    settle_rank(record, analysis->step, crash);
}

static void add_hung_handler(struct record *record)
{
    free(TAKE(record->evidence,
              xasprintf("%s Its signal handler had not ended after %d s, so the process still ran.",
                        record->evidence, EVENT_HUNG_SECONDS)));
    record->core.reason = xstrdup("the process had not ended");
}

bool analysis_explain(struct analysis *analysis, const struct batch_crash *crash,
                      struct record *record)
{
    if (crash->event.kind == EVENT_ADDRESS_LIMIT && !cause_is_at_address_limit(&crash->event))
        return false;
    const bool has_crashed_and_ended = crash->event.kind < EVENT_HUNG_HANDLER;
    AUTO_CLOSE int core = has_crashed_and_ended ? core_locate(&record->core, analysis->step, crash,
                                                              &analysis->pattern)
                                                : -1;
    AUTO(core_load_free) struct loaded_core loaded = {0};
    AUTO_FREE struct event_thread *core_threads = NULL;
    struct batch_crash merged = *crash;
    if (core >= 0 && crash->event.layer != EVENT_LAYER_BPF &&
        core_load(&loaded, core, analysis->machine)) {
        merged = add_core(crash, &loaded);
        merged.event.start_ns = (int64_t)((uint64_t)analysis->step->start_time * 1000000000);
        core_threads = copy_threads(&loaded);
        merged.threads = core_threads;
        merged.thread_count = loaded.other_threads.count;
    }
    AUTO_CLOSE int root = open_root_if_alive(&crash->event);
    if (root >= 0)
        merged.image.root.fd = root;
    crash = &merged;

    facts_from_event(record, crash);
    process_describe(record, crash);
    if (record->container && overwritten_is_older(crash, record->container))
        merged.image.container = record->container;
    overwritten_forget_unloaded(&merged);
    record->cpu_model = xstrdup(analysis->cpu_model);
    record->message = abort_message_of(&crash->abort_message);

    struct unwound stack;
    const struct thread_end end = end_of(&crash->event);
    unwind(&stack, analysis->machine, &analysis->objects, &crash->image, &end);
    facts_set_signal(record, &crash->event, &stack.origin);
    backtrace_describe(record, &stack, &analysis->objects, crash);
    if (crash->event.kind > EVENT_HUNG_HANDLER) {
        explain_other(analysis, crash, &stack, record);
        return true;
    }
    if (crash->event.kind == EVENT_HUNG_HANDLER && !stack.origin.number) // it has returned
        return false;
    AUTO_FREE char *script_line = script_describe(record, crash, &stack, &analysis->objects);
    cause_explain(record, crash, &stack, &analysis->objects);
    if (crash->event.kind == EVENT_HUNG_HANDLER)
        add_hung_handler(record);
    threads_describe(record, crash, &stack, analysis->machine, &analysis->objects);
    signature_assign(record, script_line);
    advice_fit_language(record, crash);
    if (core >= 0)
        core_keep(record, core, analysis->step, crash, &analysis->objects, &analysis->allowance);
    return true;
}
