// SPDX-License-Identifier: GPL-2.0-or-later
// The QOS and accounts that slurm.conf's partitions name.
#include <string.h>

#include "validator/checks/accounting/accounting.h"

static const struct key {
    const char *name;
    enum finding_id finding;
    enum circumstances circumstances;
    bool allows_all; // "ALL" is no name
} keys[] = {
    {"QOS", FINDING_PARTITION_QOS_UNKNOWN, 0, false},
    {"AllowQos", FINDING_PARTITION_QOS_UNKNOWN, WITH_QOS_LIST, true},
    {"DenyQos", FINDING_PARTITION_QOS_UNKNOWN, WITH_QOS_LIST, false},
    {"AllowAccounts", FINDING_PARTITION_ACCOUNT_UNKNOWN, 0, true},
    {"DenyAccounts", FINDING_PARTITION_ACCOUNT_UNKNOWN, 0, false},
};

struct comparison {
    struct check *check;
    const struct slurmdbd *known;
    const char *source;
};

// `line` sets the key for the partition: it is the partition's own line, or a DEFAULT line.
static void check_names(const struct comparison *comparison, const char *partition,
                        const struct key *key, const struct conf_line *line)
{
    const bool is_qos = key->finding == FINDING_PARTITION_QOS_UNKNOWN;
    AUTO_FREE char *names = xstrdup(conf_line_value(line, key->name));
    if (key->allows_all && strcasecmp(names, "ALL") == 0)
        return;
    // QOS= is one name, whatever it holds.
    const char *separators = is_qos && !key->circumstances ? "" : ",";
    AUTO_STRBUF struct strbuf missing = {0};
    for (char *rest = names, *name; (name = strsep(&rest, separators));) {
        if (!*name || (is_qos ? slurmdbd_qos_named(comparison->known, name) != NULL
                              : accounting_has_account(comparison->known, name)))
            continue;
        strbuf_separate(&missing, ",");
        strbuf_puts(&missing, name);
    }
    if (missing.length)
        check_report(comparison->check, key->finding, key->circumstances, line->place.file,
                     NO_OFFSET, "%s:%u: %s of partition %s names %s, which %s does not have.",
                     line->place.file, line->place.line, key->name, partition, missing.data,
                     comparison->source);
}

void check_partition_accounting(struct check *check, const struct slurmdbd *known,
                                const char *source)
{
    const struct comparison comparison = {check, known, source};
    const struct conf_line *defaults[ARRAY_SIZE(keys)] = {0};
    VECTOR_FOREACH(line, &check->subject->conf->file.lines) {
        if (!conf_line_starts_with(line, "PartitionName"))
            continue;
        const char *partition = line->pairs.items[0].value;
        for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
            const struct conf_line *setter =
                conf_line_value(line, keys[i].name) ? line : defaults[i];
            if (strcasecmp(partition, "DEFAULT") == 0)
                defaults[i] = setter;
            else if (setter)
                check_names(&comparison, partition, &keys[i], setter);
        }
    }
}
