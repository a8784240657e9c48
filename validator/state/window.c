// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/state/window.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "lib/file.h"

// Small enough to stay in the processor's cache between the read and the decoding.
enum {
    USUAL_READ = 256 << 10,
    SCATTERED_READ = 8 << 10
};

static int refill(struct window *window, uint64_t offset, size_t wanted, struct error *error)
{
    const uint64_t held_end = window->start + window->length;
    const bool is_sequential = offset >= window->start && offset <= held_end;
    const size_t kept = is_sequential ? (size_t)(held_end - offset) : 0;
    if (window->buffer && kept)
        memmove(window->buffer, window->buffer + (offset - window->start), kept);
    const size_t least = is_sequential ? USUAL_READ : SCATTERED_READ;
    const size_t length = MIN(MAX(wanted, least), window->file_size - offset);
    window->buffer = xgrow(window->buffer, &window->capacity, length, 1);
    window->start = offset;
    window->length = kept;

    const ssize_t count =
        file_pread_all(window->fd, window->buffer + kept, length - kept, (off_t)(offset + kept));
    if (count < 0)
        return error_sys(error, "cannot read at offset %" PRIu64, offset + kept);
    window->length += (size_t)count;
    if (window->length < length) {
        errno = ESTALE;
        return error_sys(error, "it shrank while it was being read");
    }
    return 0;
}

const uint8_t *window_bytes(struct window *window, uint64_t offset, size_t wanted,
                            size_t *available, struct error *error)
{
    offset = MIN(offset, window->file_size);
    wanted = MIN(wanted, window->file_size - offset);
    const bool is_held = window->buffer && offset >= window->start &&
                         offset + wanted <= window->start + window->length;
    if (!is_held && refill(window, offset, wanted, error) < 0)
        return NULL;
    *available = (size_t)(window->start + window->length - offset);
    return window->buffer + (offset - window->start);
}

// Walks the record again, slowly, to name the field at fault.
static void explain(const struct window *window, struct decoder *decoder,
                    const struct record *record, size_t available, struct fault *fault)
{
    decoder_tree(decoder, record->bytes, available, fault);
    fault->offset += record->offset;
    if (!fault->needed)
        return;
    const size_t used = strlen(fault->reason);
    char *rest = fault->reason + used;
    if (record->offset + fault->needed > window->file_size)
        snprintf(rest, sizeof fault->reason - used, ", but the file ends at offset %" PRIu64,
                 window->file_size);
    else
        snprintf(rest, sizeof fault->reason - used, ", and no record is over %d MiB",
                 WINDOW_MAX_RECORD >> 20);
}

enum read_result window_decode(struct window *window, struct decoder *decoder, uint64_t offset,
                               void *target, struct record *record, struct fault *fault,
                               struct error *error)
{
    const size_t most = MIN(window->file_size - MIN(offset, window->file_size), WINDOW_MAX_RECORD);
    record->offset = offset;
    for (size_t wanted = 1, available;;) {
        if (!(record->bytes = window_bytes(window, offset, wanted, &available, error)))
            return READ_FAILED;
        if (decoder_run(decoder, record->bytes, available, target, &record->length, fault))
            return READ_OK;
        // A run of skipped fields can overshoot the end of the file; the fields before the one
        // that crosses it must be in the window to name that one.
        const bool is_hopeless = fault->needed > most && most - MIN(most, available) > USUAL_READ;
        if (!fault->needed || available >= most || is_hopeless) {
            explain(window, decoder, record, available, fault);
            return READ_DAMAGED;
        }
        wanted = MIN(MAX(fault->needed, 2 * available), most);
    }
}

void window_free(struct window *window)
{
    free(window->buffer);
    *window = (struct window){.fd = -1};
}
