// SPDX-License-Identifier: GPL-2.0-or-later
// The line in syslog for each crash: key=value pairs, with every text quoted and escaped.
#pragma once

#include "lib/strbuf.h"
#include "spank/record/record.h"

void logline_format(struct strbuf *out, const struct record *record);

// Sends the line to /dev/log. Unlike syslog(3), it gives up on a daemon that has stopped reading.
void logline_send(const struct record *record);
