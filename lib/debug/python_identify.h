// SPDX-License-Identifier: GPL-2.0-or-later
// Tells which version of CPython a program or library holds.
#pragma once

#include "lib/debug/object_file.h"

// The native function that runs Python frames.
#define PYTHON_EVALUATOR "_PyEval_EvalFrameDefault"

// The minor version of Python 3, or 0 if the mapping is not of an interpreter of 3.6 or later. The
// file's symbols decide. If it cannot be read, a name such as libpython3.12.so does.
int python_identify(struct object_cache *objects, const struct process_image *image,
                    const struct mapping *mapping);

// Whether the file has a name that interpreters usually have.
bool python_has_usual_name(const char *path);
