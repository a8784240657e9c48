// SPDX-License-Identifier: GPL-2.0-or-later
// Any bytes as a host list: its count is its expansion's, and folding it loses no host.
#include "lib/slurm/hostset.h"
#include "lib/xalloc.h"
#include "tests/fuzz/fuzz.h"

enum {
    MOST_HOSTS_EXPANDED = 2000
};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    AUTO_FREE char *list = xstrndup(length ? (const char *)bytes : "", length);
    size_t count;
    if (hostlist_count(list, &count, NULL) < 0 || count > MOST_HOSTS_EXPANDED)
        return 0;
    AUTO(hostset_free) struct hostset hosts = {0};
    require(hostset_parse(&hosts, list, NULL) == 0 && hosts.mentions == count);

    AUTO_STRBUF struct strbuf folded = {0};
    AUTO(hostset_free) struct hostset again = {0};
    hostlist_compress(&folded, hosts.hosts, hosts.count);
    require(hostset_parse(&again, strbuf_text(&folded), NULL) == 0 &&
            again.mentions == hosts.count);
    for (size_t i = 0; i < hosts.count; i++)
        require(hostset_has(&again, hosts.hosts[i]));
    return 0;
}
