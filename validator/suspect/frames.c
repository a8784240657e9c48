// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/suspect/frames.h"

json_object *frames_json(const struct stack_trace *trace)
{
    json_object *frames = json_new_array();
    VECTOR_FOREACH(frame, &trace->frames) {
        json_object *object = json_append(frames, json_new_object());
        json_set_text(object, "function", frame->function);
        json_set_text(object, "module", frame->module);
        json_set_uint(object, "offset", frame->offset);
        json_set_text(object, "file", frame->file);
        json_set(object, "line", frame->line ? json_new_int(frame->line) : NULL);
    }
    return frames;
}

bool frames_begin_alike(json_object *frames, json_object *others)
{
    const size_t compared = 4; // an abort's first three are the C library's
    if (!frames || !others || !json_object_array_length(frames))
        return false;
    for (size_t i = 0; i < compared; i++)
        if (!json_object_equal(
                json_object_object_get(json_object_array_get_idx(frames, i), "offset"),
                json_object_object_get(json_object_array_get_idx(others, i), "offset")))
            return false;
    return true;
}
