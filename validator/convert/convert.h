// SPDX-License-Identifier: GPL-2.0-or-later
// Converts a state directory to another release. It is written, and undone, as a repair is.
#pragma once

#include "validator/repair/repair.h"

extern const struct operation operation_convert;
