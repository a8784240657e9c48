// SPDX-License-Identifier: GPL-2.0-or-later
// Any bytes as a slurm.conf: it is refused with a reason, or every name in it can be looked up.
#include "tests/fuzz/fuzz.h"
#include "validator/site/conf.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct error error = {0};
    const enum release release = length % 2 ? RELEASE_NEWEST : RELEASE_OLDEST;
    AUTO_CONF struct conf *conf = conf_read(fuzz_file(bytes, length), release, &error);
    if (!conf) {
        require(error.text[0]);
        return 0;
    }
    VECTOR_FOREACH(node, &conf->nodes)
        require(conf_node(conf, node->name));
    VECTOR_FOREACH(partition, &conf->partitions)
        require(conf_partition(conf, partition->name));
    require(conf->state_save_location && conf_select_plugin(conf, release));
    return 0;
}
