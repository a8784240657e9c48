// SPDX-License-Identifier: GPL-2.0-or-later
// Shows any state file by its layout alone.
#include <inttypes.h>

#include "lib/term.h"
#include "validator/cli/dump.h"
#include "validator/report/fields.h"
#include "validator/report/report.h"

// Null on failure, with *verdict set and the reason told.
static const struct tree *read_tree(struct state_file *file, struct decoder *decoder,
                                    uint64_t offset, enum verdict *verdict)
{
    struct error error;
    struct record record;
    const enum read_result result =
        window_decode(&file->window, decoder, offset, NULL, &record, &file->fault, &error);
    if (result == READ_OK)
        return decoder_tree(decoder, record.bytes, record.length, &file->fault);
    if (result == READ_DAMAGED)
        state_file_describe(file, &file->fault, &error);
    else
        error_prefix(&error, "%s", file->name);
    term_complain("%s", error.text);
    *verdict = result == READ_DAMAGED ? VERDICT_CRITICAL : VERDICT_UNKNOWN;
    return NULL;
}

void dump_begin_json(struct json_stream *stream, struct state_file *file,
                     const struct dump_options *options)
{
    AUTO(decoder_release)
    struct decoder *decoder = decoder_new(file->kind->header, file->release, NULL);
    AUTO_JSON json_object *head = json_new_document(STATECHECK_SCHEMA_VERSION);
    json_set_text(head, "kind", file->kind->name);
    json_set_text(head, "release", file->release ? release_name(file->release) : NULL);
    enum verdict unused;
    const struct tree *header = read_tree(file, decoder, file->header_start, &unused);
    if (header)
        fields_add_json(head, header, options->redact);
    json_stream_begin(stream, stdout, head,
                      file->kind->records_name ? file->kind->records_name : "records");
}

static void print_header(struct state_file *file, const struct dump_options *options,
                         enum verdict *verdict)
{
    AUTO(decoder_release)
    struct decoder *decoder = decoder_new(file->kind->header, file->release, NULL);
    printf("%s%s%s\n", file->kind->name, file->release ? ", saved by Slurm " : "",
           file->release ? release_name(file->release) : "");
    const struct tree *header = read_tree(file, decoder, file->header_start, verdict);
    if (header)
        fields_print(stdout, header, file->header_start, options->redact);
}

enum verdict dump_file(struct state_file *file, const struct dump_options *options)
{
    enum verdict verdict = VERDICT_OK;
    struct json_stream stream;
    if (options->as_json)
        dump_begin_json(&stream, file, options);
    else
        print_header(file, options, &verdict);

    AUTO(decoder_release)
    struct decoder *decoder =
        file->kind->record ? decoder_new(file->kind->record, file->release, NULL) : NULL;
    const struct tree *tree;
    for (uint64_t offset = file->records_start, index = 0;
         decoder && offset < file->window.file_size &&
         (tree = read_tree(file, decoder, offset, &verdict));
         offset += tree->nodes.items->end, index++) {
        if (options->as_json) {
            json_object *record = json_new_object();
            fields_add_json(record, tree, options->redact);
            json_stream_add(&stream, record);
        } else {
            printf("\n%s[%" PRIu64 "]\n", file->kind->records_name, index);
            fields_print(stdout, tree, offset, options->redact);
        }
    }
    if (options->as_json)
        json_stream_end(&stream, NULL);
    return verdict;
}
