// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/watcher/live/activity.h"

#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>

#include "lib/cleanup.h"
#include "lib/timestamp.h"
#include "spank/watcher/cgroup.h"

// A loop that wakes now and then to look at a queue or a file stays below both.
#define BUSY_CPU_NS_PER_MS 20000 // 2% of a processor
#define BUSY_BYTES_PER_MS 64
#define SHORTEST_JUDGED_MS 150

static void read_counters(struct process_activity *process, uid_t uid)
{
    const uint32_t pid = process->status.pid;
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid((pid_t)pid, &clock) == 0 && clock_gettime(clock, &used) == 0)
        process->cpu_ns = (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
    char text[512] = "";
    if (procfs_is_open_to(pid, uid))
        procfs_read(pid, "io", text, sizeof text);
    process->bytes = cgroup_find_number(text, "rchar:") + cgroup_find_number(text, "wchar:");
}

static int64_t age_ms(const struct process_status *status)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000 -
           (int64_t)status->start_ticks * 1000 / sysconf(_SC_CLK_TCK);
}

// On a crowded node a busy process gets little time, but it is always ready to run.
static enum event_activity_state judge(const struct process_activity *now,
                                       const struct process_activity *before)
{
    const uint64_t elapsed_ms = (uint64_t)MAX(now->seen_ms - before->seen_ms, 1);
    if ((now->cpu_ns - before->cpu_ns) / elapsed_ms >= BUSY_CPU_NS_PER_MS ||
        (now->bytes - before->bytes) / elapsed_ms >= BUSY_BYTES_PER_MS ||
        (now->status.state == 'R' && before->status.state == 'R'))
        return EVENT_BUSY;
    return now->status.state == 'D' && before->status.state == 'D' ? EVENT_BLOCKED : EVENT_IDLE;
}

void activity_update(struct process_activity *process, const struct process_activity *before,
                     uid_t uid)
{
    process->seen_ms = timestamp_monotonic_ms();
    // Over so short a time, waking for a signal would pass for work.
    if (before && before->activity.state != EVENT_ACTIVITY_UNKNOWN &&
        process->seen_ms - before->seen_ms < SHORTEST_JUDGED_MS) {
        *process = *before;
        return;
    }
    read_counters(process, uid);
    if (before) { // those of a process that is just ending cannot be read
        process->cpu_ns = MAX(process->cpu_ns, before->cpu_ns);
        process->bytes = MAX(process->bytes, before->bytes);
    }
    // Any program is busy while it starts, so a first look proves only that it has been idle.
    const struct process_activity born = {.status = process->status,
                                          .seen_ms = process->seen_ms - age_ms(&process->status)};
    const struct process_activity *last = before ? before : &born;
    struct event_activity *activity = &process->activity;
    activity->state = judge(process, last);
    if (!before && activity->state == EVENT_BUSY && process->status.state != 'R')
        activity->state = EVENT_ACTIVITY_UNKNOWN;
    process->since_ms = activity->state == last->activity.state ? last->since_ms : last->seen_ms;
    if (activity->state != EVENT_ACTIVITY_UNKNOWN)
        activity->seconds = (uint32_t)((process->seen_ms - process->since_ms) / 1000);
    if (activity->state == EVENT_BLOCKED && process->cpu_ns == last->cpu_ns)
        memcpy(activity->file, last->activity.file, sizeof activity->file);
    if (activity->state == EVENT_BLOCKED &&
        !strcmp(procfs_read(process->status.pid, "wchan", activity->kernel_function,
                            sizeof activity->kernel_function),
                "0"))
        activity->kernel_function[0] = '\0';
}

enum subject {
    NO_SUBJECT,
    DESCRIPTOR,  // the first argument
    FIRST_PATH,  // likewise
    SECOND_PATH, // after a directory's descriptor
};

static enum subject subject_of(long call)
{
    switch (call) {
    case SYS_read:
    case SYS_write:
    case SYS_pread64:
    case SYS_pwrite64:
    case SYS_readv:
    case SYS_writev:
    case SYS_fsync:
    case SYS_fdatasync:
    case SYS_fstat:
    case SYS_ftruncate:
    case SYS_getdents64:
    case SYS_flock:
    case SYS_fcntl:
    case SYS_ioctl:
        return DESCRIPTOR;
#ifdef SYS_open
    case SYS_open:
    case SYS_stat:
    case SYS_lstat:
    case SYS_access:
    case SYS_mkdir:
    case SYS_unlink:
    case SYS_rename:
    case SYS_readlink:
#endif
    case SYS_chdir:
    case SYS_statfs:
    case SYS_execve:
        return FIRST_PATH;
    case SYS_openat:
    case SYS_newfstatat:
    case SYS_statx:
    case SYS_faccessat:
    case SYS_mkdirat:
    case SYS_unlinkat:
    case SYS_renameat:
    case SYS_readlinkat:
        return SECOND_PATH;
    default:
        return NO_SUBJECT;
    }
}

void activity_find_file(struct process_activity *process)
{
    const uint32_t pid = process->status.pid;
    char *file = process->activity.file;
    const size_t size = sizeof process->activity.file;
    struct system_call call;
    const enum subject subject =
        procfs_system_call(&call, pid) ? subject_of(call.number) : NO_SUBJECT;
    if (subject == FIRST_PATH || subject == SECOND_PATH) {
        AUTO_FREE char *path = xasprintf("/proc/%u/mem", pid);
        AUTO_CLOSE int memory = open(path, O_RDONLY | O_CLOEXEC);
        const ssize_t length =
            pread(memory, file, size - 1, (off_t)call.arguments[subject == SECOND_PATH]);
        const size_t used = strnlen(file, (size_t)MAX(length, 0));
        memset(file + used, 0, size - used); // what follows the path is none of our business
    }
    if (subject == DESCRIPTOR || (subject == SECOND_PATH && !*file)) {
        AUTO_FREE char *name = xasprintf("fd/%d", (int)call.arguments[0]);
        AUTO_FREE char *target = procfs_link(pid, name);
        snprintf(file, size, "%s", target ? target : "");
    }
}
