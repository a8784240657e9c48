// SPDX-License-Identifier: GPL-2.0-or-later
// The one decoder: walks a record's bytes by its layout. It trusts no count or length, allocates
// only for what it has really read, and takes time linear in the bytes that it is given.
#pragma once

#include "validator/codec/binding.h"
#include "validator/codec/tree.h"

// Why a record did not decode.
struct fault {
    uint64_t offset; // of the field: within the record, or once read from a file, within the file
    uint64_t needed; // if the bytes ran out, how many the record has at least; else 0
    char field[160]; // "steps[1].layout.node_list"
    char reason[160];
};

// `view` may be null.
struct decoder *decoder_new(const struct field *layout, release_number release,
                            const struct view *view);
void decoder_free(struct decoder *decoder);
void decoder_release(struct decoder **decoder); // for AUTO()

// Decodes the record that starts at `bytes` into `target`, a struct of the view's type, and sets
// *length. On failure, `target` holds the fields before the fault, and only fault->needed is set.
// What `target` points to lasts until the next call, and while `bytes` does.
bool decoder_run(struct decoder *decoder, const uint8_t *bytes, size_t available, void *target,
                 size_t *length, struct fault *fault);

// The slower walk that visits every field. Returns the record's tree, which lasts until the next
// call, or null with all of *fault set.
const struct tree *decoder_tree(struct decoder *decoder, const uint8_t *bytes, size_t available,
                                struct fault *fault);
