// SPDX-License-Identifier: GPL-2.0-or-later
// Whether munged answers.
#pragma once

#include "validator/site/account.h"
#include "validator/site/conf.h"

enum munge_health {
    MUNGE_ANSWERS,
    MUNGE_FAILS,
    MUNGE_IS_SILENT,
    MUNGE_NOT_TRIED, // as in a build without libmunge
};

// Has the munged that AuthInfo names make a credential for `account`, and read it back. The
// credential is good for that user alone and goes nowhere else. *error explains any other result.
enum munge_health munge_try(const struct conf *conf, const struct account *account,
                            struct error *error);

// The path of that munged's socket, for the caller to free. `conf` may be null.
char *munge_socket(const struct conf *conf);
