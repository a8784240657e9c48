// SPDX-License-Identifier: GPL-2.0-or-later
// Lists and spoils the fields of a job_state, for tests.
//
//   mutate FILE                                 job id, path, type, width and value of every field
//   mutate FILE OUTPUT JOB PATH CHANGE...       a copy with these changes, each a PATH and a CHANGE
//
// A CHANGE is clear, add, number=N, text=TEXT, array=N,N..., bitmap=SIZE:HEX or poke=SKIP:BYTE.
// Exits with 2 if a change does not apply, or changes nothing.
#include <err.h>
#include <inttypes.h>

#include "lib/file.h"
#include "validator/codec/editor.h"
#include "validator/state/job_reader.h"

enum {
    EXIT_NO_CHANGE = 2
};

static void print_value(const struct tree *tree, const struct node *node)
{
    if (node_wire(node) == WIRE_STRING) {
        const char *text = node->number ? tree_string(tree, node) : "";
        printf("%" PRIu64 ":%.*s", node->number, (int)strcspn(text, "\t\n"), text);
    } else if (node_wire(node) == WIRE_ARRAY) {
        const struct wire_array array = tree_array(tree, node);
        for (size_t i = 0; i < array.count; i++)
            printf("%s%" PRIu64, i ? "," : "", wire_array_at(&array, i));
    } else if (node_wire(node) == WIRE_BITMAP) {
        const struct wire_bitmap bitmap = tree_bitmap(tree, node);
        if (bitmap.hex)
            printf("%" PRIu32 ":%.*s", bitmap.size, (int)bitmap.digits, bitmap.hex);
    } else {
        printf("%" PRIu64, node->number);
    }
}

static void list_fields(const struct editor *editor, uint32_t job_id)
{
    static const char *const types[] = {
        [WIRE_INTEGER] = "integer", [WIRE_TIME] = "time",   [WIRE_DOUBLE] = "double",
        [WIRE_STRING] = "string",   [WIRE_BYTES] = "bytes", [WIRE_BITMAP] = "bitmap",
        [WIRE_ARRAY] = "array",     [WIRE_GROUP] = "group", [WIRE_LIST] = "list",
    };
    for (size_t i = 1; i < editor->tree->nodes.count; i++) {
        const struct node *node = &editor->tree->nodes.items[i];
        const struct field_path path = editor_path(editor, node);
        printf("%" PRIu32 "\t%s\t%s\t%d\t", job_id, path.text,
               node->is_element ? "element" : types[node_wire(node)], node->field->width);
        print_value(editor->tree, node);
        putchar('\n');
    }
}

static bool set_array(struct editor *editor, const struct field_path *path, char *list)
{
    VECTOR(uint64_t) values = {0};
    for (const char *item; (item = strsep(&list, ","));)
        VECTOR_PUSH(&values, strtoull(item, NULL, 0));
    const bool changed = editor_set_array(editor, path, values.items, (uint32_t)values.count);
    VECTOR_FREE(&values);
    return changed;
}

// The record may no longer decode, so no other change can follow.
static bool poke(struct editor *editor, const struct field_path *path, size_t skip,
                 const char *byte)
{
    const struct node *node = editor_find(editor, path);
    if (!node || skip >= node->end - node->start)
        return false;
    editor->bytes.data[node->start + skip] = (char)strtoul(byte, NULL, 0);
    return true;
}

static bool apply(struct editor *editor, const struct field_path *path, char *value)
{
    const char *verb = strsep(&value, "=");
    if (!value)
        return strcmp(verb, "add") == 0 ? editor_add(editor, path)
                                        : strcmp(verb, "clear") == 0 && editor_clear(editor, path);
    if (strcmp(verb, "number") == 0)
        return editor_set(editor, path, strtoull(value, NULL, 0));
    if (strcmp(verb, "text") == 0)
        return editor_set_string(editor, path, value);
    if (strcmp(verb, "array") == 0)
        return set_array(editor, path, value);
    const uint32_t first = (uint32_t)strtoul(strsep(&value, ":"), NULL, 0);
    if (value && strcmp(verb, "bitmap") == 0)
        return editor_set_bitmap(editor, path, first, value);
    return value && strcmp(verb, "poke") == 0 && poke(editor, path, first, value);
}

static int write_mutant(struct editor *editor, const struct job *job, const char *bytes,
                        size_t length, const char *output, char **changes)
{
    for (; changes[0]; changes += 2) {
        const struct field_path path = field_path_of(changes[0]);
        if (!changes[1] || !apply(editor, &path, changes[1])) {
            warnx("%s of job %" PRIu32 " cannot be changed so", changes[0], job->job_id);
            return EXIT_NO_CHANGE;
        }
    }
    const size_t end = job->offset + job->length;
    AUTO_STRBUF struct strbuf mutant = {0};
    strbuf_append(&mutant, bytes, job->offset);
    strbuf_append(&mutant, editor->bytes.data, editor->bytes.length);
    strbuf_append(&mutant, bytes + end, length - end);
    struct error error;
    if (file_replace(AT_FDCWD, output, mutant.data, mutant.length, 0600, false, &error) < 0)
        errx(EXIT_FAILURE, "%s", error.text);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    const bool is_listing = argc == 2;
    if (!is_listing && argc < 6)
        errx(EXIT_FAILURE, "usage: mutate FILE [OUTPUT JOB PATH CHANGE...]");
    struct error error;
    size_t length;
    AUTO_FREE char *bytes = file_read(AT_FDCWD, argv[1], UINT32_MAX, &length, &error);
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    AUTO(job_reader_close) struct job_reader reader = {0};
    if (!bytes || state_file_open(&file, AT_FDCWD, argv[1], &kind_job_state, &error) != OPEN_OK ||
        job_reader_open(&reader, &file, &error) < 0)
        errx(EXIT_FAILURE, "%s", error.text);

    AUTO(editor_close) struct editor editor = {0};
    editor_open(&editor, kind_job_state.record, file.release);
    while (job_reader_next(&reader, NULL) == JOB_READ_JOB) {
        const struct job *job = &reader.job;
        if (!is_listing && job->job_id != strtoul(argv[3], NULL, 10))
            continue;
        editor_load(&editor, bytes + job->offset, job->length);
        if (!is_listing)
            return write_mutant(&editor, job, bytes, length, argv[2], argv + 4);
        list_fields(&editor, job->job_id);
    }
    if (!is_listing)
        errx(EXIT_FAILURE, "no job %s", argv[3]);
    return EXIT_SUCCESS;
}
