// SPDX-License-Identifier: GPL-2.0-or-later
// Any bytes as each of sacctmgr's answers: they are refused with a reason, or every row is found.
#include "tests/fuzz/fuzz.h"
#include "validator/site/slurmdbd.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    const char *text = (const char *)bytes;
    struct error error = {0};
    AUTO(slurmdbd_free) struct slurmdbd slurmdbd = {0};
    slurmdbd_read_config(&slurmdbd, xstrndup(text, length));
    require(slurmdbd_read_cluster(&slurmdbd, xstrndup(text, length), &error) == 0 || error.text[0]);
    if (slurmdbd_read_qos(&slurmdbd, xstrndup(text, length), &error) == 0)
        VECTOR_FOREACH(qos, &slurmdbd.qos)
            require(slurmdbd_qos(&slurmdbd, qos->id) && slurmdbd_qos_named(&slurmdbd, qos->name));
    if (slurmdbd_read_associations(&slurmdbd, xstrndup(text, length), &error) == 0)
        VECTOR_FOREACH(row, &slurmdbd.associations)
            require(slurmdbd_association(&slurmdbd, row->id) &&
                    slurmdbd_association_named(&slurmdbd, row->account, row->user));
    return 0;
}
