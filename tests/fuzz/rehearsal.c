// SPDX-License-Identifier: GPL-2.0-or-later
// Any bytes as slurmctld's log, and as a DNS question from inside the seal.
#include "tests/fuzz/fuzz.h"
#include "tests/rehearsal/properties.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    require(log_properties_hold(bytes, length) && resolver_properties_hold(bytes, length));
    return 0;
}
