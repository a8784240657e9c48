// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/watcher/step-state.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "spank/protocol/rank.h"
#include "spank/watcher/cgroup.h"

struct task *watch_find_task(const struct watch *watch, uint32_t pid)
{
    VECTOR_FOREACH(task, &watch->tasks)
        if (task->pid == pid)
            return task;
    return NULL;
}

struct crash *watch_find_dying(const struct watch *watch, uint32_t pid)
{
    VECTOR_FOREACH(crash, &watch->pending)
        if ((*crash)->snapshot.pid == pid && !((*crash)->snapshot.flags & SNAPSHOT_HAS_STATUS))
            return *crash;
    return NULL;
}

void watch_add(struct watch *watch, struct crash *crash)
{
    struct task *task = watch_find_task(watch, crash->task_pid);
    if (task) {
        if (task->rank != SNAPSHOT_NONE)
            crash->snapshot.rank = task->rank;
        if (task->pid == crash->snapshot.pid) {
            crash->snapshot.flags |= SNAPSHOT_IS_TASK;
            task->is_captured = true;
        }
    }
    const struct snapshot_chunk *environment = crash_find_chunk(crash, SNAPSHOT_CHUNK_ENVIRONMENT);
    const uint32_t rank =
        environment ? rank_from_launcher((const char *)(environment + 1), environment->length)
                    : SNAPSHOT_NONE;
    if (rank != SNAPSHOT_NONE)
        crash->snapshot.rank = rank;
    VECTOR_PUSH(&watch->pending, crash);
}

static size_t pin_path(struct watch *watch, const char *path, bool is_command)
{
    if (!path || !*path)
        return PIN_NONE;
    return pins_add(&watch->pins, (struct pin){.path = xstrdup(path), .is_command = is_command});
}

// The cgroup counts its kills but does not name them, so the first to die by SIGKILL get the blame.
static bool claim_oom_kill(struct watch *watch)
{
    if (cgroup_read_memory((pid_t)watch->description.stepd_pid).oom_kills <= watch->oom_kills)
        return false;
    watch->oom_kills++;
    return true;
}

void watch_add_ending(struct watch *watch, const struct ending *ending)
{
    const int number = WIFSIGNALED(ending->wait_status) ? WTERMSIG(ending->wait_status) : 0;
    const bool is_oom = number == SIGKILL && claim_oom_kill(watch);
    if (!is_oom && !crash_is_signal(number))
        return;
    struct crash *crash = crash_new(ending->layer, ending->pid);
    crash->task_pid = ending->task_pid;
    crash->snapshot.kind = is_oom ? SNAPSHOT_OOM_KILLED : SNAPSHOT_SIGNALED;
    crash->snapshot.parent_pid = ending->parent_pid;
    crash->snapshot.fatal.number = number;
    crash->snapshot.limits = watch->description.limits;
    crash_set_status(crash, ending->wait_status);
    crash->has_launch_chunks = true;
    crash->executable = pin_path(watch, ending->executable, ending->layer == SNAPSHOT_LAYER_EXIT);
    crash->directory = pin_path(
        watch, ending->directory ? ending->directory : strbuf_text(&watch->launch.directory),
        false);
    watch_add(watch, crash);
}

void watch_task_ended(struct watch *watch, const struct message_task *ended)
{
    struct task *task = watch_find_task(watch, ended->pid);
    if (!task || task->is_captured || watch->layer_sees_tasks)
        return;
    task->is_captured = true;
    task->rank = ended->rank;
    watch_add_ending(watch, &(struct ending){.layer = SNAPSHOT_LAYER_EXIT,
                                             .pid = ended->pid,
                                             .parent_pid = watch->description.stepd_pid,
                                             .task_pid = ended->pid,
                                             .wait_status = ended->wait_status,
                                             .executable = strbuf_text(&watch->launch.arguments)});
}
