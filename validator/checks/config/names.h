// SPDX-License-Identifier: GPL-2.0-or-later
// Whether the target accepts a name, and if not, what the admin should write instead.
#pragma once

#include "lib/strbuf.h"
#include "validator/layouts/conf_names.h"

enum name_verdict {
    NAME_ACCEPTED,
    NAME_RETIRED,
    NAME_TOO_NEW,
    NAME_MISTYPED, // it is nearly a name, or a key in the wrong place
    NAME_UNHEARD_OF,
};

// Unless the name is accepted, appends sentences that say why, and what to write instead.
// `value` is that of a key, or "" for one that is not a key or does not take effect.
enum name_verdict names_judge(const struct target *target, enum name_set set, const char *name,
                              const char *value, struct strbuf *why);

// Whether a maintenance release that is newer than the table may have added such a name.
bool names_may_be_added(const struct target *target, enum name_verdict verdict);
