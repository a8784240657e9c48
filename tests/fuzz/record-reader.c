// SPDX-License-Identifier: GPL-2.0-or-later
// For libFuzzer: any bytes as a record's file, and whatever is accepted through all that shows one.
#include <string.h>

#include "spank/cli/columns.h"
#include "spank/cli/entry.h"
#include "spank/cli/tree.h"
#include "spank/store/filename.h"
#include "spank/store/logline.h"
#include "tests/fuzz/fuzz.h"

static void show(const struct record *records, size_t count)
{
    AUTO(groups_free) struct groups groups = groups_by_stack(records, count);
    entry_print("Fuzz", groups.items, true);
    tree_print(stdout, groups.items, groups.count);
    AUTO_STRBUF struct strbuf line = {0};
    logline_format(&line, records);
    require(!strchr(line.data, '\n'));
    for (size_t i = 0; i < column_count; i++)
        columns[i].write(&line, records, columns[i].offset);
}

// What has been written once must be readable, in both ways, and both must agree.
static void rewrite(struct record pair[2])
{
    AUTO_FREE char *text = record_to_text(&pair[0]);
    AUTO_RECORD struct record head;
    require(record_parse(&pair[1], text, strlen(text), NULL) == 0);
    require(record_parse_head(&head, text, strlen(text), NULL) == 0);
    AUTO_FREE char *from_whole = record_to_text(&pair[1]);
    AUTO_FREE char *from_head = record_to_text(&head);
    require(strncmp(from_whole, from_head, strcspn(from_whole, "\n")) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static bool silenced;
    if (!TAKE(silenced, true))
        require(freopen("/dev/null", "w", stdout));
    AUTO_FREE char *text = memcpy(xcalloc(length + 1, 1), bytes, length);
    filename_parse_record(text, &(struct filename_key){0});
    AUTO_RECORD struct record head;
    record_parse_head(&head, text, length, NULL);

    struct record pair[2] = {[1] = record_init()};
    if (record_parse(&pair[0], text, length, NULL) == 0 &&
        record_check_identity(&pair[0], NULL) == 0) {
        rewrite(pair);
        // The fuzzer's paths must not reach the file system, nor its ids the name service.
        free(TAKE(pair[0].core.path, NULL));
        free(TAKE(pair[1].core.path, NULL));
        pair[0].user_id = 0;
        pair[1].cause = CAUSE_ABORT;
        show(pair, ARRAY_SIZE(pair));
    }
    record_free(&pair[0]);
    record_free(&pair[1]);
    return 0;
}
