// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/protocol/options.h"

#include <unistd.h>

#include "lib/option.h"

#define MOST_SECONDS 600
#define MOST_COUNT 1000000

const struct capture_options capture_options_default = {
    .layer = EVENT_LAYER_BPF,
    .report = EVENT_REPORT_BRIEF,
    .failures = true,
    .stacks = true,
    .off_file = "/etc/slurm-crashlog.off",
    .run_dir = "/run/crashlog",
    .wait_seconds = 5,
    .timeout_seconds = 30,
    .step = {.records = 512, .bytes = 16 << 20, .syslog_lines = 256, .helpers = 1},
    .user = {.records = 2000, .bytes = 64 << 20, .syslog_lines = 500, .helpers = 8},
    .node = {.records = 10000, .bytes = 256 << 20, .syslog_lines = 2000, .helpers = 32},
};

static const char *const layer_names[] = {"exit", "connector", "bpf", NULL};
static const char *const report_names[] = {"off", "brief", "full", NULL};
static const char *const switch_names[] = {"no", "yes", NULL};

#define PATH(member) OPTION_ABSOLUTE_PATH(struct capture_options, member)
#define SECONDS(member) OPTION_NUMBER(struct capture_options, member, 0, MOST_SECONDS)
#define COUNT(member) OPTION_NUMBER(struct capture_options, member, 0, MOST_COUNT)
#define SIZE(member) OPTION_SIZE(struct capture_options, member)

static const struct option_row rows[] = {
    {"capture", OPTION_CHOICE(struct capture_options, layer, layer_names)},
    {"report", OPTION_CHOICE(struct capture_options, report, report_names)},
    {"failures", OPTION_CHOICE(struct capture_options, failures, switch_names)},
    {"stacks", OPTION_CHOICE(struct capture_options, stacks, switch_names)},
    {"off_file", PATH(off_file)},
    {"run_dir", PATH(run_dir)},
    {"helper_dir", PATH(helper_dir)},
    {"wait", SECONDS(wait_seconds)},
    {"timeout", SECONDS(timeout_seconds)},
    {"max_step_records", COUNT(step.records)},
    {"max_user_records", COUNT(user.records)},
    {"max_node_records", COUNT(node.records)},
    {"max_step_bytes", SIZE(step.bytes)},
    {"max_user_bytes", SIZE(user.bytes)},
    {"max_node_bytes", SIZE(node.bytes)},
    {"max_step_syslog", COUNT(step.syslog_lines)},
    {"max_user_syslog", COUNT(user.syslog_lines)},
    {"max_node_syslog", COUNT(node.syslog_lines)},
    {"max_user_helpers", COUNT(user.helpers)},
    {"max_node_helpers", COUNT(node.helpers)},
    {0},
};

int capture_options_apply(struct capture_options *options, const char *word, struct error *error)
{
    return option_apply_word(rows, options, word, error);
}

struct capture_options capture_options_parse(int count, char *const *words)
{
    struct capture_options options = capture_options_default;
    for (int i = 0; i < count; i++)
        capture_options_apply(&options, words[i], NULL);
    return options;
}

bool capture_is_switched_off(const struct capture_options *options)
{
    return access(options->off_file, F_OK) == 0;
}

uint64_t capture_wait_seconds(const struct capture_options *options, const struct event_step *step)
{
    const bool is_slow = step->keep_cores || step->occasion == EVENT_AT_REQUEST;
    return options->wait_seconds + (is_slow ? options->timeout_seconds : 0);
}

bool capture_parse_report(const char *text, uint32_t *report)
{
    return option_set_choice(&(struct option_row){.choices = report_names}, text, report, NULL) ==
           0;
}

const char *capture_layer_name(uint32_t layer)
{
    return layer_names[layer];
}
