// SPDX-License-Identifier: GPL-2.0-or-later
// What holds for any bytes, for the seeded test and the fuzzer.
#pragma once

#include <string.h>

#include "validator/rehearsal/log.h"
#include "validator/rehearsal/seal/resolver.h"

// Each line of the last words is from the log, and only a file has a line number.
static inline bool log_properties_hold(const uint8_t *bytes, size_t length)
{
    AUTO_FREE char *text = xstrndup(length ? (const char *)bytes : "", length);
    AUTO(log_free) struct log log;
    log_parse(&log, xstrdup(text));
    free(log_version(&log));
    AUTO_FREE char *words = log_last_words(&log);
    AUTO_FREE char *file = NULL;
    unsigned line;
    log_find_place(words, NULL, "/etc/slurm.conf", &file, &line);
    for (char *rest = words, *said; (said = strsep(&rest, "\n"));)
        if (!strstr(text, said))
            return false;
    return file || !line;
}

// An answer fits its packet, and has the question's id. No name is looked up.
static inline bool resolver_properties_hold(const uint8_t *bytes, size_t length)
{
    uint8_t packet[RESOLVER_PACKET_SIZE];
    if (!length || length > sizeof packet)
        return true;
    memcpy(packet, bytes, length);
    const size_t answer =
        resolver_answer(packet, length, &(struct network_spec){.invents_addresses = true});
    return !answer || (answer <= sizeof packet && memcmp(packet, bytes, 2) == 0);
}
