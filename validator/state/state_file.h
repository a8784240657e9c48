// SPDX-License-Identifier: GPL-2.0-or-later
// One state file, opened and read as far as its first record.
#pragma once

#include <sys/stat.h>

#include "validator/layouts/state_kind.h"
#include "validator/state/window.h"

enum open_result {
    OPEN_OK,
    OPEN_MISSING,
    OPEN_EMPTY,
    OPEN_NOT_A_FILE,    // a directory, a FIFO or the like
    OPEN_DAMAGED,       // the preamble or the header is wrong; see `fault`
    OPEN_OTHER_RELEASE, // there are no layouts for `release`
    OPEN_FAILED,        // no access, or an I/O error
};

// Whether slurmctld takes the file for missing.
static inline bool open_result_is_absent(enum open_result result)
{
    return result == OPEN_MISSING || result == OPEN_EMPTY || result == OPEN_NOT_A_FILE;
}

struct state_file {
    const struct state_kind *kind;
    const char *name; // as given to state_file_open()
    struct stat status;
    struct window window;
    enum release release;
    int64_t saved;
    uint64_t header_start;
    uint64_t records_start;
    struct fault fault;
};

#define STATE_FILE_INIT ((struct state_file){.window.fd = -1})

// For every result but OPEN_OK, *error says what is wrong. A running controller leaves no file
// for an instant each time it saves; that instant is waited out. Always call state_file_close().
enum open_result state_file_open(struct state_file *file, int directory, const char *name,
                                 const struct state_kind *kind, struct error *error);

// Opens the file that a slurmctld of `target` would load: the kind's own, or where that is absent
// and the release falls back, NAME.old. file->name says which.
enum open_result state_file_open_as_loaded(struct state_file *file, int directory,
                                           const struct state_kind *kind, enum release target,
                                           struct error *error);

void state_file_close(struct state_file *file);

// Decodes the header into `target`, a struct of the view's type.
int state_file_header(struct state_file *file, const struct view *view, void *target,
                      struct error *error);

// Sets *error to "NAME, offset N, field F: REASON", and returns -1.
int state_file_describe(const struct state_file *file, const struct fault *fault,
                        struct error *error);

// The kind of a lone file: by its name, else by which layout reads most of it. Null if none does.
const struct state_kind *state_file_identify(const char *path, struct error *error);
