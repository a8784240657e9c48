// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/protocol/options.h"

#include <stddef.h>
#include <string.h>
#include <unistd.h>

#include "lib/number.h"

#define MOST_SECONDS 600
#define MOST_COUNT 1000000

const struct capture_options capture_options_default = {
    .layer = EVENT_LAYER_BPF,
    .report = EVENT_REPORT_BRIEF,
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

enum value_type {
    LAYER,
    REPORT,
    PATH,
    SECONDS,
    COUNT,
    SIZE
};

static const char *const expectations[] = {
    [LAYER] = "bpf, connector or exit", [REPORT] = "off, brief or full",
    [PATH] = "an absolute path",        [SECONDS] = "a number of seconds up to 600",
    [COUNT] = "a number up to 1000000", [SIZE] = "a size such as 64M",
};

#define AT(member) offsetof(struct capture_options, member)

static const struct option_row {
    const char *name;
    enum value_type type;
    size_t offset;
} rows[] = {
    {"capture", LAYER, AT(layer)},
    {"report", REPORT, AT(report)},
    {"off_file", PATH, AT(off_file)},
    {"run_dir", PATH, AT(run_dir)},
    {"helper_dir", PATH, AT(helper_dir)},
    {"wait", SECONDS, AT(wait_seconds)},
    {"timeout", SECONDS, AT(timeout_seconds)},
    {"max_step_records", COUNT, AT(step.records)},
    {"max_user_records", COUNT, AT(user.records)},
    {"max_node_records", COUNT, AT(node.records)},
    {"max_step_bytes", SIZE, AT(step.bytes)},
    {"max_user_bytes", SIZE, AT(user.bytes)},
    {"max_node_bytes", SIZE, AT(node.bytes)},
    {"max_step_syslog", COUNT, AT(step.syslog_lines)},
    {"max_user_syslog", COUNT, AT(user.syslog_lines)},
    {"max_node_syslog", COUNT, AT(node.syslog_lines)},
    {"max_user_helpers", COUNT, AT(user.helpers)},
    {"max_node_helpers", COUNT, AT(node.helpers)},
};

static bool parse_choice(const char *const *names, const char *text, uint32_t *choice)
{
    for (uint32_t i = 0; names[i]; i++) {
        if (strcmp(text, names[i]) == 0) {
            *choice = i;
            return true;
        }
    }
    return false;
}

static bool parse_value(enum value_type type, const char *text, void *member)
{
    uint64_t number = 0;
    bool is_good = false;
    switch (type) {
    case LAYER:
        return parse_choice(layer_names, text, member);
    case REPORT:
        return parse_choice(report_names, text, member);
    case PATH:
        if (text[0] == '/')
            *(const char **)member = text;
        return text[0] == '/';
    case SECONDS:
    case COUNT:
        is_good = number_parse(text, type == SECONDS ? MOST_SECONDS : MOST_COUNT, &number);
        break;
    case SIZE:
        is_good = number_parse_size(text, &number);
        break;
    }
    if (is_good)
        *(uint64_t *)member = number;
    return is_good;
}

int capture_options_apply(struct capture_options *options, const char *word, struct error *error)
{
    const size_t length = strcspn(word, "=");
    for (const struct option_row *row = rows; row < rows + ARRAY_SIZE(rows); row++) {
        if (strlen(row->name) != length || strncmp(word, row->name, length) != 0)
            continue;
        if (!word[length] ||
            !parse_value(row->type, word + length + 1, (char *)options + row->offset))
            return error_set(error, "%s: %s= takes %s", word, row->name, expectations[row->type]);
        return 1;
    }
    return 0;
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

uint64_t capture_wait_seconds(const struct capture_options *options, bool keeps_cores)
{
    return options->wait_seconds + (keeps_cores ? options->timeout_seconds : 0);
}

bool capture_parse_report(const char *text, uint32_t *report)
{
    return parse_choice(report_names, text, report);
}

const char *capture_layer_name(uint32_t layer)
{
    return layer_names[layer];
}
