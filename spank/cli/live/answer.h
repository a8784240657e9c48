// SPDX-License-Identifier: GPL-2.0-or-later
// What the nodes answered to a request for stacks. It came through the job's own step, so it may
// hold anything.
#pragma once

#include "lib/strbuf.h"
#include "spank/record/record.h"

// Starts as all zeroes.
struct answer {
    VECTOR(struct record) records;
    struct record_strings nodes; // those whose answer is complete, sorted
    struct strbuf remarks;       // the first few other lines, which are srun's
};

// Reads srun's stderr, whose lines EVENT_ANSWER_PREFIX describes. Changes the text.
void answer_parse(struct answer *answer, char *text);

bool answer_has_node(const struct answer *answer, const char *node);

void answer_free(struct answer *answer);
