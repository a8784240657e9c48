// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/analyze/exception.h"

#include <string.h>

#define BAD_ALLOC "std::bad_alloc"

enum {
    ABORTING_FRAMES = 6 // abort() and what it calls, then its caller
};

// The exception is on the heap, and a stripped libstdc++ has no name for the part of operator new
// that throws. But __verbose_terminate_handler() prints what() just before it aborts, and the
// pointer to that text is still in one of its registers.
bool exception_is_bad_alloc(const struct unwound *stack, struct images *images,
                            const struct batch_crash *crash)
{
    for (size_t i = 1; i < MIN(stack->count, ABORTING_FRAMES); i++) {
        const struct unwound_frame *frame = &stack->frames[i];
        const struct place place = images_locate(images, crash, frame->pc);
        const uint64_t load_bias = frame->pc - place.address;
        for (size_t number = 0; place.image && number < ARRAY_SIZE(frame->registers); number++) {
            char text[sizeof BAD_ALLOC];
            if (image_read(place.image, frame->registers[number] - load_bias, text, sizeof text) &&
                !memcmp(text, BAD_ALLOC, sizeof text))
                return true;
        }
    }
    return false;
}
