// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/rehearsal/examine.h"

#include <string.h>

#include "lib/debug/stopped_thread.h"
#include "lib/file.h"
#include "validator/rehearsal/state_copy.h"
#include "validator/suspect/frames.h"

#define FRAMES_FILE "frames.json"

enum {
    MAX_FRAMES_SIZE = 1 << 20
};

static int save_frames(struct stack_trace *trace, int scratch, pid_t thread)
{
    if (stack_trace_of_thread(trace, thread, NULL) < 0)
        return -1;
    AUTO_JSON json_object *frames = frames_json(trace);
    const char *text = json_text(frames);
    return file_replace(scratch, FRAMES_FILE, text, strlen(text), 0644, false, NULL);
}

struct suspect examine_crash(int scratch, pid_t thread)
{
    AUTO(stack_trace_free) struct stack_trace trace = {0};
    AUTO(stopped_thread_free) struct stopped_thread stopped = STOPPED_THREAD_INIT;
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    AUTO(job_reader_close) struct job_reader reader = {0};
    AUTO_CLOSE int state = openat(scratch, STATE_COPY_BEFORE, O_RDONLY | O_CLOEXEC);
    if (save_frames(&trace, scratch, thread) < 0 ||
        stopped_thread_read(&stopped, thread, NULL) < 0 ||
        state_file_open(&file, state, kind_job_state.name, &kind_job_state, NULL) != OPEN_OK ||
        job_reader_open(&reader, &file, NULL) < 0)
        return (struct suspect){0};
    return suspect_find(&(struct heap){&stopped.image, thread}, &trace, &reader);
}

void examine_hang(int scratch, pid_t thread)
{
    AUTO(stack_trace_free) struct stack_trace trace = {0};
    save_frames(&trace, scratch, thread);
}

json_object *examine_load_frames(int scratch)
{
    AUTO_FREE char *text = file_read(scratch, FRAMES_FILE, MAX_FRAMES_SIZE, NULL, NULL);
    json_object *frames = text ? json_tokener_parse(text) : NULL;
    return frames ? frames : json_new_array();
}
