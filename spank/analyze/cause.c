// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/analyze/cause.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "lib/number.h"
#include "lib/text.h"
#include "spank/analyze/backtrace.h"
#include "spank/analyze/cause-rules.h"
#include "spank/analyze/libraries/exception.h"
#include "spank/analyze/libraries/runtime.h"
#include "spank/analyze/overwritten.h"

#define SIZE(bytes) (number_format_size(bytes).text)
#define CHECK_SIZE "Check the size that it asked for, and the job's memory limits."

enum {
    LARGE_ALLOCATION = 256 * 1024 * 1024
};

bool cause_conclude(const struct cause_context *context, enum crash_cause cause, const char *advice,
                    const char *evidence, ...)
{
    va_list arguments;
    va_start(arguments, evidence);
    context->record->cause = cause;
    context->record->evidence = xvasprintf(evidence, arguments);
    context->record->advice = xstrdup(advice);
    va_end(arguments);
    return true;
}

bool cause_conclude_heap(const struct cause_context *context, const char *noticed)
{
    return cause_conclude(
        context, CAUSE_HEAP_CORRUPTION,
        "Use valgrind or -fsanitize=address to find the earlier overrun, double free or use after "
        "free. With threads, check that each library is thread-safe.",
        "The memory allocator %s. The stack shows where the damage was noticed, not where it was "
        "caused.",
        noticed);
}

bool cause_is_in_allocator(const struct record *record)
{
    static const char *const names[] = {
        "malloc",    "free",        "cfree",           "realloc",        "calloc",
        "_int_free", "_int_malloc", "malloc_printerr", "posix_memalign", NULL};
    return runtime_was_in(record, names);
}

bool cause_is_at_address_limit(const struct event *event)
{
    if (event->flags & EVENT_SEES_REFUSALS)
        return event->refused_bytes;
    // The request that failed is not known, so allow room for a fairly large one.
    const uint64_t limit = event->limits.address_space;
    const uint64_t room = MIN(limit / 4, MAX(limit / 10, LARGE_ALLOCATION));
    return limit != EVENT_UNLIMITED && event->virtual_size && event->virtual_size >= limit - room;
}

static bool rule_kernel_limit(const struct cause_context *context)
{
    switch (context->origin->number) {
    case SIGXCPU:
        return cause_conclude(context, CAUSE_KILLED,
                              "Raise `ulimit -t` in the shell where you submit the job. Slurm "
                              "passes that limit on to the job.",
                              "It used up its limit of processor time.");
    case SIGXFSZ:
        return cause_conclude(context, CAUSE_KILLED,
                              "Raise `ulimit -f` in the shell where you submit the job. Slurm "
                              "passes that limit on to the job.",
                              "It wrote past its limit on the size of a file.");
    case SIGSYS:
        return cause_conclude(context, CAUSE_KILLED,
                              "Check the seccomp profile of its container or sandbox.",
                              "It made a system call that a filter forbids.");
    default:
        return false;
    }
}

static bool rule_sent_by_another(const struct cause_context *context)
{
    const struct event_sender *sender = &context->event->sender;
    // A process that hangs in its handler gets killed, but its own failure came first.
    if (sender->origin <= EVENT_FROM_SELF || thread_state_is_fault(context->origin) ||
        context->origin->number != context->event->fatal.number)
        return false;

    return cause_conclude(
        context, CAUSE_KILLED,
        sender->uid != getuid()
            ? "The program itself did not fail. Ask the owner of that process why it sent the "
              "signal."
            : "The program itself did not fail. Find out why that process sent the signal.",
        "%s was sent by %s (pid %u, uid %u).", context->record->signal,
        *sender->name ? sender->name : "a process", sender->pid, sender->uid);
}

// A failed allocation shows as an exit, an abort, or the use of the null that was returned.
static bool rule_address_limit(const struct cause_context *context)
{
    const struct event *event = context->event;
    const struct record *record = context->record;
    const bool used_null =
        record->fault_address.known && record->fault_address.value < CAUSE_LOWEST_PAGES;
    const bool exited_or_aborted =
        !context->origin->number ||
        (context->origin->number == SIGABRT && !cause_is_in_allocator(record));
    if (!cause_is_at_address_limit(event) || !(used_null || exited_or_aborted))
        return false;
    static const char advice[] = "Raise `ulimit -v`, or --mem if your site sets the limit from "
                                 "that. If its memory never stops growing, look for a leak.";
    if (event->refused_bytes)
        return cause_conclude(context, CAUSE_OUT_OF_MEMORY, advice,
                              "Shortly before it ended, it asked for another %s. Its address space "
                              "limit (RLIMIT_AS) of %s did not allow that.",
                              SIZE(event->refused_bytes), SIZE(event->limits.address_space));
    return cause_conclude(context, CAUSE_OUT_OF_MEMORY, advice,
                          "It was using %s of its address space limit (RLIMIT_AS) of %s, so an "
                          "allocation probably failed.",
                          SIZE(event->virtual_size), SIZE(event->limits.address_space));
}

// The library need not be on the stack: its tables are used by others, and by the loader at exit.
static bool rule_overwritten_library(const struct cause_context *context)
{
    const struct batch_crash *crash = context->crash;
    for (size_t i = 0; thread_state_is_fault(context->origin) && i < crash->image.mapping_count;
         i++) {
        const struct process_file *file = &crash->image.mappings[i].file;
        if (!crash->image.mappings[i].has_lost_relocations || !overwritten_is_certain(crash, file))
            continue;
        struct record_module *module = backtrace_module(context->record, file->path, NULL);
        if (module)
            module->changed = true;
        return cause_conclude(context, CAUSE_FILE_CHANGED,
                              "Run the job again. To replace a library that jobs are using, use "
                              "`install` or `mv`, never `cp`.",
                              "The file %s changed while the program was using it, which destroys "
                              "the library in memory.",
                              file->path);
    }
    return false;
}

static bool is_allocators_message(const char *message)
{
    static const char *const openings[] = {
        "free()",
        "malloc()",
        "malloc_consolidate()",
        "realloc()",
        "double free",
        "corrupted ",
        "munmap_chunk",
        "mremap_chunk",
        "invalid fastbin",
        "break adjusted ",
        "int_mallinfo",
        "*** Error in `",
        "Fatal glibc error: malloc",
    };
    for (size_t i = 0; i < ARRAY_SIZE(openings); i++)
        if (text_starts_with(message, openings[i]))
            return true;
    return strstr(message, ": malloc.c:");
}

static bool rule_exception(const struct cause_context *context)
{
    static const char *const allocating[] = {"operator new", "operator new[]",
                                             "std::__throw_bad_alloc", NULL};
    static const char *const terminating[] = {"std::terminate",
                                              "__cxa_throw",
                                              "__cxa_rethrow",
                                              "std::rethrow_exception",
                                              "_Unwind_Resume",
                                              "__gxx_personality_v0",
                                              NULL};
    const bool is_uncaught = runtime_was_in(context->record, terminating);
    if ((is_uncaught && runtime_was_in(context->record, allocating)) ||
        exception_is_bad_alloc(context->stack, context->objects, &context->crash->image))
        return cause_conclude(context, CAUSE_OUT_OF_MEMORY, CHECK_SIZE,
                              "An allocation failed, and nothing caught std::bad_alloc.");
    if (!is_uncaught)
        return false;
    return cause_conclude(
        context, CAUSE_UNCAUGHT_EXCEPTION,
        "Look for \"terminate called\" in the job's error output, which gives the exception's type "
        "and text.",
        "The C++ runtime ended the program, as it does when nothing catches an exception.");
}

// These names are part of every mangling of the functions that Rust calls when it gets no memory.
static bool rule_rust_allocation(const struct cause_context *context)
{
    VECTOR_FOREACH(frame, &context->record->frames)
        if (frame->function &&
            (strstr(frame->function, "handle_alloc_error") || strstr(frame->function, "rust_oom")))
            return cause_conclude(context, CAUSE_OUT_OF_MEMORY, CHECK_SIZE,
                                  "An allocation failed, and Rust ended the program. The job's "
                                  "error output gives the size.");
    return false;
}

static bool rule_panic(const struct cause_context *context)
{
    static const char *const panicking[] = {
        "rust_panic",      "__rustc::rust_panic", "core::panicking::panic_fmt",
        "runtime.gopanic", "runtime.fatalpanic",  NULL};
    return runtime_was_in(context->record, panicking) &&
           cause_conclude(context, CAUSE_ABORT,
                          "Read the panic's message in the job's error output.",
                          "The program panicked, and its runtime then aborted.");
}

static bool rule_abort(const struct cause_context *context)
{
    static const char *const asserting[] = {"__assert_fail", "__assert_perror_fail",
                                            "std::__glibcxx_assert_fail", NULL};
    const struct record *record = context->record;
    const char *message = record->message ? record->message : "";
    if (context->origin->number != SIGABRT)
        return false;
    if (is_allocators_message(message) || cause_is_in_allocator(record))
        return cause_conclude_heap(context, "found that the heap is damaged");
    if (strstr(message, "Assertion `") || runtime_was_in(record, asserting))
        return cause_conclude(context, CAUSE_ASSERTION,
                              "Read the condition in the source, and see what input made it false.",
                              "A check that the program makes on itself failed.");
    if (text_starts_with(message, "*** "))
        return cause_conclude(
            context, CAUSE_ABORT,
            "Check the sizes of the buffers in your own function nearest the top of the stack, or "
            "build with -fsanitize=address.",
            "A check that the compiler added found that a buffer was overrun or misused.");
    return rule_exception(context) || rule_rust_allocation(context) || rule_panic(context) ||
           cause_conclude(
               context, CAUSE_ABORT,
               "Read the end of the job's error output. A program usually says why before it "
               "aborts.",
               record->frames.count
                   ? "The program or one of its libraries called abort()."
                   : "It ended with SIGABRT, which usually means that it called abort().");
}

static bool rule_other_signal(const struct cause_context *context)
{
    const char *signal = context->record->signal;
    const enum event_origin from = context->event->sender.origin;
    if (!signal)
        return cause_conclude(context, CAUSE_UNKNOWN, "Read the end of the job's error output.",
                              "It exited with an error, and no signal is known.");
    if (from == EVENT_FROM_SELF)
        return cause_conclude(context, CAUSE_KILLED, "Read the end of the job's error output.",
                              "It sent itself %s, and no fault was seen before that.", signal);
    if (from == EVENT_FROM_KERNEL)
        return cause_conclude(context, CAUSE_KILLED,
                              "Check its timers and `ulimit -t`, and the node's kernel log.",
                              "The kernel sent it %s.", signal);
    return cause_conclude(context, CAUSE_KILLED,
                          "Look for what sent it: a script of the job, a watchdog, or a person.",
                          "It was ended by %s. The sender is not known.", signal);
}

void cause_explain(struct record *record, const struct batch_crash *crash,
                   const struct unwound *stack, struct object_cache *objects)
{
    // The first that applies decides. The last always does.
    static bool (*const rules[])(const struct cause_context *) = {
        cause_rule_oom_killer, rule_sent_by_another, rule_kernel_limit, rule_overwritten_library,
        rule_address_limit,    rule_abort,           cause_rule_fault,  rule_other_signal,
    };
    const struct cause_context context = {record,         crash, &crash->event,
                                          &stack->origin, stack, objects};
    for (size_t i = 0; i < ARRAY_SIZE(rules) && !rules[i](&context); i++)
        continue;
}
