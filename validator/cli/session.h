// SPDX-License-Identifier: GPL-2.0-or-later
// What the commands that write a state share: their options, and the end of their run.
#pragma once

#include "validator/cli/command.h"
#include "validator/repair/repair.h"

struct session_options {
    struct repair_request request;
    bool as_json;
    bool in_full;
};

// clang-format off
#define BACKUP_OPTIONS                                                                             \
    {"lost-found", 0, "DIR", "where to save the scripts of lost jobs; the default is in the "      \
     "backup, or beside the output", OPTION_TEXT(struct session_options, request.lost_found)},     \
    {"backup-dir", 0, "DIR", "where backups go; the default is PATH.repairs",                      \
     OPTION_TEXT(struct session_options, request.backup_dir)}
#define SUMMARY_OPTIONS                                                                            \
    JSON_OPTION(struct session_options, as_json),                                                  \
    {"verbose", 'v', NULL, "show each job by itself, with every value that changes",               \
     OPTION_FLAG(struct session_options, in_full)}
// clang-format on

// Parses the command line into *options, and gives the session its request.
void session_parse(struct repair_session *session, struct session_options *options,
                   const struct command *command, int argc, char **argv);

// Calls `run`, prints the summary or the failure, and returns the exit status.
int session_run(struct repair_session *session, const struct session_options *options,
                int (*run)(struct repair_session *session, struct error *error));
