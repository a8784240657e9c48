// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/cli/live/answer.h"

#include <string.h>

#include "lib/text.h"
#include "spank/cli/query/keymap.h"
#include "spank/protocol/event.h"

enum {
    MOST_REMARK_BYTES = 1024
};

static void finish_record(struct answer *answer, struct strbuf *json)
{
    AUTO_RECORD struct record record = record_init();
    if (json->length && record_parse(&record, json->data, json->length, NULL) == 0 &&
        record_check_identity(&record, NULL) == 0)
        VECTOR_PUSH(&answer->records, TAKE(record, record_init()));
    strbuf_free(json);
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void answer_parse(struct answer *answer, char *text)
{
    // The nodes' lines are mixed, so each has a record under way.
    AUTO(keymap_free) struct keymap places = {0}; // of each node: its index, plus 1
    VECTOR(struct strbuf) unfinished = {0};
    for (char *line; (line = strsep(&text, "\n"));) {
        char *piece =
            text_starts_with(line, EVENT_ANSWER_PREFIX) ? line + strlen(EVENT_ANSWER_PREFIX) : NULL;
        const char *node = strsep(&piece, " ");
        if (!piece || !*piece) {
            if (*line && answer->remarks.length < MOST_REMARK_BYTES) {
                strbuf_separate(&answer->remarks, "; ");
                strbuf_printf(&answer->remarks, "%.*s", MOST_REMARK_BYTES, line);
            }
            continue;
        }
        size_t *place = keymap_at(&places, "%s", node);
        if (!*place || !unfinished.items) {
            VECTOR_PUSH(&unfinished, (struct strbuf){0});
            *place = unfinished.count;
        }
        struct strbuf *json = &unfinished.items[*place - 1];
        if (*piece != '+')
            finish_record(answer, json);
        if (*piece == '.')
            VECTOR_PUSH(&answer->nodes, xstrdup(node));
        else
            strbuf_puts(json, piece + 1);
    }
    VECTOR_FOREACH(json, &unfinished)
        strbuf_free(json);
    VECTOR_FREE(&unfinished);
    VECTOR_SORT(&answer->nodes, compare_texts);
}

bool answer_has_node(const struct answer *answer, const char *node)
{
    return VECTOR_SEARCH(&answer->nodes, &node, compare_texts);
}

void answer_free(struct answer *answer)
{
    VECTOR_FOREACH(record, &answer->records)
        record_free(record);
    VECTOR_FREE(&answer->records);
    record_strings_free(&answer->nodes);
    strbuf_free(&answer->remarks);
}
