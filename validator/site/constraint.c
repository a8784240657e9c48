// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/site/constraint.h"

#include <string.h>

enum {
    DEEPEST = 8
};

bool constraint_has_feature(const char *features, const char *name, size_t length)
{
    for (const char *item = features ? features : ""; *item; item += strspn(item, ", ")) {
        const size_t own = strcspn(item, ", ");
        if (own == length && !strncmp(item, name, length))
            return true;
        item += own;
    }
    return false;
}

bool constraint_spans_nodes(const char *constraint)
{
    return constraint && strpbrk(constraint, "[*");
}

// What stands between a pair of brackets. If it has a "|", any one operand is enough.
struct group {
    bool has_or;
    bool has_met;
    bool has_unmet;
};

static void add_operand(struct group *group, bool is_met)
{
    group->has_met |= is_met;
    group->has_unmet |= !is_met;
}

static bool is_met(const struct group *group)
{
    return !group->has_unmet || (group->has_or && group->has_met);
}

// The syntax is that of Slurm's build_feature_list().
bool constraint_is_met(const char *constraint, const char *features)
{
    struct group groups[DEEPEST] = {0};
    size_t depth = 0;
    for (const char *c = constraint ? constraint : ""; *c;) {
        const size_t length = strcspn(c, "&,|()[]*");
        if (length) {
            add_operand(&groups[depth], constraint_has_feature(features, c, length));
            c += length;
            continue;
        }
        const char sign = *c++;
        if (sign == '*') {
            c += strspn(c, "0123456789");
        } else if (sign == '|') {
            groups[depth].has_or = true;
        } else if (sign == '(' || sign == '[') {
            if (++depth == DEEPEST)
                return true;
            groups[depth] = (struct group){0};
        } else if (sign == ')' || sign == ']') {
            if (depth-- == 0)
                return true;
            add_operand(&groups[depth], is_met(&groups[depth + 1]));
        }
    }
    return depth || is_met(&groups[0]);
}
