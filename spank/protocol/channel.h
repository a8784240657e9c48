// SPDX-License-Identifier: GPL-2.0-or-later
// Typed messages, with descriptors, over a SOCK_SEQPACKET socket; and the messages that pass
// between the plugin and crashlog-watch. Never exits, so it is safe inside slurmstepd.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "spank/protocol/event.h"

#define CHANNEL_FD 3 // in crashlog-watch
#define CHANNEL_MOST_BYTES (128 * 1024)
#define CHANNEL_MOST_FDS 16

// A running slurmd or step may meet a newer crashlog-watch: only add to these lists.
enum message_type {
    // From the plugin.
    MESSAGE_BEGIN_NODE = 1, // from slurmd; answered by DONE
    MESSAGE_BEGIN_STEP,     // struct message_step; answered by DONE
    MESSAGE_GROUPS,         // gid_t[]
    MESSAGE_DIRECTORY,      // these three say how the tasks are launched
    MESSAGE_ARGUMENTS,
    MESSAGE_ENVIRONMENT,
    MESSAGE_ROOT,         // descriptors of the tasks' root directory and mount namespace
    MESSAGE_TASK_STARTED, // struct message_task
    MESSAGE_TASK_ENDED,   // struct message_task
    MESSAGE_SETTLE,       // the last task has ended; answered by any REPORT, then DONE
    MESSAGE_END,          // answered by DONE

    // From crashlog-watch.
    MESSAGE_DONE = 100,
    MESSAGE_INFO, // a line for slurmd's log
    MESSAGE_DEBUG,
    MESSAGE_REPORT, // text for the job's stderr
    MESSAGE_HOLD,   // descriptors for slurmd to keep open
};

struct message_step {
    struct event_step step;
    struct event_limits limits; // that the tasks start with
    uint32_t stepd_pid;
    uint32_t reserved;
};

struct message_task {
    uint32_t pid, rank;
    int32_t wait_status;
};

struct message {
    uint32_t type;
    size_t length;
    void *body; // the caller's buffer
    size_t fd_count;
    int fds[CHANNEL_MOST_FDS]; // the caller's to close
};

// Never raises SIGPIPE. Returns 0, or -1 with errno set.
int channel_send(int channel, uint32_t type, const void *body, size_t length);
int channel_send_fds(int channel, uint32_t type, const void *body, size_t length, const int *fds,
                     size_t fd_count);

// Takes one message without waiting, and cuts its body to `size` bytes. Returns 1 if there was one,
// 0 if there is none yet, and -1 if the other end has gone.
int channel_receive(int channel, struct message *message, void *buffer, size_t size);
