// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/rehearsal/frames.h"

#include <string.h>

#include "lib/debug/stack_trace.h"
#include "lib/file.h"

#define FRAMES_FILE "frames.json"

enum {
    MAX_FRAMES_SIZE = 1 << 20
};

void frames_save(int scratch, pid_t thread)
{
    AUTO(stack_trace_free) struct stack_trace trace = {0};
    if (stack_trace_of_thread(&trace, thread, NULL) < 0)
        return;
    AUTO_JSON json_object *frames = json_new_array();
    VECTOR_FOREACH(frame, &trace.frames) {
        json_object *object = json_append(frames, json_new_object());
        json_set_text(object, "function", frame->function);
        json_set_text(object, "module", frame->module);
        json_set_uint(object, "offset", frame->offset);
        json_set_text(object, "file", frame->file);
        json_set(object, "line", frame->line ? json_new_int(frame->line) : NULL);
    }
    const char *text = json_text(frames);
    file_replace(scratch, FRAMES_FILE, text, strlen(text), 0644, false, NULL);
}

json_object *frames_load(int scratch)
{
    AUTO_FREE char *text = file_read(scratch, FRAMES_FILE, MAX_FRAMES_SIZE, NULL, NULL);
    json_object *frames = text ? json_tokener_parse(text) : NULL;
    return frames ? frames : json_new_array();
}
