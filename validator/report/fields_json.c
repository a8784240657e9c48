// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>

#include "validator/report/fields.h"
#include "validator/state/job_names.h"

static json_object *node_to_json(const struct tree *tree, const struct node *node, bool redact);

static void add_members(json_object *object, const struct tree *tree, const struct node *group,
                        bool redact)
{
    NODE_FOREACH(child, group)
        json_set(object, child->field->name, node_to_json(tree, child, redact));
}

static json_object *array_to_json(const struct wire_array array)
{
    json_object *numbers = json_new_array();
    for (size_t i = 0; i < array.count; i++)
        json_append(numbers, json_new_uint(wire_array_at(&array, i)));
    return numbers;
}

static json_object *bytes_to_json(const struct wire_array bytes)
{
    AUTO_STRBUF struct strbuf hex = {0};
    for (size_t i = 0; i < bytes.count; i++)
        strbuf_printf(&hex, "%02x", bytes.bytes[i]);
    return json_new_text(hex.data);
}

static json_object *rest_to_json(const struct wire_array bytes)
{
    AUTO_STRBUF struct strbuf text = {0};
    strbuf_append(&text, bytes.bytes, bytes.count);
    return json_new_text(strbuf_text(&text));
}

static json_object *bitmap_to_json(const struct wire_bitmap bitmap)
{
    if (!bitmap.hex)
        return NULL;
    json_object *object = json_new_object();
    json_set_uint(object, "size", bitmap.size);
    json_set_text(object, "hex", bitmap.hex);
    return object;
}

static json_object *node_to_json(const struct tree *tree, const struct node *node, bool redact)
{
    if (redact && node->field->is_private && node->number)
        return json_new_text("[redacted]");
    json_object *container = NULL;
    switch (node_wire(node)) {
    case WIRE_INTEGER:
        return json_new_uint(node->number);
    case WIRE_TIME:
        return json_new_int((int64_t)node->number);
    case WIRE_DOUBLE:
        return isfinite(wire_double(node->number))
                   ? json_object_new_double(wire_double(node->number))
                   : NULL;
    case WIRE_STRING:
        return json_new_text(tree_string(tree, node));
    case WIRE_BYTES:
        if (node->field->framing == FRAME_REST)
            return rest_to_json(tree_array(tree, node));
        return bytes_to_json(tree_array(tree, node));
    case WIRE_BITMAP:
        return bitmap_to_json(tree_bitmap(tree, node));
    case WIRE_ARRAY:
        return array_to_json(tree_array(tree, node));
    case WIRE_GROUP:
        if (node->number)
            add_members(container = json_new_object(), tree, node, redact);
        return container;
    case WIRE_LIST:
        container = json_new_array();
        NODE_FOREACH(element, node)
            json_append(container, node_to_json(tree, element, redact));
        return container;
    case WIRE_END:
        break;
    }
    return NULL;
}

void fields_add_json(json_object *object, const struct tree *tree, bool redact)
{
    add_members(object, tree, tree->nodes.items, redact);
}

json_object *fields_value_json(const struct tree *tree, const struct node *node)
{
    return node ? node_to_json(tree, node, false) : NULL;
}

json_object *fields_job_json(struct job_reader *reader, bool redact)
{
    const struct job *job = &reader->job;
    AUTO_STRBUF struct strbuf display_id = {0};
    job_display_id(&display_id, job);
    json_object *object = json_new_object();
    json_set_uint(object, "job_id", job->job_id); // first, for whoever reads it
    json_set_text(object, "display_id", strbuf_text(&display_id));
    json_set_text(object, "state", job_base_state_name(job->job_state));
    json_object *flags = json_set(object, "state_flags", json_new_array());
    size_t cursor = 0;
    for (const char *flag; (flag = job_next_flag_name(job->job_state, job->release, &cursor));)
        json_append(flags, json_new_text(flag));
    json_set_uint(object, "offset", job->offset);
    json_set_uint(object, "length", job->length);
    fields_add_json(object, job_reader_tree(reader), redact);

    json_object *steps = json_object_object_get(object, "steps");
    for (size_t i = 0; i < job->steps.count; i++) {
        json_object *step = json_object_array_get_idx(steps, i);
        json_set_text(step, "step_id", step_name(&job->steps.items[i], job->release).text);
        json_set_text(step, "state", job_base_state_name(job->steps.items[i].step_state));
    }
    return object;
}
