// SPDX-License-Identifier: GPL-2.0-or-later
// Prints each range of versions of each rule: code, effect, first, last, outcome and evidence.
#include <stdio.h>

#include "validator/findings/catalog.h"

static void print_version(slurm_version version, const char *if_unbounded)
{
    if (version)
        printf("%s.%u\t", release_name((enum release)(version >> 8)), version & LAST_PATCH);
    else
        printf("%s\t", if_unbounded);
}

static void print_rule(const char *code, const struct rule *rule)
{
    struct version_range ranges[MOST_RANGES];
    const size_t count = rule_ranges(rule, ranges);
    for (size_t i = 0; i < count; i++) {
        printf("%s\t%s\t", code, effect_name(rule->effect));
        print_version(ranges[i].first, "0.0.0");
        print_version(ranges[i].last, "99.0.0");
        printf("%s\t%s\n", rule->outcome, rule->source ? rule->source : "");
    }
}

int main(void)
{
    for (size_t i = 0; i < FINDING_COUNT; i++)
        for (const struct rule *rule = catalog[i].rules; rule->outcome; rule++)
            print_rule(catalog[i].code, rule);
    return 0;
}
