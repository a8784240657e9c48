// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/state/salvage.h"

#include "lib/cleanup.h"
#include "validator/state/job.h"

enum {
    LARGEST_RECORD = 16 << 20,
    // A trial sees this many bytes. One that runs out of them gets what it needs and twice as many
    // more, so its work is bounded by the sum of these, however long the strings that it skips.
    FIRST_SLACK = 1 << 10,
    FREE_SLACK = 8 << 10,
    FIRST_ALLOWANCE = 4 * LARGEST_RECORD,
    ALLOWANCE_PER_BYTE = 16,
    // Every layout has a field that cannot be zero within this many bytes of its start.
    LONGEST_EMPTY_START = 64,
    FEWEST_ZERO_RUNS = 3,
    LONGEST_TIME_BITS = 36,
    LONGEST_QUOTED_RUN = 16,
    LONGEST_TEXT_AROUND = 64 << 10,
};

struct bytes {
    const uint8_t *start;
    const uint8_t *end;
};

static bool is_time(int64_t seconds)
{
    return seconds > 0 && seconds <= (int64_t)UINT32_MAX;
}

// Slurm saves no NUL inside a string, so users' text, even in a list of strings with their lengths,
// never has eight zeroes in a row. A true record has that in many places.
static bool has_zero_runs(const uint8_t *bytes, size_t length)
{
    size_t runs = 0;
    for (size_t i = 0, zeroes = 0; i < length && runs < FEWEST_ZERO_RUNS; i++) {
        zeroes = bytes[i] ? 0 : zeroes + 1;
        runs += zeroes == sizeof(uint64_t);
    }
    return runs == FEWEST_ZERO_RUNS;
}

// One of these may be wrong in a true record: it may be what the checks are there to find.
static bool is_plausible(const struct job *job, enum release release)
{
    const enum release started_by = release_from_protocol(job->start_protocol_ver);
    const int oddities = (job_base_state(job) >= JOB_BASE_STATE_COUNT) + !job->partition +
                         (job->kill_on_node_fail > 1) + !is_time(job->details.submit_time);
    const bool has_ids = job->job_id && job->job_id != INFINITE32 && job->user_id < NO_VAL;
    const bool fits_array = job->array.present ? job->array_job_id == job->job_id
                                               : job->array_job_id || job->array_task_id == NO_VAL;
    const bool has_protocol = (job->start_protocol_ver & 0xff) == 0 &&
                              started_by >= RELEASE_FIRST_NAMED && started_by <= release;
    return has_ids && fits_array && has_protocol && oddities <= 1;
}

// A false start often falls into step with a true record, when some number taken for a length leads
// there. What it has passed over is then no text, and what it read before that is no time.
static bool has_sound_values(const struct tree *tree)
{
    VECTOR_FOREACH(node, &tree->nodes) {
        const enum wire wire = node_wire(node);
        if (wire == WIRE_STRING && node->number &&
            strlen(tree_string(tree, node)) != node->number - 1)
            return false;
        if (wire == WIRE_TIME && node->number >> LONGEST_TIME_BITS && node->number != UINT64_MAX)
            return false;
    }
    return true;
}

static bool can_afford(struct salvage *salvage, uint64_t bytes)
{
    if (salvage->spent + bytes > FIRST_ALLOWANCE + salvage->earned)
        return false;
    salvage->spent += bytes;
    return true;
}

// The length of the plausible record that starts these bytes, or 0.
static size_t try_record(struct salvage *salvage, enum release release, struct bytes bytes)
{
    const size_t available = MIN((size_t)(bytes.end - bytes.start), LARGEST_RECORD);
    struct job job;
    struct fault fault;
    size_t length;
    fault.needed = 0;
    for (size_t slack = FIRST_SLACK;; slack *= 2) {
        if (slack > FREE_SLACK && !can_afford(salvage, slack))
            return 0;
        if (decoder_run(salvage->decoder, bytes.start, MIN(fault.needed + slack, available), &job,
                        &length, &fault))
            break;
        if (!fault.needed || fault.needed > available)
            return 0;
    }
    const bool is_true =
        is_plausible(&job, release) && has_zero_runs(bytes.start, length) &&
        (length <= FREE_SLACK || can_afford(salvage, length)) &&
        has_sound_values(decoder_tree(salvage->decoder, bytes.start, length, &fault));
    return is_true ? length : 0;
}

// Whether `inner` lies within a string: plain text leads back to a length that ends at the next
// NUL.
static bool is_quoted(struct bytes all, struct bytes inner)
{
    const uint8_t *nul =
        memchr(inner.end, 0, MIN((size_t)(all.end - inner.end), LONGEST_TEXT_AROUND));
    for (const uint8_t *text = inner.start; nul && text - all.start >= 4; text--) {
        if (wire_integer(text - 4, 4) == (size_t)(nul + 1 - text))
            return true;
        if (!text[-1])
            break;
    }
    return false;
}

// The bytes from `at` that may be passed over, or 0 if a true record starts there.
static size_t try_offset(struct salvage *salvage, enum release release, struct bytes all,
                         const uint8_t *at)
{
    const uint8_t *filled = at;
    while (filled < all.end && !*filled)
        filled++;
    if (filled - at > LONGEST_EMPTY_START)
        return (size_t)(filled - at) - LONGEST_EMPTY_START;

    // A string may quote several records in a row, so the whole run is tested.
    struct bytes run = {at, at};
    for (size_t length, count = 0; count < LONGEST_QUOTED_RUN; count++, run.end += length)
        if (!(length = try_record(salvage, release, (struct bytes){run.end, all.end})))
            return count == 0 ? 1 : is_quoted(all, run) ? (size_t)(run.end - at) : 0;
    return 0;
}

// Keeps a whole record's worth ahead, and reads twice that when it must, so that no byte is moved
// more than once however many gaps there are.
static const uint8_t *look_ahead(struct window *window, uint64_t offset, size_t *available,
                                 struct error *error)
{
    const uint8_t *bytes = window_bytes(window, offset, 1, available, error);
    if (!bytes ||
        *available >= MIN(LARGEST_RECORD + 2 * LONGEST_TEXT_AROUND, window->file_size - offset))
        return bytes;
    return window_bytes(window, offset, (size_t)LARGEST_RECORD * 3 / 2, available, error);
}

int salvage_find_record(struct salvage *salvage, struct state_file *file, uint64_t from,
                        uint64_t *found, struct error *error)
{
    if (!salvage->decoder)
        salvage->decoder = decoder_new(file->kind->record, file->release, &job_view);
    for (*found = from; *found < file->window.file_size;) {
        const size_t behind = MIN(*found - from, LONGEST_TEXT_AROUND);
        size_t available;
        const uint8_t *bytes = look_ahead(&file->window, *found - behind, &available, error);
        if (!bytes)
            return error_prefix(error, "%s", file->name);
        const struct bytes all = {bytes, bytes + available};
        const bool has_rest = *found - behind + available == file->window.file_size;
        const uint8_t *stop = has_rest ? all.end : all.end - LARGEST_RECORD;
        for (const uint8_t *at = bytes + behind; at < stop;) {
            salvage->earned = *found * ALLOWANCE_PER_BYTE;
            const size_t passed = try_offset(salvage, file->release, all, at);
            if (!passed)
                return 0;
            at += passed;
            *found += passed;
        }
    }
    *found = file->window.file_size;
    return 0;
}

void salvage_free(struct salvage *salvage)
{
    decoder_release(&salvage->decoder);
}
