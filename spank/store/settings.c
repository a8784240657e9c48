// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/store/settings.h"

#include <limits.h>
#include <string.h>

static const char *value_of(const char *word, const char *prefix)
{
    return strncmp(word, prefix, strlen(prefix)) == 0 ? word + strlen(prefix) : NULL;
}

static int set_directory(const char **setting, const char *value, const char *word,
                         struct error *error)
{
    if (value[0] != '/' || strlen(value) > PATH_MAX / 2)
        return error_set(error, "%s: expected an absolute path", word);
    *setting = value;
    return 1;
}

static int set_policy(enum comment_policy *setting, const char *value, struct error *error)
{
    static const char *const names[] = {
        [COMMENT_NO] = "no",
        [COMMENT_FIRST_NODE] = "first-node",
        [COMMENT_ANY_NODE] = "any-node",
    };
    for (enum comment_policy policy = 0; policy < ARRAY_SIZE(names); policy++) {
        if (strcmp(value, names[policy]) == 0) {
            *setting = policy;
            return 1;
        }
    }
    return error_set(error, "admin_comment=%s: expected no, first-node or any-node", value);
}

int settings_apply(struct store_settings *settings, const char *word, struct error *error)
{
    const char *value = value_of(word, "dir=");
    if (value)
        return set_directory(&settings->dir, value, word, error);
    value = value_of(word, "spool=");
    if (value)
        return set_directory(&settings->spool, value, word, error);
    value = value_of(word, "admin_comment=");
    if (value)
        return set_policy(&settings->admin_comment, value, error);
    value = value_of(word, "owner=");
    if (!value)
        return 0;
    if (!*value)
        return error_set(error, "owner=: expected an account");
    settings->owner = value;
    return 1;
}
