// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/state/state_file.h"

#include <inttypes.h>

#include "lib/cleanup.h"
#include "lib/file.h"
#include "lib/timestamp.h"
#include "validator/layouts/fields.h"

enum {
    SAVE_GAP_MS = 2000,
    SAVE_GAP_POLL_MS = 10,
    RECORDS_SAMPLED = 64
};

// Slurm removes NAME before it puts NAME.new in its place, so NAME.new marks that gap.
static int open_across_save(struct state_file *file, int directory, struct error *error)
{
    AUTO_FREE char *draft = xasprintf("%s.new", file->name);
    const int64_t deadline = timestamp_monotonic_ms() + SAVE_GAP_MS;
    for (int misses = 0;;) {
        file_refresh_directory(directory); // or NFS may open the file that is now NAME.old
        const int fd = file_open_regular(directory, file->name, 0, &file->status, error);
        if (fd >= 0 || (errno != ENOENT && errno != ESTALE) || misses == 2)
            return fd;
        // With no draft, the save may have ended just now: look again before giving up.
        if (faccessat(directory, draft, F_OK, 0) < 0 || timestamp_monotonic_ms() > deadline)
            misses++;
        else
            timestamp_sleep_ms(SAVE_GAP_POLL_MS);
    }
}

int state_file_describe(const struct state_file *file, const struct fault *fault,
                        struct error *error)
{
    return error_set(error, "%s, offset %" PRIu64 ", field %s: %s", file->name, fault->offset,
                     fault->field, fault->reason);
}

static enum open_result refuse(struct state_file *file, uint64_t offset, const char *field,
                               const char *reason, struct error *error)
{
    file->fault = (struct fault){.offset = offset};
    snprintf(file->fault.field, sizeof file->fault.field, "%s", field);
    snprintf(file->fault.reason, sizeof file->fault.reason, "%s", reason);
    state_file_describe(file, &file->fault, error);
    return OPEN_DAMAGED;
}

static enum open_result read_preamble(struct state_file *file, struct error *error)
{
    static const char named[] = "\0\0\0\x11PROTOCOL_VERSION";
    if (file->kind->preamble == PREAMBLE_NONE)
        return OPEN_OK;
    const size_t offset = file->kind->preamble == PREAMBLE_NAMED ? sizeof named : 0;
    file->header_start = offset + sizeof(uint16_t);
    size_t available;
    const uint8_t *bytes = window_bytes(&file->window, 0, file->header_start, &available, error);
    if (!bytes) {
        error_prefix(error, "%s", file->name);
        return OPEN_FAILED;
    }
    if (memcmp(bytes, named, MIN(offset, available)) != 0)
        return refuse(file, 0, "version_string", "it is not \"PROTOCOL_VERSION\"", error);
    if (available < file->header_start)
        return refuse(file, available < offset ? 0 : offset,
                      available < offset ? "version_string" : "protocol_version",
                      "the file ends inside it", error);

    const uint64_t protocol = wire_integer(bytes + offset, sizeof(uint16_t));
    if (release_from_protocol(protocol) < RELEASE_FIRST_NAMED || protocol >= NO_VAL16)
        return refuse(file, offset, "protocol_version", "it is not the number of any release",
                      error);
    file->release = release_from_protocol(protocol);
    if (release_has_layouts(file->release))
        return OPEN_OK;
    error_set(error,
              "%s, offset %zu, field protocol_version: 0x%04" PRIx64
              " is a Slurm release (%s) that this tool cannot read; it reads %s to %s",
              file->name, offset, protocol, release_name(file->release),
              release_name(RELEASE_OLDEST), release_name(RELEASE_NEWEST));
    return OPEN_OTHER_RELEASE;
}

static enum read_result decode_header(struct state_file *file, const struct view *view,
                                      void *target, struct error *error)
{
    AUTO(decoder_release)
    struct decoder *decoder = decoder_new(file->kind->header, file->release, view);
    struct record header;
    const enum read_result result = window_decode(&file->window, decoder, file->header_start,
                                                  target, &header, &file->fault, error);
    if (result == READ_OK)
        file->records_start = file->header_start + header.length;
    else if (result == READ_DAMAGED)
        state_file_describe(file, &file->fault, error);
    else
        error_prefix(error, "%s", file->name);
    return result;
}

int state_file_header(struct state_file *file, const struct view *view, void *target,
                      struct error *error)
{
    return decode_header(file, view, target, error) == READ_OK ? 0 : -1;
}

enum open_result state_file_open(struct state_file *file, int directory, const char *name,
                                 const struct state_kind *kind, struct error *error)
{
    static const struct binding date[] = {BIND_VALUE(int64_t, FIELD(date_header, saved)), BIND_END};
    static const struct view date_view = {sizeof file->saved, date};

    *file = (struct state_file){.kind = kind, .name = name};
    file->window.fd = open_across_save(file, directory, error);
    if (file->window.fd < 0)
        return errno == ENOENT ? OPEN_MISSING : errno == EINVAL ? OPEN_NOT_A_FILE : OPEN_FAILED;
    file->window.file_size = (uint64_t)file->status.st_size;
    if (!file->window.file_size && kind->may_be_empty)
        return OPEN_OK;
    if (!file->window.file_size) {
        error_set(error, "%s is empty", name);
        return OPEN_EMPTY;
    }
    const enum open_result preamble = read_preamble(file, error);
    if (preamble != OPEN_OK)
        return preamble;
    const enum read_result header = decode_header(file, &date_view, &file->saved, error);
    return header == READ_OK ? OPEN_OK : header == READ_DAMAGED ? OPEN_DAMAGED : OPEN_FAILED;
}

enum open_result state_file_open_as_loaded(struct state_file *file, int directory,
                                           const struct state_kind *kind, enum release target,
                                           struct error *error)
{
    const enum open_result result = state_file_open(file, directory, kind->name, kind, error);
    if (!open_result_is_absent(result) || !state_kind_falls_back(kind, target))
        return result;
    state_file_close(file);
    return state_file_open(file, directory, kind->fallback, kind, error);
}

void state_file_close(struct state_file *file)
{
    cleanup_close(&file->window.fd);
    window_free(&file->window);
}

// How well the file reads as `kind`: the bytes of its first records that decode, and far more if
// they are the whole file.
static uint64_t resemblance(struct state_file *file)
{
    uint64_t offset = file->records_start;
    if (file->kind->record) {
        AUTO(decoder_release)
        struct decoder *decoder = decoder_new(file->kind->record, file->release, NULL);
        struct record record;
        for (int count = 0; count < RECORDS_SAMPLED && offset < file->window.file_size; count++) {
            if (window_decode(&file->window, decoder, offset, NULL, &record, &file->fault, NULL) !=
                READ_OK)
                break;
            offset += record.length;
        }
    }
    if (offset == file->window.file_size)
        return UINT64_MAX;
    // A bare version number is too weak a sign; the version string is not.
    return file->kind->preamble == PREAMBLE_NAMED ? offset - file->records_start + 1 : 0;
}

const struct state_kind *state_file_identify(const char *path, struct error *error)
{
    const struct state_kind *best = state_kind_from_name(path);
    uint64_t best_score = best ? UINT64_MAX : 0;
    for (const struct state_kind *const *kind = state_kinds; *kind && best_score < UINT64_MAX;
         kind++) {
        if ((*kind)->preamble == PREAMBLE_NONE)
            continue;
        AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
        const enum open_result result = state_file_open(&file, AT_FDCWD, path, *kind, error);
        if (result == OPEN_DAMAGED ||
            (result == OPEN_OTHER_RELEASE && (*kind)->preamble != PREAMBLE_NAMED))
            continue;
        if (result != OPEN_OK)
            return NULL;
        const uint64_t score = resemblance(&file);
        if (score > best_score) {
            best = *kind;
            best_score = score;
        }
    }
    if (!best)
        error_set(error,
                  "%s is not a Slurm state file: it has no known header at offset 0, and its name "
                  "does not contain the name of a state file",
                  path);
    return best;
}
