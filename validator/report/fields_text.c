// SPDX-License-Identifier: GPL-2.0-or-later
#include <inttypes.h>

#include "lib/text.h"
#include "lib/timestamp.h"
#include "validator/report/fields.h"

enum {
    PATH_WIDTH = 40
};

struct printer {
    FILE *out;
    const struct tree *tree;
    uint64_t offset;
    bool redact;
    struct strbuf path;
    struct strbuf value;
};

static void append_integer(struct strbuf *out, uint64_t number, size_t width)
{
    const uint64_t all_ones = UINT64_MAX >> (64 - 8 * width);
    if (width > 1 && number >= all_ones - 1)
        strbuf_puts(out, number == all_ones ? "INFINITE" : "NO_VAL");
    else
        strbuf_printf(out, "%" PRIu64, number);
}

static void append_array(struct strbuf *out, const struct wire_array array)
{
    for (size_t i = 0; i < array.count; i++) {
        strbuf_separate(out, ",");
        append_integer(out, wire_array_at(&array, i), array.width);
    }
}

// Appends nothing for a value that is absent or empty.
static void append_value(struct strbuf *out, const struct tree *tree, const struct node *node)
{
    const enum wire wire = node_wire(node);
    if (wire == WIRE_INTEGER) {
        append_integer(out, node->number, node->field->width);
    } else if (wire == WIRE_DOUBLE) {
        strbuf_printf(out, "%.17g", wire_double(node->number));
    } else if (!node->number) {
        return;
    } else if (wire == WIRE_TIME) {
        strbuf_puts(out, timestamp_format((int64_t)node->number).text);
    } else if (wire == WIRE_STRING) {
        strbuf_putc(out, '"');
        text_escape(out, tree_string(tree, node), node->number - 1);
        strbuf_putc(out, '"');
    } else if (node->field->framing == FRAME_REST) {
        text_escape(out, (const char *)tree_array(tree, node).bytes, node->number);
    } else if (wire == WIRE_BYTES) {
        strbuf_printf(out, "(%" PRIu64 " bytes)", node->number);
    } else if (wire == WIRE_ARRAY) {
        append_array(out, tree_array(tree, node));
    } else if (wire == WIRE_BITMAP && node->number != NO_VAL) {
        strbuf_printf(out, "0x%s (%" PRIu64 " bits)", tree_bitmap(tree, node).hex, node->number);
    }
}

void fields_append_value(struct strbuf *out, const struct tree *tree, const struct node *node)
{
    AUTO_STRBUF struct strbuf value = {0};
    if (node && node->number && node_wire(node) == WIRE_LIST)
        strbuf_printf(&value, "%" PRIu64 " %s", node->number,
                      node->number == 1 ? "entry" : "entries");
    else if (node && node->number && node_wire(node) == WIRE_GROUP)
        strbuf_puts(&value, "(present)");
    else if (node)
        append_value(&value, tree, node);
    strbuf_puts(out, value.length ? value.data : "(none)");
}

static void print_node(struct printer *printer, const struct node *node);

static void print_children(struct printer *printer, const struct node *parent)
{
    const size_t length = printer->path.length;
    size_t index = 0;
    NODE_FOREACH(child, parent) {
        if (node_wire(parent) == WIRE_LIST)
            strbuf_printf(&printer->path, "[%zu]", index++);
        else
            strbuf_printf(&printer->path, "%s%s", length ? "." : "", child->field->name);
        print_node(printer, child);
        strbuf_truncate(&printer->path, length);
    }
}

static void print_node(struct printer *printer, const struct node *node)
{
    if (node->descendants) {
        print_children(printer, node);
        return;
    }
    strbuf_truncate(&printer->value, 0);
    if (printer->redact && node->field->is_private && node->number)
        strbuf_puts(&printer->value, "[redacted]");
    else
        append_value(&printer->value, printer->tree, node);
    fprintf(printer->out, "%10" PRIu64 "  %-*s %s\n", printer->offset + node->start, PATH_WIDTH,
            strbuf_text(&printer->path), printer->value.length ? printer->value.data : "(none)");
}

void fields_print(FILE *out, const struct tree *tree, uint64_t offset, bool redact)
{
    struct printer printer = {.out = out, .tree = tree, .offset = offset, .redact = redact};
    print_children(&printer, tree->nodes.items);
    strbuf_free(&printer.path);
    strbuf_free(&printer.value);
}
