// SPDX-License-Identifier: GPL-2.0-or-later
// put-records [--spool-only] WORD...: sends each line of stdin, a record's JSON, through the spool
// to the store that the plugstack.conf words name. For tests that need crashes of any age or shape.
#include <string.h>

#include "lib/term.h"
#include "spank/store/spool.h"

int main(int argc, char **argv)
{
    struct store_settings settings = STORE_SETTINGS_DEFAULT;
    struct error error;
    bool failed = false;
    const bool spool_only = argc > 1 && strcmp(argv[1], "--spool-only") == 0;
    for (int i = 1 + spool_only; i < argc; i++)
        failed = failed || settings_apply(&settings, argv[i], &error) < 0;

    VECTOR(struct record) records = {0};
    AUTO_FREE char *line = NULL;
    for (size_t size = 0; !failed && getline(&line, &size, stdin) > 0;) {
        struct record record;
        failed = record_parse(&record, line, strlen(line), &error) < 0;
        VECTOR_PUSH(&records, record);
    }
    failed = failed || spool_add(&settings, records.items, records.count, &error) < 0 ||
             (!spool_only && spool_deliver(&settings, 60000, &error) < 0);
    if (failed)
        term_message("%s", error.text);
    VECTOR_FOREACH(record, &records)
        record_free(record);
    VECTOR_FREE(&records);
    return failed;
}
