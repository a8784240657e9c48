// SPDX-License-Identifier: GPL-2.0-or-later
// A request for licenses, such as "matlab:2,ansys" or "a|b:4", against Licenses in slurm.conf.
#pragma once

#include "lib/strbuf.h"
#include "validator/site/conf.h"

enum license_supply {
    LICENSES_ENOUGH, // or they may come from slurmdbd or resources.yaml, which are not read
    LICENSES_UNDEFINED,
    LICENSES_TOO_FEW,
};

// Unless there are enough, appends a phrase such as "4 matlab licenses, but FILE:LINE has only 2".
enum license_supply licenses_compare(const struct conf *conf, const char *request,
                                     struct strbuf *lack);
