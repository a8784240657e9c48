// SPDX-License-Identifier: GPL-2.0-or-later
// The fields that code reads or changes by name. FIELD(job, details_requeue) is the path
// "details.requeue" in a job's record. A name that fields.def lacks does not compile.
#pragma once

#include "validator/codec/field_path.h"

#define FIELD(record, name) (&field_##record##_##name)

// A field of step number `index` in a job's record.
#define STEP_FIELD(index, name) FIELD_IN(FIELD(job, steps), index, FIELD(step, name))

#define RECORD(record, ...)
#define PATH(record, name, ...) extern const struct field_path field_##record##_##name;
#include "validator/layouts/fields.def"
#undef PATH
#undef RECORD
