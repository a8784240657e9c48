// SPDX-License-Identifier: GPL-2.0-or-later
// The process connector: the kernel's notices of every fork, exec and exit on the node. It gives
// the wait status of any process of the step, and its executable if that can be read in time.
#include <arpa/inet.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/cn_proc.h>
#include <linux/connector.h>
#include <linux/filter.h>
#include <linux/netlink.h>
#include <poll.h>
#include <search.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>

#include "spank/watcher/layer.h"
#include "spank/watcher/log.h"

#define RECEIVE_BUFFER_BYTES (4 << 20)
#define EVENT_OFFSET (NLMSG_HDRLEN + sizeof(struct cn_msg))
#define EVENT_FIELD(member) ((uint32_t)(EVENT_OFFSET + offsetof(struct proc_event, member)))

// The kernel's values. Its header has moved their enum about between releases.
enum event_type {
    ACKNOWLEDGED = 0,
    FORKED = 1,
    EXECUTED = 2,
    DUMPING = 0x40000000
};
#define EXITED 0x80000000u

struct process {
    pid_t pid, parent_pid, task_pid;
    char *executable, *directory; // or null
};

static int listener = -1;
static void *processes; // a tsearch tree of the step's

static int compare_pids(const void *a, const void *b)
{
    return COMPARE(((const struct process *)a)->pid, ((const struct process *)b)->pid);
}

static struct process *find_process(pid_t pid)
{
    struct process **found = tfind(&(struct process){.pid = pid}, &processes, compare_pids);
    return found ? *found : NULL;
}

static void free_process(void *pointer)
{
    struct process *process = pointer;
    free(process->executable);
    free(process->directory);
    free(process);
}

static void forget(struct process *process)
{
    if (process) {
        tdelete(process, &processes, compare_pids);
        free_process(process);
    }
}

static int send_operation(enum proc_cn_mcast_op operation)
{
    char packet[EVENT_OFFSET + sizeof operation];
    const struct nlmsghdr header = {.nlmsg_len = sizeof packet, .nlmsg_type = NLMSG_DONE};
    const struct cn_msg address = {.id = {CN_IDX_PROC, CN_VAL_PROC}, .len = sizeof operation};
    memcpy(packet, &header, sizeof header);
    memcpy(packet + NLMSG_HDRLEN, &address, sizeof address);
    memcpy(packet + EVENT_OFFSET, &operation, sizeof operation);
    return send(listener, packet, sizeof packet, 0) < 0 ? -1 : 0;
}

// Keeps the starts and ends of mere threads, by far the most frequent events, from waking us.
static void filter_out_threads(void)
{
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, EVENT_FIELD(what)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, htonl(FORKED), 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, EVENT_FIELD(event_data.fork.child_pid)),
        BPF_STMT(BPF_MISC | BPF_TAX, 0),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, EVENT_FIELD(event_data.fork.child_tgid)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_X, 0, 5, 6),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, htonl(EXITED), 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, EVENT_FIELD(event_data.exit.process_pid)),
        BPF_STMT(BPF_MISC | BPF_TAX, 0),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, EVENT_FIELD(event_data.exit.process_tgid)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_X, 0, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, UINT32_MAX),
        BPF_STMT(BPF_RET | BPF_K, 0),
    };
    const struct sock_fprog program = {ARRAY_SIZE(code), code};
    setsockopt(listener, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof program);
}

// Returns false when there are no more. Only the kernel is believed.
static bool receive(struct proc_event *event)
{
    for (;;) {
        char packet[256] = {0};
        struct sockaddr_nl sender = {0};
        const ssize_t length = recvfrom(listener, packet, sizeof packet, MSG_DONTWAIT,
                                        (struct sockaddr *)&sender, &(socklen_t){sizeof sender});
        if (length < 0 && errno != ENOBUFS)
            return false;
        if (length < 0)
            log_info("the process connector lost events, so some crashes may be missing");
        if (length > (ssize_t)EVENT_OFFSET && sender.nl_pid == 0) {
            memcpy(event, packet + EVENT_OFFSET, sizeof *event);
            return true;
        }
    }
}

// The kernel ignores a listener outside the initial namespaces, without a word.
static bool is_acknowledged(void)
{
    struct proc_event event;
    for (int i = 0; i < 1000 && poll(&(struct pollfd){listener, POLLIN, 0}, 1, 0) > 0; i++)
        if (receive(&event) && (uint32_t)event.what == ACKNOWLEDGED)
            return event.event_data.ack.err == 0;
    return false;
}

static void close_connector(void)
{
    send_operation(PROC_CN_MCAST_IGNORE);
    cleanup_close(&listener);
    tdestroy(TAKE(processes, NULL), free_process);
}

static int listen_to_connector(struct error *error)
{
    const struct sockaddr_nl address = {.nl_family = AF_NETLINK, .nl_groups = CN_IDX_PROC};
    listener = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_CONNECTOR);
    if (listener < 0)
        return error_sys(error, "cannot open the process connector");
    setsockopt(listener, SOL_SOCKET, SO_RCVBUFFORCE, &(int){RECEIVE_BUFFER_BYTES}, sizeof(int));
    filter_out_threads();
    if (bind(listener, (const struct sockaddr *)&address, sizeof address) == 0 &&
        send_operation(PROC_CN_MCAST_LISTEN) == 0 && is_acknowledged())
        return listener;
    cleanup_close(&listener);
    return error_set(error, "the process connector works only for root outside any container");
}

static int prepare_connector(const struct capture_options *options, struct error *error)
{
    (void)options;
    if (listen_to_connector(error) < 0)
        return -1;
    close_connector();
    return 0;
}

static int open_connector(struct step_state *state, struct error *error)
{
    (void)state;
    return listen_to_connector(error);
}

static void note_fork(const struct step_state *state, pid_t parent_pid, pid_t pid)
{
    forget(find_process(pid)); // its exit was lost, and the pid has come round again
    const struct process *parent = find_process(parent_pid);
    if (!parent && (uint32_t)parent_pid != state->description.stepd_pid)
        return;
    struct process *child = xcalloc(1, sizeof *child);
    *child = (struct process){.pid = pid,
                              .parent_pid = parent_pid,
                              .task_pid = parent ? parent->task_pid : pid,
                              .executable = parent ? xstrdup(parent->executable) : NULL};
    if (!tsearch(child, &processes, compare_pids))
        xalloc_die();
}

// The kernel spells these links from memory, and touches no file system.
static char *read_link(pid_t pid, const char *name)
{
    AUTO_FREE char *link = xasprintf("/proc/%d/%s", pid, name);
    char path[PATH_MAX];
    const ssize_t length = readlink(link, path, sizeof path);
    return length > 0 ? xstrndup(path, (size_t)length) : NULL;
}

static void look_at(struct process *process, bool is_new_program)
{
    char *executable = process ? read_link(process->pid, "exe") : NULL;
    if (!process || (!executable && !is_new_program))
        return;
    free(process->executable);
    free(process->directory);
    process->executable = executable;
    process->directory = read_link(process->pid, "cwd");
}

static void note_exit(struct step_state *state, struct process *process, int wait_status)
{
    const struct task *task = process ? step_state_find_task(state, (uint32_t)process->pid) : NULL;
    // A task that ended before it could be looked at is better known from its launch.
    if (process && !(task && (task->is_captured || !process->executable)))
        step_state_add_ending(state, &(struct ending){.layer = EVENT_LAYER_CONNECTOR,
                                                      .pid = (uint32_t)process->pid,
                                                      .parent_pid = (uint32_t)process->parent_pid,
                                                      .task_pid = (uint32_t)process->task_pid,
                                                      .wait_status = wait_status,
                                                      .executable = process->executable,
                                                      .directory = process->directory});
    forget(process);
}

static void drain_connector(struct step_state *state)
{
    for (struct proc_event event; receive(&event);) {
        const __typeof__(event.event_data) *data = &event.event_data;
        const uint32_t type = (uint32_t)event.what;
        if (type == FORKED && data->fork.child_pid == data->fork.child_tgid)
            note_fork(state, data->fork.parent_tgid, data->fork.child_pid);
        else if (type == EXECUTED)
            look_at(find_process(data->exec.process_tgid), true);
        else if (type == DUMPING)
            look_at(find_process(data->coredump.process_tgid), false);
        else if (type == EXITED && data->exit.process_pid == data->exit.process_tgid)
            note_exit(state, find_process(data->exit.process_pid), (int)data->exit.exit_code);
    }
}

const struct layer connector_layer = {prepare_connector, open_connector, drain_connector,
                                      close_connector};
