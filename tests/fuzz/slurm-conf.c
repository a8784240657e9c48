// SPDX-License-Identifier: GPL-2.0-or-later
// Any bytes as a slurm.conf: every name in it can be looked up, or is refused with a reason.
#include "tests/fuzz/fuzz.h"
#include "validator/checks/config/names.h"
#include "validator/site/conf.h"
#include "validator/site/constraint.h"
#include "validator/site/licenses.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct error error = {0};
    const enum release release = length % 2 ? RELEASE_NEWEST : RELEASE_OLDEST;
    AUTO_CONF struct conf *conf = conf_read_with_faults(fuzz_file(bytes, length), release, &error);
    if (!conf) {
        require(error.text[0]);
        return 0;
    }
    VECTOR_FOREACH(node, &conf->nodes)
        require(conf_node(conf, node->name));
    VECTOR_FOREACH(partition, &conf->partitions)
        require(conf_partition(conf, partition->name));
    VECTOR_FOREACH(line, &conf->file.lines) {
        require(line->fault || line->pairs.count);
        VECTOR_FOREACH(pair, &line->pairs) {
            AUTO_STRBUF struct strbuf why = {0};
            uint32_t minutes;
            conf_minutes(pair->value, &minutes);
            constraint_is_met(pair->value, pair->key);
            require(licenses_compare(conf, pair->value, &why) == LICENSES_ENOUGH || why.length);
            strbuf_truncate(&why, 0);
            const struct target target = target_any_patch(release);
            require(names_judge(&target, NAMES_SLURM_CONF, pair->key, pair->value, &why) ==
                        NAME_ACCEPTED ||
                    why.length);
        }
    }
    require(conf->state_save_location && conf_select_plugin(conf, release));
    return 0;
}
