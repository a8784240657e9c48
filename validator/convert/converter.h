// SPDX-License-Identifier: GPL-2.0-or-later
// Converts the records of one layout between two releases. The steps between them are gathered for
// each field first, so that a record is written once however far it goes.
#pragma once

#include "validator/convert/steps.h"

// One kind of value that did not pass.
struct lost_value {
    enum loss loss;
    char *what;
    size_t records;       // that had it
    size_t latest_record; // the number of the last of them, from 1
};

struct converter {
    const struct passage *passage;
    const struct field *layout;
    struct translator *translator;
    VECTOR(struct bound_field *) fields;
    VECTOR(struct lost_value) losses;
    size_t records;
    struct strbuf result; // the latest record
};

// The converter may not be moved afterwards. All zeroes may be closed too.
void converter_open(struct converter *converter, const struct field *layout,
                    const struct passage *passage);
void converter_close(struct converter *converter);

int converter_run(struct converter *converter, const struct tree *record, struct error *error);

static inline bool converter_has_just_lost(const struct converter *converter,
                                           const struct lost_value *lost)
{
    return lost->latest_record == converter->records;
}
