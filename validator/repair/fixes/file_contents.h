// SPDX-License-Identifier: GPL-2.0-or-later
// What a state file other than job_state holds, as far as it can be read, to say what is lost.
#pragma once

#include "lib/strbuf.h"
#include "validator/state/state_file.h"

struct item {
    uint64_t start;
    uint64_t end;
    char *label;  // its name or number; "" if it has neither
    char *reason; // why a node is out of service; or null
};

struct contents {
    VECTOR(struct item) items; // the whole records before any damage, in the file's order
    bool is_whole;
    char *damaged_label; // of the record that is not whole, if that much is left; or null
};

int contents_read(struct contents *contents, struct state_file *file, struct error *error);
void contents_free(struct contents *contents);

// Appends a name to a list for a sentence, which stops growing once it is long.
void contents_add_to_list(struct strbuf *list, const char *format, ...) PRINTF_LIKE(2);

// Lists the records of `ours` that `theirs` lacks, and the nodes that it does not have out of
// service for the same reason. Sorts `theirs`.
void contents_list_missing(struct strbuf *list, const struct contents *ours,
                           struct contents *theirs);
