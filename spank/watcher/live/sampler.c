// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/watcher/live/sampler.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "lib/file.h"
#include "lib/timestamp.h"
#include "spank/protocol/programs.h"

#define SAMPLER_NAME "the process that takes stacks"
#define SAMPLER_SECONDS 20
#define PROCESS_MS 2000 // a process that is stuck in the kernel may not let its memory be read
#define MOST_AT_ONCE 256
#define SECOND_LOOK_MS 200
#define DELIVERY_MS 5000
#define DELIVERY_TICK_MS 20

// One child for each process, since each must attach as root and then become the user.
struct attempt {
    struct sample_plan plan;
    const struct account *account;
    struct child child;
    int output;
};

struct order {
    const struct step_state *state;
    const pid_list *done;
    bool adds_ended;
    const struct handled_fault *fault;
    VECTOR(struct attempt) attempts;
};

static int sample_in_child(void *context, struct error *error)
{
    (void)error;
    const struct attempt *attempt = context;
    AUTO_STRBUF struct strbuf event = {0};
    sample_process(&event, &attempt->plan, attempt->account);
    return file_write_all(attempt->output, strbuf_text(&event), event.length) < 0;
}

static void start_attempt(struct attempt *attempt)
{
    attempt->output = memfd_create("crashlog", MFD_CLOEXEC);
    child_start(&attempt->child,
                &(struct child_plan){.name = SAMPLER_NAME,
                                     .function = sample_in_child,
                                     .context = attempt,
                                     .timeout_ms = PROCESS_MS},
                NULL);
}

// A process that is still there gets an event even without a stack.
static void finish_attempt(struct attempt *attempt)
{
    struct stat status;
    struct process_status process;
    AUTO_STRBUF struct strbuf event = {0};
    if (attempt->child.pid > 0 && child_wait(&attempt->child, NULL) == 0 &&
        fstat(attempt->output, &status) == 0 && status.st_size) {
        event = (struct strbuf){xcalloc((size_t)status.st_size, 1), (size_t)status.st_size, 0};
        file_pread_all(attempt->output, event.data, event.length, 0);
    } else if (!attempt->plan.only_tid && procfs_status(&process, attempt->plan.event.pid) &&
               process.state != 'Z') {
        sample_without_stack(&event, &attempt->plan);
    }
    file_write_all(STDOUT_FILENO, strbuf_text(&event), event.length);
    cleanup_close(&attempt->output);
    child_free(&attempt->child);
}

static void run_attempts(struct order *order)
{
    const size_t count = order->attempts.count;
    for (size_t i = 0; i < count + MOST_AT_ONCE; i++) {
        if (i >= MOST_AT_ONCE)
            finish_attempt(&order->attempts.items[i - MOST_AT_ONCE]);
        if (i < count)
            start_attempt(&order->attempts.items[i]);
    }
    VECTOR_FREE(&order->attempts);
}

static struct sample_plan plan_for(const struct step_state *state, uint32_t pid, uint32_t kind)
{
    struct crash *fresh = crash_new(state->layer, pid);
    struct sample_plan plan = {.event = fresh->event};
    crash_free(fresh);
    plan.event.kind = kind;
    plan.event.limits = state->description.limits;
    return plan;
}

static struct sample_plan plan_stack(const struct step_state *state, const struct survey *survey,
                                     const struct process_activity *process)
{
    struct sample_plan plan = plan_for(state, process->status.pid, EVENT_STACK);
    const struct task *task = step_state_find_task(state, process->task_pid);
    // The ranks below a launcher's daemon are its own, which only their environments show.
    const struct process_activity *leader = survey_find(survey, process->task_pid);
    const bool is_launched = leader && process->task_pid != process->status.pid &&
                             program_is_launcher(leader->status.name);
    plan.event.rank = task && !is_launched ? task->rank : EVENT_NONE;
    plan.event.step_id = survey->head.step_id;
    memcpy(plan.event.name, process->status.name, sizeof plan.event.name);
    plan.activity = process->activity;
    return plan;
}

static void add_attempt(struct order *order, struct sample_plan plan)
{
    VECTOR_PUSH(&order->attempts, (struct attempt){plan, &order->state->account, CHILD_INIT, -1});
}

static int sample_job(void *context, struct error *error)
{
    (void)error;
    struct order *order = context;
    helper_leave_watcher();
    survey_list surveys = survey_load_job(order->state);
    // The step's last survey may be a minute old, or there may be none yet.
    VECTOR_FOREACH(survey, &surveys)
        survey_update(survey);
    timestamp_sleep_ms(SECOND_LOOK_MS);
    VECTOR_FOREACH(survey, &surveys) {
        survey_update(survey);
        VECTOR_FOREACH(process, &survey->processes)
            add_attempt(order, plan_stack(order->state, survey, process));
        survey_free(survey);
    }
    VECTOR_FREE(&surveys);
    run_attempts(order);
    return 0;
}

// On a crowded node a process may wait long for a processor, and BPF takes its stack only then.
static void await_delivery(const struct survey *survey)
{
    const int64_t deadline = timestamp_monotonic_ms() + DELIVERY_MS;
    VECTOR_FOREACH(process, &survey->processes)
        while (procfs_is_about_to_end(process->status.pid) && timestamp_monotonic_ms() < deadline)
            timestamp_sleep_ms(DELIVERY_TICK_MS);
}

// What they did before they were told to end is of more interest than what they have done since.
static int sample_step(void *context, struct error *error)
{
    (void)error;
    struct order *order = context;
    helper_leave_watcher();
    AUTO(survey_free) struct survey before = survey_load(order->state);
    AUTO(survey_free) struct survey now = survey_load(order->state);
    if (order->state->layer == EVENT_LAYER_BPF)
        await_delivery(&before);
    survey_update(&now);
    VECTOR_FOREACH(process, &now.processes) {
        const struct process_activity *earlier = survey_find(&before, process->status.pid);
        if (earlier && !pid_list_has(order->done, process->status.pid))
            add_attempt(order, plan_stack(order->state, &now, earlier));
    }
    AUTO_STRBUF struct strbuf ended = {0};
    VECTOR_FOREACH(process, &before.processes) {
        const struct sample_plan plan = plan_stack(order->state, &before, process);
        if (order->adds_ended && !pid_list_has(order->done, plan.event.pid) &&
            !survey_find(&now, plan.event.pid))
            sample_without_stack(&ended, &plan);
    }
    file_write_all(STDOUT_FILENO, strbuf_text(&ended), ended.length);
    run_attempts(order);
    return 0;
}

static int sample_fault(void *context, struct error *error)
{
    (void)error;
    struct order *order = context;
    const struct handled_fault *fault = order->fault;
    helper_leave_watcher();
    AUTO_FREE char *thread = xasprintf("/proc/%u/task/%u", fault->pid, fault->tid);
    struct process_status status;
    if (access(thread, F_OK) < 0 || !procfs_status(&status, fault->pid))
        return 0;
    struct sample_plan plan = plan_for(order->state, fault->pid, EVENT_HUNG_HANDLER);
    plan.only_tid = fault->tid;
    plan.event.time_ns = fault->time_ns;
    plan.event.fault = fault->signal;
    memcpy(plan.event.name, status.name, sizeof plan.event.name);
    add_attempt(order, plan);
    run_attempts(order);
    return 0;
}

void sampler_start_job(struct helper *helper, const struct step_state *state)
{
    helper_call(helper, SAMPLER_NAME, sample_job, &(struct order){.state = state}, SAMPLER_SECONDS);
}

void sampler_start_step(struct helper *helper, const struct step_state *state, const pid_list *done,
                        bool adds_ended)
{
    helper_call(helper, SAMPLER_NAME, sample_step,
                &(struct order){.state = state, .done = done, .adds_ended = adds_ended},
                SAMPLER_SECONDS);
}

void sampler_start_fault(struct helper *helper, const struct step_state *state,
                         const struct handled_fault *fault)
{
    helper_call(helper, SAMPLER_NAME, sample_fault, &(struct order){.state = state, .fault = fault},
                SAMPLER_SECONDS);
}

void sampler_take(note_list *notes, struct helper *helper)
{
    const struct strbuf *events = &helper->output.text;
    struct event event;
    for (size_t at = 0; events->length - at >= sizeof event; at += event.size) {
        memcpy(&event, events->data + at, sizeof event);
        if (event.size < sizeof event || event.size > events->length - at)
            break;
        struct crash *crash = crash_new(event.layer, event.pid);
        crash->event = event;
        strbuf_append(&crash->chunks, events->data + at + sizeof event, event.size - sizeof event);
        VECTOR_PUSH(notes, (struct note){.crash = crash, .files.replies = -1});
    }
    strbuf_free(&helper->output.text);
}
