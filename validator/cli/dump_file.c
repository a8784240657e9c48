// SPDX-License-Identifier: GPL-2.0-or-later
// Shows any state file by its layout alone.
#include "lib/term.h"
#include "validator/cli/dump.h"
#include "validator/report/fields.h"
#include "validator/report/report.h"
#include "validator/state/record_reader.h"

// Null for an empty file, or if the header that was read at the opening cannot be read again.
static const struct tree *read_header(struct state_file *file, struct decoder *decoder)
{
    struct record record;
    if (window_decode(&file->window, decoder, file->header_start, NULL, &record, &file->fault,
                      NULL) != READ_OK)
        return NULL;
    return decoder_tree(decoder, record.bytes, record.length, &file->fault);
}

void dump_begin_json(struct json_stream *stream, struct state_file *file,
                     const struct dump_options *options)
{
    AUTO(decoder_release)
    struct decoder *decoder = decoder_new(file->kind->header, file->release, NULL);
    AUTO_JSON json_object *head = json_new_document(STATECHECK_SCHEMA_VERSION);
    json_set_text(head, "kind", file->kind->name);
    json_set_text(head, "release", file->release ? release_name(file->release) : NULL);
    const struct tree *header = read_header(file, decoder);
    if (header)
        fields_add_json(head, header, options->redact);
    json_stream_begin(stream, stdout, head,
                      file->kind->records_name ? file->kind->records_name : "records");
}

static void print_header(struct state_file *file, const struct dump_options *options)
{
    AUTO(decoder_release)
    struct decoder *decoder = decoder_new(file->kind->header, file->release, NULL);
    printf("%s%s%s\n", file->kind->name, file->release ? ", saved by Slurm " : "",
           file->release ? release_name(file->release) : "");
    const struct tree *header = read_header(file, decoder);
    if (header)
        fields_print(stdout, header, file->header_start, options->redact);
}

enum verdict dump_file(struct state_file *file, const struct dump_options *options)
{
    struct json_stream stream;
    if (options->as_json)
        dump_begin_json(&stream, file, options);
    else
        print_header(file, options);

    AUTO(record_reader_close) struct record_reader reader = record_reader_open(file, NULL);
    while (record_reader_next(&reader, NULL)) {
        const struct tree *tree = record_reader_tree(&reader);
        if (options->as_json) {
            json_object *record = json_new_object();
            fields_add_json(record, tree, options->redact);
            json_stream_add(&stream, record);
        } else {
            printf("\n%s[%zu]\n", file->kind->records_name, reader.count - 1);
            fields_print(stdout, tree, reader.record.offset, options->redact);
        }
    }
    if (options->as_json)
        json_stream_end(&stream, NULL);
    if (reader.result == READ_OK)
        return VERDICT_OK;
    term_message("%s", reader.error.text);
    return reader.result == READ_DAMAGED ? VERDICT_CRITICAL : VERDICT_UNKNOWN;
}
