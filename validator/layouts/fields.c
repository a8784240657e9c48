// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/layouts/fields.h"

#define RECORD(record, ...)
#define PATH(record, name, path, ...) const struct field_path field_##record##_##name = {path};
#include "validator/layouts/fields.def"
