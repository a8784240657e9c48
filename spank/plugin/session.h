// SPDX-License-Identifier: GPL-2.0-or-later
// The plugin's end of a conversation with crashlog-watch. Every wait has a time limit, and after
// any failure the session is closed and further calls do nothing. No threads, no allocation, no
// child that outlasts a call.
#pragma once

#include <stdbool.h>

#include "lib/error.h"
#include "spank/protocol/channel.h"

struct session {
    int channel;
    void (*log)(bool is_debug, const char *line);
    int held[CHANNEL_MOST_FDS]; // keep the BPF programs loaded
    size_t held_count;
};

// Starts `helper_dir`/crashlog-watch, detached, with the plugstack.conf words as its arguments.
int session_open(struct session *session, const char *helper_dir, int count, char **words,
                 struct error *error);

void session_send(struct session *session, uint32_t type, const void *body, size_t length);

// Sends a list of strings, each with its NUL, as far as they fit in one message.
void session_send_strings(struct session *session, uint32_t type, char *const *strings);

// Waits for MESSAGE_DONE. Meanwhile it logs, and copies any report to stderr.
void session_await(struct session *session, uint64_t seconds);

// Ends the conversation, but keeps what is held.
void session_close(struct session *session);

void session_release(struct session *session);
