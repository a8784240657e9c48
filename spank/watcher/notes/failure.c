// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/watcher/notes/failure.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "spank/protocol/chunk.h"
#include "spank/protocol/programs.h"

#define MOST_NOTES 64
#define SHELL_SIGNAL_BASE 128

// A script ends with its last command's status, or saves that of a long one and tidies up first.
#define LAST_COMMAND_NS 2000000000L
#define LONG_COMMAND_NS 1000000000L

// As a shell gives it.
static int status_of(int wait_status)
{
    return WIFSIGNALED(wait_status) ? SHELL_SIGNAL_BASE + WTERMSIG(wait_status)
                                    : WEXITSTATUS(wait_status);
}

void failure_task_ended(struct failure *failure, struct step_state *state,
                        const struct message_task *task)
{
    // Only BPF sees who sends a signal. Without it, Slurm is asked whether it has ended the step.
    const int signal = status_of(task->wait_status) - SHELL_SIGNAL_BASE;
    if (state->layer != EVENT_LAYER_BPF &&
        (signal == SIGTERM || signal == SIGKILL || signal == SIGINT)) {
        state->is_ending = true;
        state->endings += signal != SIGINT;
    }
    // A note shows that it failed before the ending began.
    bool has_failed = task->wait_status && !state->is_ending;
    VECTOR_FOREACH(note, &state->failures)
        has_failed |= note->crash->event.pid == task->pid;
    if (has_failed && !failure->task.pid)
        failure->task = *task;
}

static bool runs(const struct note *note, bool (*is_it)(const char *path))
{
    const size_t executable = note->crash->executable;
    return is_it(note->crash->event.name) ||
           (executable != CRASH_FILE_NONE && is_it(note->files.table.items[executable].path));
}

static struct note *find_failed_child(const note_list *notes, const struct note *wrapper)
{
    const struct event *parent = &wrapper->crash->event;
    for (size_t i = notes->count; i-- > 0;) {
        const struct event *child = &notes->items[i].crash->event;
        if (child->parent_pid != parent->pid || child->time_ns > parent->time_ns ||
            child->time_ns < parent->start_ns ||
            status_of(child->wait_status) != status_of(parent->wait_status))
            continue;
        if (child->time_ns - child->start_ns >= LONG_COMMAND_NS ||
            (parent->time_ns - child->time_ns <= LAST_COMMAND_NS &&
             wrapper->missed_child_ns < child->time_ns))
            return &notes->items[i];
    }
    return NULL;
}

// The earliest to fail of the ranks that a launcher started itself, or through a daemon of its own.
static struct note *find_failed_rank(const note_list *notes, uint32_t launcher)
{
    struct note *first = NULL;
    VECTOR_FOREACH(note, notes) {
        if (note->crash->event.parent_pid != launcher || note->crash->event.pid == launcher)
            continue;
        struct note *rank = runs(note, program_is_launcher) && note->crash->event.pid > launcher
                                ? find_failed_rank(notes, note->crash->event.pid)
                            : crash_launcher_rank(note->crash) != EVENT_NONE ? note
                                                                             : NULL;
        if (rank && (!first || rank->crash->event.time_ns < first->crash->event.time_ns))
            first = rank;
    }
    return first;
}

// Null if it leads to a launcher whose ranks failed elsewhere, and so have their own record.
static struct note *follow_to_origin(const note_list *notes, struct note *note, uint32_t flags)
{
    for (size_t depth = 0; note && depth < MOST_NOTES; depth++) {
        struct note *child = runs(note, program_is_wrapper) ? find_failed_child(notes, note) : NULL;
        if (runs(note, program_is_launcher)) {
            child = find_failed_rank(notes, note->crash->event.pid);
            flags |= EVENT_HAS_LAUNCHER;
        } else if (!child) {
            break;
        }
        note = child;
    }
    if (note)
        note->crash->event.flags |= flags;
    return note;
}

// For a task that no layer saw fail.
static void add_bare_note(struct step_state *state, const struct message_task *task)
{
    struct note note = {.crash = crash_new(EVENT_LAYER_EXIT, task->pid), .files.replies = -1};
    struct crash *crash = note.crash;
    crash->task_pid = task->pid;
    crash->has_launch_chunks = true;
    crash->event.kind = EVENT_FAILED;
    crash->event.limits = state->description.limits;
    crash->event.fatal.number = WIFSIGNALED(task->wait_status) ? WTERMSIG(task->wait_status) : 0;
    crash->event.start_ns = state->description.step.start_time * 1000000000L;
    crash_set_status(crash, task->wait_status);
    crash->executable = crash_files_add(
        &note.files, (struct crash_file){.path = xstrdup(strbuf_text(&state->launch.arguments)),
                                         .is_command = true});
    step_state_add_note(state, note);
}

static struct note *find_first_task(struct step_state *state, const struct message_task *ended)
{
    struct note *first = NULL;
    VECTOR_FOREACH(note, &state->failures)
        if (note->crash->event.flags & EVENT_IS_TASK &&
            (!first || note->crash->event.time_ns < first->crash->event.time_ns))
            first = note;
    if (first)
        return first;
    add_bare_note(state, ended);
    return &state->failures.items[state->failures.count - 1];
}

// The daemon that mpirun starts on another node may well exit with 0 after its rank has failed.
static struct note *find_rank_of_daemon(const struct step_state *state)
{
    if (!program_is_launcher(strbuf_text(&state->launch.arguments)) || state->tasks.count != 1)
        return NULL;
    return find_failed_rank(&state->failures, state->tasks.items->pid);
}

// Keeps those that ran for long, since a script may report one much later.
static void forget_oldest(note_list *notes)
{
    size_t oldest = 0;
    for (size_t i = notes->count / 2; i-- > 0;) {
        const struct event *event = &notes->items[i].crash->event;
        if (event->time_ns - event->start_ns < LONG_COMMAND_NS)
            oldest = i;
    }
    note_free(&notes->items[oldest]);
    memmove(&notes->items[oldest], &notes->items[oldest + 1],
            (--notes->count - oldest) * sizeof *notes->items);
}

static void record(struct note_queue *queue, struct note *origin)
{
    const struct step_state *state = queue->state;
    struct note_batch batch = {.report = state->description.step.report};
    if (state->output_path)
        chunk_append_file(&origin->crash->chunks, EVENT_CHUNK_OUTPUT,
                          &(struct process_file){.path = state->output_path, .fd = -1});
    VECTOR_PUSH(&batch.notes, TAKE(*origin, (struct note){.files.replies = -1}));
    note_queue_add(queue, batch);
}

void failure_advance(struct failure *failure, struct note_queue *queue,
                     const struct pipeline *crashes)
{
    struct step_state *state = queue->state;
    failure->is_decided |= !step_state_wants_failures(state);
    struct note *rank = failure->is_decided ? NULL : find_rank_of_daemon(state);
    VECTOR_FOREACH(crash, &state->pending)
        if (!(*crash)->is_admitted && !crashes->is_closing) // it may yet be a crash
            return;
    if (!failure->is_decided && (rank || failure->task.pid)) {
        failure->is_decided = true;
        struct note *origin = NULL;
        if (!pipeline_count_crashes(crashes) && !state->hung_pids.count)
            origin = follow_to_origin(&state->failures,
                                      rank ? rank : find_first_task(state, &failure->task),
                                      rank ? EVENT_HAS_LAUNCHER : 0);
        if (origin)
            record(queue, origin);
    }
    if (failure->is_decided)
        note_list_free(&state->failures);
    while (state->failures.count > MOST_NOTES)
        forget_oldest(&state->failures);
}
