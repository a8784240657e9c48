// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/store/settings.h"

#include "lib/option.h"

static const char *const policy_names[] = {
    [COMMENT_NO] = "no",
    [COMMENT_FIRST_NODE] = "first-node",
    [COMMENT_ANY_NODE] = "any-node",
    NULL,
};

const char *const comment_field_names[] = {
    [FIELD_ADMIN_COMMENT] = "AdminComment",
    [FIELD_USER_COMMENT] = "Comment",
    NULL,
};

static const struct option_row rows[] = {
    {"dir", OPTION_ABSOLUTE_PATH(struct store_settings, dir)},
    {"spool", OPTION_ABSOLUTE_PATH(struct store_settings, spool)},
    {"owner", OPTION_TEXT(struct store_settings, owner), .least = 1},
    {"admin_comment", OPTION_CHOICE(struct store_settings, admin_comment, policy_names)},
    {"comment_field", OPTION_CHOICE(struct store_settings, comment_field, comment_field_names)},
    {0},
};

int settings_apply(struct store_settings *settings, const char *word, struct error *error)
{
    return option_apply_word(rows, settings, word, error);
}
