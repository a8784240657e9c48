// SPDX-License-Identifier: GPL-2.0-or-later
// The subcommands of slurm-statecheck, and what they share.
#pragma once

#include "lib/command_line.h"
#include "validator/checks/subject.h"
#include "validator/state/state_file.h"

struct command {
    const char *name;
    const char *synopsis; // what follows the name
    const char *summary;
    const struct option_row *options;
    // argv[0] is the command's name. Returns the exit status.
    int (*run)(const struct command *command, int argc, char **argv);
};

extern const struct command command_check;
extern const struct command command_convert;
extern const struct command command_diff;
extern const struct command command_dump;
extern const struct command command_explain;
extern const struct command command_postmortem;
extern const struct command command_rehearse;
extern const struct command command_repair;
extern const struct command command_restore;
extern const struct command command_undo;
extern const struct command command_watch;

// Ended by null.
extern const struct command *const commands[];

enum {
    SEARCH_TIMEOUT = 2 * 60 * 60, // for all the rehearsals of a search for culprits
    LONGEST_TIMEOUT = 24 * 60 * 60
};

// Adds a list of findings' codes to those that a struct subject_request ignores.
option_setter command_set_ignored;

// Adds a list of jobs to a job_selection.
option_setter command_set_jobs;

// Rows that several commands have. `request` is the member of `type` that is a subject_request.
// NOLINTBEGIN(bugprone-macro-parentheses): offsetof takes no parentheses
// clang-format off
#define CONF_OPTION(type, request, help) \
    {"conf", 'f', "FILE", help, OPTION_TEXT(type, request.conf_path)}
#define SUBJECT_OPTIONS(type, request)                                                             \
    CONF_OPTION(type, request, "the slurm.conf to start with, current or proposed"),               \
    {"target", 0, "VERSION", "the slurmctld to start, such as 24.05 or 24.05.8",                   \
     OPTION_TEXT(type, request.target)},                                                           \
    {"slurmctld-options", 0, "WORDS", "slurmctld's options, such as -i or -R, in place of those "  \
     "in its unit", OPTION_TEXT(type, request.slurmctld_options)},                                 \
    {"ignore", 0, "CODE[,..]", "leave these findings out of the verdict",                          \
     OPTION_CALLS(type, request, command_set_ignored)}
#define SNAPSHOT_DIR_OPTION(type, request)                                                         \
    {"snapshot-dir", 0, "DIR", "where the health check keeps snapshots (default "                  \
     STATECHECK_DATA_DIR "/CLUSTER)", OPTION_TEXT(type, request.snapshot_dir)}
#define HISTORY_OPTIONS(type, request)                                                             \
    {"memory", 0, "FILE", "where the health check keeps its last result (default " USUAL_MEMORY    \
     ")", OPTION_TEXT(type, request.memory_path)},                                                 \
    SNAPSHOT_DIR_OPTION(type, request)
#define TIMEOUT_OPTION(type, member, help) \
    {"timeout", 't', "SECONDS", help, OPTION_NUMBER(type, member, 1, LONGEST_TIMEOUT)}
#define HANG_AFTER_OPTION(type, rehearsal)                                                         \
    {"hang-after", 0, "SECONDS", "how long one start or stop may take (default 30, more at a "     \
     "large site)", OPTION_NUMBER(type, rehearsal.hang_after, 1, LONGEST_TIMEOUT)}
#define JSON_OPTION(type, member) \
    {"json", 0, NULL, "print the result as JSON", OPTION_FLAG(type, member)}
#define CONTROLLERS_STOPPED_OPTION(type, member)                                                   \
    {"controllers-stopped", 0, NULL, "promise that no slurmctld uses the state, where that "       \
     "cannot be checked", OPTION_FLAG(type, member)}
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

// Sets the members of *options that the command's rows name. Returns the operands, of which there
// may be `most`, ended by null. Exits on --help, --version and bad usage.
char **command_parse(const struct command *command, int argc, char **argv, void *options,
                     size_t most);

// If set, it reports bad usage in place of the usual message, and returns the exit status.
extern int (*command_on_bad_usage)(const char *message);

_Noreturn void command_usage_error(const struct command *command, const char *format, ...)
    PRINTF_LIKE(2);

// Opens the subject's file of one kind, or prints why it cannot. Returns the exit status so far.
enum verdict command_open_file(const struct subject *subject, const struct state_kind *kind,
                               struct state_file *file);
