// SPDX-License-Identifier: GPL-2.0-or-later
// Any bytes as any state file, through the checks, the reports, the dump and a conversion. The
// input's first line names the kind.
#include <fcntl.h>

#include "tests/fuzz/fuzz.h"
#include "validator/checks/run/run.h"
#include "validator/codec/editor.h"
#include "validator/convert/converter.h"
#include "validator/layouts/facts.h"
#include "validator/report/fields.h"
#include "validator/report/report.h"
#include "validator/state/record_reader.h"

static void check_and_report(FILE *out, const struct subject *subject)
{
    AUTO(check_free) struct check check = {0};
    check_run(&check, subject);
    report_text(out, &check, false);
    report_json(out, &check);
}

static void convert_record(const struct state_file *file, const struct tree *tree)
{
    const enum release to =
        CONVERTS_SINCE + (unsigned)(file->window.file_size % (RELEASE_NEWEST - CONVERTS_SINCE + 1));
    if (file->release < CONVERTS_SINCE || file->release == to)
        return;
    const struct passage passage = {file->release, to, SELECT_CONS_TRES,
                                    &(struct inventory){.nodes_saved = 0}};
    AUTO(converter_close) struct converter converter;
    AUTO(editor_close) struct editor result;
    converter_open(&converter, file->kind->record, &passage);
    editor_open(&result, file->kind->record, to);
    require(converter_run(&converter, tree, NULL) < 0 ||
            editor_load(&result, converter.result.data, converter.result.length));
}

static void dump_first_record(FILE *out, const struct subject *subject)
{
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    if (state_file_open(&file, AT_FDCWD, subject->path, subject->lone_kind, NULL) != OPEN_OK)
        return;
    AUTO(record_reader_close) struct record_reader reader = record_reader_open(&file, NULL);
    if (!record_reader_next(&reader, NULL))
        return;
    // What the quick walk accepts, the full walk must, to the same byte.
    const struct tree *tree = record_reader_tree(&reader);
    require(tree && tree->nodes.items->end == reader.record.length);
    AUTO_JSON json_object *record = json_new_object();
    fields_add_json(record, tree, false);
    fields_print(out, tree, reader.record.offset, false);
    convert_record(&file, tree);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static FILE *out;
    if (!out)
        out = fopen("/dev/null", "we");
    const uint8_t *newline = memchr(bytes, '\n', length);
    if (!newline)
        return 0;
    const size_t name_length = (size_t)(newline - bytes);
    AUTO_FREE char *name = xstrndup((const char *)bytes, name_length);
    AUTO_FREE char *path = xstrdup(fuzz_file(newline + 1, length - name_length - 1));
    struct subject subject = {
        .path = path, .directory = -1, .lone_kind = state_kind_from_name(name)};
    if (!subject.lone_kind)
        return 0;
    if (length % 2)
        subject.target =
            target_any_patch(RELEASE_OLDEST + length % (RELEASE_NEWEST - RELEASE_OLDEST + 1));
    check_and_report(out, &subject);
    dump_first_record(out, &subject);
    return 0;
}
