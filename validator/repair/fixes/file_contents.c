// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/repair/fixes/file_contents.h"

#include <inttypes.h>

#include "lib/text.h"
#include "validator/layouts/fields.h"
#include "validator/state/record_reader.h"

enum {
    LONGEST_LIST = 1000,
};

struct names {
    const char *name;
    const char *reason;
    uint32_t id;
};

static const struct binding bindings[] = {
    BIND(struct names, name, FIELD(node, name)),
    BIND(struct names, reason, FIELD(node, reason)),
    BIND(struct names, id, FIELD(trigger, id)),
    BIND_END,
};
static const struct view names_view = {sizeof(struct names), bindings};

static char *label_of(const struct names *names)
{
    return names->name ? xstrdup(names->name)
           : names->id ? xasprintf("%" PRIu32, names->id)
                       : xstrdup("");
}

int contents_read(struct contents *contents, struct state_file *file, struct error *error)
{
    AUTO(record_reader_close) struct record_reader reader = record_reader_open(file, &names_view);
    struct names names = {0};
    while (record_reader_next(&reader, &names))
        VECTOR_PUSH(&contents->items, (struct item){reader.record.offset, reader.next,
                                                    label_of(&names), xstrdup(names.reason)});
    contents->is_whole = reader.result == READ_OK;
    if (reader.result == READ_DAMAGED && (names.name || names.id))
        contents->damaged_label = label_of(&names);
    return reader.result == READ_FAILED ? error_set(error, "%s", reader.error.text) : 0;
}

void contents_free(struct contents *contents)
{
    VECTOR_FOREACH(item, &contents->items) {
        free(item->label);
        free(item->reason);
    }
    VECTOR_FREE(&contents->items);
    free(contents->damaged_label);
    *contents = (struct contents){0};
}

void contents_add_to_list(struct strbuf *list, const char *format, ...)
{
    if (list->length > LONGEST_LIST) {
        if (!text_ends_with(list->data, ", ..."))
            strbuf_puts(list, ", ...");
        return;
    }
    strbuf_separate(list, ", ");
    va_list arguments;
    va_start(arguments, format);
    strbuf_vprintf(list, format, arguments);
    va_end(arguments);
}

static int compare_labels(const void *left, const void *right)
{
    return strcmp(((const struct item *)left)->label, ((const struct item *)right)->label);
}

void contents_list_missing(struct strbuf *list, const struct contents *ours,
                           struct contents *theirs)
{
    VECTOR_SORT(&theirs->items, compare_labels);
    VECTOR_FOREACH(item, &ours->items) {
        const struct item *other = VECTOR_SEARCH(&theirs->items, item, compare_labels);
        if (item->reason && (!other || !other->reason || strcmp(item->reason, other->reason) != 0))
            contents_add_to_list(list, "that %s is drained or down (\"%s\")", item->label,
                                 item->reason);
        else if (!other && *item->label)
            contents_add_to_list(list, "%s", item->label);
    }
    const struct item damaged = {.label = ours->damaged_label};
    if (damaged.label && !VECTOR_SEARCH(&theirs->items, &damaged, compare_labels))
        contents_add_to_list(list, "%s", damaged.label);
}
