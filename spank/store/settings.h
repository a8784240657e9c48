// SPDX-License-Identifier: GPL-2.0-or-later
// The plugstack.conf options that say where records go.
#pragma once

#include "lib/error.h"

// Which nodes may write a job's AdminComment.
enum comment_policy {
    COMMENT_NO,
    COMMENT_FIRST_NODE,
    COMMENT_ANY_NODE, // needs a store that the nodes share, where they settle whose turn it is
};

enum comment_field {
    FIELD_ADMIN_COMMENT,
    FIELD_USER_COMMENT,
};

// As scontrol names them.
extern const char *const comment_field_names[];

struct store_settings {
    const char *dir;
    const char *spool;
    const char *owner;
    enum comment_policy admin_comment;
    enum comment_field comment_field;
};

#define STORE_SETTINGS_DEFAULT \
    ((struct store_settings){  \
        .dir = "/var/lib/slurm-crashlog", .spool = "/var/spool/slurm-crashlog", .owner = "root"})

// Applies one "name=value" word, which must outlive *settings. Returns 1 if it did, 0 if the word
// is none of these options, and -1 if its value is bad.
int settings_apply(struct store_settings *settings, const char *word, struct error *error);
