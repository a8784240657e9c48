// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/codec/layout.h"

const struct field layout_of_string[] = {STRING(), END};
const struct field layout_of_text[] = {TEXT(), END};
const struct field layout_of_bitmap[] = {BITMAP(), END};
