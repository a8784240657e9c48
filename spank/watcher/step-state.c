// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/watcher/step-state.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "spank/watcher/cgroup.h"
#include "spank/watcher/memory-use.h"

#define MOST_MEMORY_MEASUREMENTS 16 // in a step, since each looks at all of its processes

struct task *step_state_find_task(const struct step_state *state, uint32_t pid)
{
    VECTOR_FOREACH(task, &state->tasks)
        if (task->pid == pid)
            return task;
    return NULL;
}

struct crash *step_state_find_dying(const struct step_state *state, uint32_t pid)
{
    VECTOR_FOREACH(crash, &state->pending)
        if ((*crash)->event.pid == pid && !((*crash)->event.flags & EVENT_HAS_STATUS))
            return *crash;
    return NULL;
}

// At once, while the other processes are still there. BPF learns only later whether a kill by the
// kernel was for memory.
static void add_memory_use(struct step_state *state, struct crash *crash)
{
    const struct event *event = &crash->event;
    const bool may_be_oom =
        event->kind == EVENT_OOM_KILLED ||
        (event->fatal.number == SIGKILL && event->sender.origin == EVENT_FROM_KERNEL);
    if (!may_be_oom || state->memory_measurements == MOST_MEMORY_MEASUREMENTS)
        return;
    state->memory_measurements++;
    struct event_memory_use use;
    if (memory_use_measure(&use, (pid_t)state->description.stepd_pid, state->account.uid,
                           event->pid) == 0)
        crash_add_chunk(crash, EVENT_CHUNK_MEMORY_USE, 0, &use, sizeof use);
}

static void place_in_step(const struct step_state *state, struct crash *crash)
{
    const struct task *task = step_state_find_task(state, crash->task_pid);
    if (task) {
        if (task->rank != EVENT_NONE)
            crash->event.rank = task->rank;
        if (task->pid == crash->event.pid)
            crash->event.flags |= EVENT_IS_TASK;
    }
    const uint32_t rank = crash_launcher_rank(crash);
    if (rank != EVENT_NONE)
        crash->event.rank = rank;
}

void step_state_add(struct step_state *state, struct crash *crash)
{
    place_in_step(state, crash);
    if (crash->event.flags & EVENT_IS_TASK)
        step_state_find_task(state, crash->event.pid)->is_captured = true;
    add_memory_use(state, crash);
    VECTOR_PUSH(&state->pending, crash);
}

void step_state_add_note(struct step_state *state, struct note note)
{
    place_in_step(state, note.crash);
    VECTOR_PUSH(note.crash->event.kind == EVENT_FAILED ? &state->failures : &state->stacks, note);
}

// The extern step is killed at the end of every job, and a shell at a terminal exits as it likes.
bool step_state_wants_failures(const struct step_state *state)
{
    const struct event_step *step = &state->description.step;
    return state->options.failures && step->step_id != EVENT_STEP_EXTERN &&
           step->step_id != EVENT_STEP_INTERACTIVE && step->occasion != EVENT_AT_REQUEST;
}

bool step_state_wants_stacks(const struct step_state *state)
{
    const struct event_step *step = &state->description.step;
    return state->options.stacks && step->step_id != EVENT_STEP_EXTERN &&
           step->occasion != EVENT_AT_REQUEST;
}

void note_free(struct note *note)
{
    if (note->crash)
        crash_free(TAKE(note->crash, NULL));
    crash_files_clear(&note->files);
}

static size_t hold_path(struct step_state *state, const char *path, bool is_command)
{
    if (!path || !*path)
        return CRASH_FILE_NONE;
    return crash_files_add(&state->files,
                           (struct crash_file){.path = xstrdup(path), .is_command = is_command});
}

// The cgroup counts its kills but does not name them, so the first to die by SIGKILL get the blame.
static bool claim_oom_kill(struct step_state *state)
{
    if (cgroup_read_memory((pid_t)state->description.stepd_pid).oom_kills <= state->oom_kills)
        return false;
    state->oom_kills++;
    return true;
}

void step_state_add_ending(struct step_state *state, const struct ending *ending)
{
    const int number = WIFSIGNALED(ending->wait_status) ? WTERMSIG(ending->wait_status) : 0;
    const bool is_oom = number == SIGKILL && claim_oom_kill(state);
    if (!is_oom && !crash_is_signal(number))
        return;
    struct crash *crash = crash_new(ending->layer, ending->pid);
    crash->task_pid = ending->task_pid;
    crash->event.kind = is_oom ? EVENT_OOM_KILLED : EVENT_SIGNALED;
    crash->event.parent_pid = ending->parent_pid;
    crash->event.fatal.number = number;
    crash->event.limits = state->description.limits;
    crash_set_status(crash, ending->wait_status);
    crash->has_launch_chunks = true;
    crash->executable = hold_path(state, ending->executable, ending->layer == EVENT_LAYER_EXIT);
    crash->directory = hold_path(
        state, ending->directory ? ending->directory : strbuf_text(&state->launch.directory),
        false);
    step_state_add(state, crash);
}
