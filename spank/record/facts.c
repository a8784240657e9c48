// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/record/facts.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "spank/record/signals.h"

// The kernel's names for si_code 1, 2, ... of each signal that has codes of its own.
static const char *const code_names[][10] = {
    [SIGILL] = {"ILL_ILLOPC", "ILL_ILLOPN", "ILL_ILLADR", "ILL_ILLTRP", "ILL_PRVOPC", "ILL_PRVREG",
                "ILL_COPROC", "ILL_BADSTK"},
    [SIGTRAP] = {"TRAP_BRKPT", "TRAP_TRACE", "TRAP_BRANCH", "TRAP_HWBKPT"},
    [SIGBUS] = {"BUS_ADRALN", "BUS_ADRERR", "BUS_OBJERR", "BUS_MCEERR_AR", "BUS_MCEERR_AO"},
    [SIGFPE] = {"FPE_INTDIV", "FPE_INTOVF", "FPE_FLTDIV", "FPE_FLTOVF", "FPE_FLTUND", "FPE_FLTRES",
                "FPE_FLTINV", "FPE_FLTSUB"},
    [SIGSEGV] = {"SEGV_MAPERR", "SEGV_ACCERR", "SEGV_BNDERR", "SEGV_PKUERR", "SEGV_ACCADI",
                 "SEGV_ADIDERR", "SEGV_ADIPERR", "SEGV_MTEAERR", "SEGV_MTESERR", "SEGV_CPERR"},
    [SIGSYS] = {"SYS_SECCOMP"},
};

static char *name_code(int number, int code)
{
    static const struct {
        int code;
        const char *name;
    } common[] = {{SI_USER, "SI_USER"},
                  {SI_KERNEL, "SI_KERNEL"},
                  {SI_QUEUE, "SI_QUEUE"},
                  {SI_TIMER, "SI_TIMER"},
                  {SI_TKILL, "SI_TKILL"}};
    for (size_t i = 0; i < ARRAY_SIZE(common); i++)
        if (common[i].code == code)
            return xstrdup(common[i].name);
    if ((size_t)number < ARRAY_SIZE(code_names) && code > 0 &&
        (size_t)code <= ARRAY_SIZE(code_names[0]) && code_names[number][code - 1])
        return xstrdup(code_names[number][code - 1]);
    return xasprintf("%d", code);
}

void facts_set_signal(struct record *record, const struct event *event,
                      const struct thread_state *signal)
{
    const bool has_code = signal->number && (signal->flags & THREAD_HAS_CODE);
    free(record->signal);
    free(record->si_code);
    free(record->final_signal);
    record->final_signal = event->fatal.number && event->fatal.number != signal->number
                               ? signals_name(event->fatal.number)
                               : NULL;
    record->signal = signal->number ? signals_name(signal->number) : NULL;
    record->si_code = has_code ? name_code(signal->number, signal->code) : NULL;
    record->fault_address = (struct record_address){0};
    if (thread_state_is_fault(signal) && signal->code != SI_KERNEL &&
        (signal->flags & THREAD_HAS_ADDRESS))
        record->fault_address = RECORD_ADDRESS(signal->address);
}

static char *text_if_any(const char *text)
{
    return *text ? xstrdup(text) : NULL;
}

static int64_t limit(uint64_t bytes)
{
    return bytes > INT64_MAX ? RECORD_UNKNOWN : (int64_t)bytes;
}

static int64_t unless_zero(uint64_t value)
{
    return value ? limit(value) : RECORD_UNKNOWN;
}

static void take_memory(struct record *record, const struct event *event)
{
    record->limits = (struct record_limits){
        .core = limit(event->limits.core),
        .stack = limit(event->limits.stack),
        .address_space = limit(event->limits.address_space),
        .data = limit(event->limits.data),
        .cgroup_memory = unless_zero(event->cgroup_limit),
    };
    record->peak_memory = unless_zero(event->peak_resident);
    record->peak_address_space = unless_zero(MAX(event->peak_virtual, event->virtual_size));
}

static void take_memory_use(struct record_memory_use *to, const struct event_memory_use *from)
{
    to->other_processes = limit(from->process_count);
    to->shared = limit(from->shared);
    for (size_t i = 0; i < ARRAY_SIZE(from->largest) && from->largest[i].resident; i++) {
        const struct event_process *process = &from->largest[i];
        VECTOR_PUSH(&to->largest, (struct record_process){process->pid, xstrdup(process->name),
                                                          limit(process->resident)});
    }
}

static void take_drops(struct record *record, uint32_t dropped)
{
    static const struct {
        enum event_drop flag;
        const char *words;
    } drops[] = {
        {EVENT_DROP_STACK, "stack"},
        {EVENT_DROP_MAPPINGS, "mappings"},
        {EVENT_DROP_ENVIRONMENT, "environment"},
        {EVENT_DROP_PRIVATE, "registers and memory of a non-dumpable process"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(drops); i++)
        if (dropped & drops[i].flag)
            VECTOR_PUSH(&record->dropped, xstrdup(drops[i].words));
}

static void take_activity(struct record_activity *to, const struct event_activity *from)
{
    static const enum activity_state states[] = {
        [EVENT_ACTIVITY_UNKNOWN] = ACTIVITY_UNKNOWN,
        [EVENT_BUSY] = ACTIVITY_BUSY,
        [EVENT_IDLE] = ACTIVITY_IDLE,
        [EVENT_BLOCKED] = ACTIVITY_BLOCKED,
    };
    to->state = states[from->state];
    to->seconds = from->state ? from->seconds : RECORD_UNKNOWN;
    to->kernel_function = text_if_any(from->kernel_function);
    to->file = text_if_any(from->file);
}

void facts_from_event(struct record *record, const struct batch_crash *crash)
{
    const struct event *event = &crash->event;
    record->rank = event->rank == EVENT_NONE ? RECORD_UNKNOWN : event->rank;
    record->thread_id = unless_zero(event->own_tid);
    record->process_name = text_if_any(event->name);
    record->executable = text_if_any(crash->executable.path);
    record->directory = text_if_any(crash->directory.path);
    facts_set_signal(record, event, event->fault.number ? &event->fault : &event->fatal);
    if ((event->flags & EVENT_HAS_STATUS) && WIFEXITED(event->wait_status))
        record->exit_code = WEXITSTATUS(event->wait_status);
    if (event->sender.origin > EVENT_FROM_SELF)
        record->sender = (struct record_sender){.pid = event->sender.pid,
                                                .user_id = event->sender.uid,
                                                .name = text_if_any(event->sender.name)};
    take_memory(record, event);
    if (event->kind == EVENT_OOM_KILLED && crash->has_memory_use)
        take_memory_use(&record->memory_use, &crash->memory_use);
    take_activity(&record->activity, &crash->activity);
    take_drops(record, event->dropped);
}

enum crash_cause facts_cause(const struct event_step *step, const struct event *event)
{
    static const enum crash_cause occasions[] = {
        [EVENT_NO_OCCASION] = CAUSE_UNKNOWN,
        [EVENT_AT_TIME_LIMIT] = CAUSE_TIME_LIMIT,
        [EVENT_AT_STEP_TIME_LIMIT] = CAUSE_TIME_LIMIT,
        [EVENT_AT_CANCEL] = CAUSE_CANCELLED,
        [EVENT_AT_KILL] = CAUSE_SURVIVOR,
        [EVENT_AT_REQUEST] = CAUSE_REQUESTED,
    };
    if (event->kind == EVENT_STACK)
        return occasions[step->occasion];
    return event->kind == EVENT_OOM_KILLED ? CAUSE_OUT_OF_MEMORY : CAUSE_UNKNOWN;
}
