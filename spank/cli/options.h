// SPDX-License-Identifier: GPL-2.0-or-later
// The command line of slurm-crashlog.
#pragma once

#include "lib/command_line.h"
#include "lib/table.h"
#include "spank/cli/query/filter.h"
#include "spank/cli/site/plugstack.h"
#include "spank/store/settings.h"

// The families of options that a command takes.
enum option_family {
    TAKES_FILTERS = 1 << 0,
    TAKES_JOB = 1 << 1, // as an operand
    TAKES_JSON = 1 << 2,
    TAKES_TABLE = 1 << 3,
    TAKES_FORMAT = 1 << 4,
    TAKES_MONITORING = 1 << 5,
    TAKES_DUPLICATES = 1 << 6,
    TAKES_DEBUGGER = 1 << 7,
    TAKES_DRY_RUN = 1 << 8,
    TAKES_LIMITS = 1 << 9,
    TAKES_OWNER = 1 << 10,
    TAKES_SPOOL = 1 << 11,
    TAKES_ADOPT = 1 << 12,
    TAKES_GROUP = 1 << 13,
    TAKES_TIMEOUT = 1 << 14,
    TAKES_NODE_ONLY = 1 << 15,
    TAKES_KIND = 1 << 16,
    TAKES_SELF_TEST = 1 << 17,
    TAKES_PROMETHEUS = 1 << 18,
};

// A number that was not given is RECORD_UNKNOWN, and a text null.
struct options {
    struct plugstack plugstack;
    struct store_settings settings; // the defaults, then plugstack.conf, then the command line
    struct filter filter;
    struct command_line line;
    bool verbose;
    bool json;
    bool no_header;
    bool parsable;
    bool parsable2;
    bool help_format;
    bool duplicates;
    bool monitoring;
    bool dry_run;
    bool adopt;
    bool node_only;
    bool self_test;
    bool crashes;   // as the self-test's job
    bool all_users; // changes nothing
    const char *format;
    const char *prometheus;
    const char *group;
    const char *core;
    const char *executable;
    int64_t warning;
    int64_t critical;
    int64_t timeout;
    int64_t before; // seconds
    int64_t max_size;
    char **passed_arguments; // what follows "--", ended by null
};

extern const struct option_row options_table[];

// Reads argv from index 1, allowing only options of `families`. Free *options even on failure.
int options_parse(struct options *options, int argc, char **argv, unsigned families,
                  struct error *error);
void options_free(struct options *options);

enum table_style options_table_style(const struct options *options);
