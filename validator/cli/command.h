// SPDX-License-Identifier: GPL-2.0-or-later
// The subcommands of slurm-statecheck, and what they share.
#pragma once

#include <getopt.h>

#include "validator/checks/subject.h"
#include "validator/state/state_file.h"

struct command {
    const char *name;
    const char *synopsis; // what follows the name
    const char *summary;
    const char *options_help;
    const struct option *options; // long options only; see OPTION_ below
    // argv[0] is the command's name. Returns the exit status.
    int (*run)(const struct command *command, int argc, char **argv);
};

extern const struct command command_check;
extern const struct command command_diff;
extern const struct command command_dump;
extern const struct command command_explain;
extern const struct command command_repair;
extern const struct command command_undo;
extern const struct command command_watch;

// Ended by null.
extern const struct command *const commands[];

// The options that describe the subject. A command numbers its own from FIRST_OWN_OPTION.
enum {
    OPTION_HELP = 'h',
    OPTION_VERSION = 'V',
    OPTION_VERBOSE = 'v',
    OPTION_CONF = 'f',
    OPTION_JOBS = 'j',
    OPTION_TIMEOUT = 't',
    OPTION_TARGET = 256,
    OPTION_SLURMCTLD_OPTIONS,
    OPTION_IGNORE,
    OPTION_MEMORY,
    OPTION_SNAPSHOT_HOME,
    OPTION_JSON,
    FIRST_OWN_OPTION,
};

// clang-format off
#define COMMON_OPTIONS                            \
    {"help", no_argument, NULL, OPTION_HELP},     \
    {"version", no_argument, NULL, OPTION_VERSION}
#define SUBJECT_OPTIONS                                                     \
    {"conf", required_argument, NULL, OPTION_CONF},                         \
    {"target", required_argument, NULL, OPTION_TARGET},                     \
    {"slurmctld-options", required_argument, NULL, OPTION_SLURMCTLD_OPTIONS}, \
    {"ignore", required_argument, NULL, OPTION_IGNORE}
#define SUBJECT_OPTIONS_HELP                                                                      \
    "  -f, --conf FILE         the slurm.conf to start with, current or proposed\n"               \
    "      --target VERSION    the slurmctld to start, such as 24.05 or 24.05.8\n"                \
    "      --slurmctld-options=WORDS\n"                                                           \
    "                          its options, such as -i or -R, in place of its unit's\n"           \
    "      --ignore CODE[,..]  leave these findings out of the verdict\n"
#define HISTORY_OPTIONS                                     \
    {"memory", required_argument, NULL, OPTION_MEMORY},     \
    {"snapshot-dir", required_argument, NULL, OPTION_SNAPSHOT_HOME}
#define HISTORY_OPTIONS_HELP                                                          \
    "      --memory FILE       where the health check keeps its last result\n"        \
    "                          (default " USUAL_MEMORY ")\n"                          \
    "      --snapshot-dir DIR  where it keeps snapshots\n"                            \
    "                          (default " STATECHECK_DATA_DIR "/CLUSTER)\n"
// clang-format on

// Returns the next option that is the command's own, or -1 after the last. Puts the subject's in
// *request. Exits on --help, --version and bad usage.
int command_next_option(const struct command *command, int argc, char **argv,
                        struct subject_request *request);

// Exits unless between `fewest` and `most` operands follow the options. Returns the first, or null.
const char *command_operands(const struct command *command, int argc, char **argv, int fewest,
                             int most);

enum {
    LONGEST_TIMEOUT = 24 * 60 * 60
};

// The value of the current option. Exits unless it is a whole number from `least` to `most`.
unsigned command_number(const struct command *command, const char *option, unsigned least,
                        unsigned most);

// If set, it reports bad usage in place of the usual complaint, and returns the exit status.
extern int (*command_on_bad_usage)(const char *message);

_Noreturn void command_usage_error(const struct command *command, const char *format, ...)
    PRINTF_LIKE(2);

// Opens the subject's file of one kind, or complains. Returns the exit status so far.
enum verdict command_open_file(const struct subject *subject, const struct state_kind *kind,
                               struct state_file *file);
