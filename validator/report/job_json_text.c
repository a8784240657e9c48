// SPDX-License-Identifier: GPL-2.0-or-later
// A short cut for dumps, which would spend most of their time building json-c's objects. It writes
// exactly the text of fields_job_json(), which tests/statecheck/decoder-test.c checks.
#include <math.h>

#include "lib/text.h"
#include "validator/layouts/fields.h"
#include "validator/report/fields.h"
#include "validator/state/job_names.h"

enum {
    LONGEST_NAME = 64,
    LONGEST_NUMBER = 24
};

struct writer {
    struct strbuf *out;
    const struct tree *tree;
    bool redact;
};

static char *put_digits(char *at, uint64_t number)
{
    size_t count = 1;
    for (uint64_t rest = number; rest >= 10; rest /= 10)
        count++;
    for (char *digit = at + count; digit > at; number /= 10)
        *--digit = (char)('0' + number % 10);
    return at + count;
}

static void put_number(struct strbuf *out, uint64_t number)
{
    out->length = (size_t)(put_digits(strbuf_room(out, LONGEST_NUMBER), number) - out->data);
}

static void put_text(struct strbuf *out, const char *text)
{
    if (text)
        text_json_string(out, text, strlen(text));
    else
        strbuf_puts(out, "null");
}

static void put_array(struct strbuf *out, const struct wire_array array)
{
    strbuf_putc(out, '[');
    for (size_t i = 0; i < array.count; i++) {
        if (i)
            strbuf_putc(out, ',');
        put_number(out, wire_array_at(&array, i));
    }
    strbuf_putc(out, ']');
}

// json-c has its own way with fractions, and the other types are rare.
static void put_by_library(const struct writer *writer, const struct node *node)
{
    AUTO_JSON json_object *value = fields_value_json(writer->tree, node);
    strbuf_puts(writer->out, json_text(value));
}

static void put_double(const struct writer *writer, const struct node *node)
{
    const double value = wire_double(node->number);
    if (signbit(value) || !(value <= UINT32_MAX) || value > (uint32_t)value) {
        put_by_library(writer, node);
        return;
    }
    put_number(writer->out, (uint32_t)value);
    strbuf_puts(writer->out, ".0");
}

static void put_value(const struct writer *writer, const struct node *node);

// Most members are a number or an absent string, which take no further call.
static void put_member(const struct writer *writer, const struct node *node, char before)
{
    struct strbuf *out = writer->out;
    char *at = strbuf_room(out, LONGEST_NAME + LONGEST_NUMBER);
    *at++ = before;
    *at++ = '"';
    at = stpcpy(at, node->field->name);
    *at++ = '"';
    *at++ = ':';
    const enum wire wire = node->field->wire;
    const bool is_null = !node->number && (wire == WIRE_STRING || wire == WIRE_BYTES);
    const bool is_number = wire == WIRE_INTEGER || (wire == WIRE_TIME && node->number <= INT64_MAX);
    if (is_null && node->field->framing != FRAME_REST)
        at = stpcpy(at, "null");
    else if (is_number)
        at = put_digits(at, node->number);
    const bool is_written = at[-1] != ':';
    out->length = (size_t)(at - out->data);
    if (!is_written)
        put_value(writer, node);
}

// Leaves the object open.
static void put_members(const struct writer *writer, const struct node *group)
{
    NODE_FOREACH(child, group)
        put_member(writer, child, child == group + 1 ? '{' : ',');
    if (!group->descendants)
        strbuf_putc(writer->out, '{');
}

static void put_value(const struct writer *writer, const struct node *node)
{
    struct strbuf *out = writer->out;
    const enum wire wire = node_wire(node);
    if (writer->redact && node->field->is_private && node->number) {
        put_text(out, "[redacted]");
    } else if (wire == WIRE_STRING) {
        put_text(out, tree_string(writer->tree, node));
    } else if (wire == WIRE_ARRAY) {
        put_array(out, tree_array(writer->tree, node));
    } else if (wire == WIRE_DOUBLE) {
        put_double(writer, node);
    } else if (wire == WIRE_GROUP && node->number) {
        put_members(writer, node);
        strbuf_putc(out, '}');
    } else if (wire == WIRE_GROUP || (wire == WIRE_BITMAP && node->number == NO_VAL)) {
        strbuf_puts(out, "null");
    } else if (wire == WIRE_LIST) {
        strbuf_putc(out, '[');
        NODE_FOREACH(element, node) {
            strbuf_puts(out, element == node + 1 ? "" : ",");
            put_value(writer, element);
        }
        strbuf_putc(out, ']');
    } else {
        put_by_library(writer, node);
    }
}

static void put_steps(const struct writer *writer, const struct node *list, const struct job *job)
{
    const struct step *step = job->steps.items;
    strbuf_puts(writer->out, ",\"steps\":[");
    NODE_FOREACH(element, list) {
        strbuf_puts(writer->out, element == list + 1 ? "" : ",");
        put_members(writer, element);
        strbuf_puts(writer->out, ",\"step_id\":");
        put_text(writer->out, step_name(step, job->release).text);
        strbuf_puts(writer->out, ",\"state\":");
        put_text(writer->out, job_base_state_name(step++->step_state));
        strbuf_putc(writer->out, '}');
    }
    strbuf_putc(writer->out, ']');
}

static void put_names(struct strbuf *out, const struct job *job)
{
    AUTO_STRBUF struct strbuf display_id = {0};
    job_display_id(&display_id, job);
    strbuf_puts(out, "{\"job_id\":");
    put_number(out, job->job_id);
    strbuf_puts(out, ",\"display_id\":");
    put_text(out, strbuf_text(&display_id));
    strbuf_puts(out, ",\"state\":");
    put_text(out, job_base_state_name(job->job_state));
    strbuf_puts(out, ",\"state_flags\":[");
    size_t cursor = 0;
    for (const char *flag; (flag = job_next_flag_name(job->job_state, job->release, &cursor));) {
        strbuf_puts(out, out->data[out->length - 1] == '[' ? "" : ",");
        put_text(out, flag);
    }
    strbuf_puts(out, "],\"offset\":");
    put_number(out, job->offset);
    strbuf_puts(out, ",\"length\":");
    put_number(out, job->length);
}

void fields_append_job_json(struct strbuf *out, struct job_reader *reader, bool redact)
{
    const struct job *job = &reader->job;
    const struct writer writer = {out, job_reader_tree(reader), redact};
    put_names(out, job);
    NODE_FOREACH(child, writer.tree->nodes.items) {
        const struct field *field = child->field;
        if (field->wire == WIRE_LIST && strcmp(field->name, FIELD(job, steps)->text) == 0)
            put_steps(&writer, child, job);
        else if (child->number != job->job_id || strcmp(field->name, FIELD(job, job_id)->text) != 0)
            put_member(&writer, child, ',');
    }
    strbuf_putc(out, '}');
}
