// SPDX-License-Identifier: GPL-2.0-or-later
// What a program in the seal gives up before it starts: privileges, and the system calls that
// namespaces and read-only mounts do not contain.
#pragma once

#include "validator/rehearsal/seal/mounts.h"

// Confines this process and all that it starts. It must be traced already: the calls that calls.h
// judges stop for the tracer, and fail if there is none.
int confine_self(const struct mounts *mounts, bool as_root, struct error *error);
