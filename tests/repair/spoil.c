// SPDX-License-Identifier: GPL-2.0-or-later
// Damages a job_state for the tests.
//   spoil FILE JOBID EDIT...   each EDIT is PATH=NUMBER, PATH:TEXT, or PATH alone to clear a field
//   spoil FILE --seed N        a few faults of any kind, the same for the same seed
#include "lib/file.h"
#include "validator/codec/editor.h"
#include "validator/state/job_reader.h"

static uint64_t random_state;

static uint64_t random_below(uint64_t limit)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (random_state >> 33) % limit;
}

static bool apply(struct editor *editor, const char *edit)
{
    AUTO_FREE char *name = xstrndup(edit, strcspn(edit, "=:"));
    const struct field_path path = field_path_of(name);
    const char *value = edit + strlen(name);
    if (*value == '=')
        return editor_set(editor, &path, strtoull(value + 1, NULL, 0));
    return *value ? editor_set_string(editor, &path, value + 1) : editor_clear(editor, &path);
}

static void spoil_any_field(struct editor *editor)
{
    static const uint64_t values[] = {0, 1, 2, 7, 0x8000, NO_VAL16, NO_VAL, UINT64_MAX};
    const struct node *root = editor->tree->nodes.items;
    const struct field_path path = editor_path(editor, root + 1 + random_below(root->descendants));
    if (!editor_set(editor, &path, values[random_below(ARRAY_SIZE(values))]))
        editor_clear(editor, &path);
}

static void spoil_bytes(struct strbuf *file)
{
    const size_t start = random_below(file->length);
    const size_t length = MIN(1 + random_below(2048), file->length - start);
    const uint64_t kind = random_below(6);
    if (kind == 0)
        strbuf_truncate(file, MAX(start, file->length / 2));
    for (size_t i = start; kind >= 1 && kind <= 3 && i < start + length; i++)
        file->data[i] = (char)(kind == 1 ? random_below(256) : 0);
}

static int fail(const char *what)
{
    fprintf(stderr, "spoil: %s\n", what);
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    struct error error;
    if (argc < 4)
        return fail("usage: spoil FILE JOBID EDIT... | spoil FILE --seed N");
    const bool is_random = strcmp(argv[2], "--seed") == 0;
    random_state = strtoull(argv[3], NULL, 10);
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    AUTO(job_reader_close) struct job_reader reader = {0};
    if (state_file_open(&file, AT_FDCWD, argv[1], &kind_job_state, &error) != OPEN_OK ||
        job_reader_open(&reader, &file, &error) < 0)
        return fail(error.text);
    AUTO(editor_close) struct editor editor;
    editor_open(&editor, kind_job_state.record, file.release);
    AUTO_STRBUF struct strbuf out = {0};
    strbuf_append(&out, window_bytes(&file.window, 0, file.records_start, &(size_t){0}, NULL),
                  file.records_start);

    bool has_edited = is_random;
    while (job_reader_next(&reader, NULL) == JOB_READ_JOB) {
        editor_load(&editor, reader.record.bytes, reader.record.length);
        for (uint64_t faults = is_random ? random_below(8) : 0; faults > 0; faults--)
            spoil_any_field(&editor);
        for (int i = 3; !is_random && reader.job.job_id == strtoul(argv[2], NULL, 10) && i < argc;
             i++)
            if (!(has_edited = apply(&editor, argv[i])))
                return fail(argv[i]);
        strbuf_append(&out, editor.bytes.data, editor.bytes.length);
    }
    if (is_random)
        spoil_bytes(&out);
    if (!has_edited)
        return fail("there is no such job");
    AUTO_CLOSE int fd = open(argv[1], O_WRONLY | O_TRUNC | O_CLOEXEC);
    return fd < 0 || file_write_all(fd, out.data, out.length) < 0 ? fail("cannot write") : 0;
}
