// SPDX-License-Identifier: GPL-2.0-or-later
// Prints each rule of the catalog: code, effect, first and last version, and outcome.
#include <stdio.h>

#include "validator/findings/catalog.h"

static void print_version(slurm_version version, const char *if_unbounded)
{
    if (version)
        printf("%s.%u\t", release_name((enum release)(version >> 8)), version & LAST_PATCH);
    else
        printf("%s\t", if_unbounded);
}

int main(void)
{
    for (size_t i = 0; i < FINDING_COUNT; i++) {
        for (const struct rule *rule = catalog[i].rules; rule->outcome; rule++) {
            printf("%s\t%s\t", catalog[i].code, effect_name(rule->effect));
            print_version(rule->first, "0.0.0");
            print_version(rule->last, "99.0.0");
            puts(rule->outcome);
        }
    }
    return 0;
}
