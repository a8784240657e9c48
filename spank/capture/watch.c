// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/capture/watch.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "spank/capture/cgroup.h"

// Programs whose job it is to kill others: launchers end the ranks that outlive a failed one.
static const char *const supervisors[] = {
    "mpirun",          "mpiexec",      "orterun",         "orted",     "prterun",
    "prted",           "prte",         "hydra_pmi_proxy", "pmi_proxy", "mpispawn",
    "mpiexec.hydra",   "torchrun",     "pt_elastic",      "timeout",   "mpirun.openmpi",
    "mpiexec.openmpi", "mpirun.mpich", "mpiexec.mpich",
};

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
    if (watch->pending.count > watch->options.step.records) {
        watch->omitted++;
        return;
    }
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

// Shells and wrappers such as timeout end themselves with the signal that ended their child.
static bool is_echo(const struct watch *watch, const struct snapshot *snapshot)
{
    const uint32_t origin = snapshot->sender.origin;
    if (snapshot->fault.number || (origin != SNAPSHOT_FROM_SELF && origin != SNAPSHOT_FROM_UNKNOWN))
        return false;
    VECTOR_FOREACH(earlier, &watch->admitted)
        if (earlier->parent_pid == snapshot->pid && earlier->fatal.number == snapshot->fatal.number)
            return true;
    return false;
}

static bool is_supervisor(const char *name)
{
    for (size_t i = 0; i < ARRAY_SIZE(supervisors); i++)
        if (strcmp(name, supervisors[i]) == 0)
            return true;
    return false;
}

bool watch_is_crash(const struct watch *watch, const struct snapshot *snapshot)
{
    if (snapshot->kind != SNAPSHOT_SIGNALED)
        return true;
    if (is_echo(watch, snapshot))
        return false;
    if (snapshot->fatal.number != SIGKILL || snapshot->fault.number)
        return true;
    // Apart from the out-of-memory killer, the kernel kills at the limit on CPU time, and to clear
    // up after a pid namespace or a cgroup.
    if (snapshot->sender.origin == SNAPSHOT_FROM_KERNEL)
        return snapshot->limits.cpu != SNAPSHOT_UNLIMITED;
    if (snapshot->sender.origin == SNAPSHOT_FROM_STEP)
        return !watch->admitted.count && !is_supervisor(snapshot->sender.name);
    return snapshot->sender.origin != SNAPSHOT_FROM_SELF || !is_supervisor(snapshot->name);
}
