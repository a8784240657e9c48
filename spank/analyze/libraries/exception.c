// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/analyze/libraries/exception.h"

#include <string.h>

#define BAD_ALLOC "std::bad_alloc"

enum {
    ABORTING_FRAMES = 6 // abort() and what it calls, then its caller
};

// The exception is on the heap, and a stripped libstdc++ has no name for the part of operator new
// that throws. But __verbose_terminate_handler() prints what() just before it aborts, and the
// pointer to that text is still in one of its registers.
bool exception_is_bad_alloc(const struct unwound *stack, struct object_cache *objects,
                            const struct process_image *image)
{
    for (size_t i = 1; i < MIN(stack->count, ABORTING_FRAMES); i++) {
        const struct unwound_frame *frame = &stack->frames[i];
        const struct code_place place = object_cache_locate(objects, image, frame->pc);
        const uint64_t load_bias = frame->pc - place.address;
        for (size_t number = 0; place.object && number < ARRAY_SIZE(frame->registers); number++) {
            char text[sizeof BAD_ALLOC];
            if (object_file_read(place.object, frame->registers[number] - load_bias, text,
                                 sizeof text) &&
                !memcmp(text, BAD_ALLOC, sizeof text))
                return true;
        }
    }
    return false;
}
