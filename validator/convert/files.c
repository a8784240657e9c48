// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/convert/files.h"

#include "lib/text.h"
#include "validator/convert/jobs.h"
#include "validator/layouts/facts.h"
#include "validator/state/empty_file.h"
#include "validator/state/record_reader.h"

static int convert_header(struct converter *converter, struct state_file *file,
                          struct strbuf *start, struct error *error)
{
    size_t available;
    const size_t length = file->records_start - file->header_start;
    const uint8_t *bytes =
        window_bytes(&file->window, file->header_start, length, &available, error);
    if (!bytes)
        return error_prefix(error, "%s", file->name);
    AUTO(decoder_release)
    struct decoder *decoder = decoder_new(file->kind->header, file->release, NULL);
    const struct tree *header = decoder_tree(decoder, bytes, length, &file->fault);
    if (!header)
        return state_file_describe(file, &file->fault, error);
    if (converter_run(converter, header, error) < 0)
        return error_prefix(error, "%s", file->name);
    empty_file_append_preamble(start, file->kind, converter->passage->to);
    strbuf_append(start, converter->result.data, converter->result.length);
    return 0;
}

static int convert_records(struct converter *converter, struct state_file *file, FILE *out,
                           struct error *error)
{
    AUTO(record_reader_close) struct record_reader reader = record_reader_open(file, NULL);
    while (record_reader_next(&reader, NULL)) {
        if (converter_run(converter, record_reader_tree(&reader), error) < 0)
            return error_prefix(error, "%s", file->name);
        fwrite(converter->result.data, 1, converter->result.length, out);
    }
    if (reader.result == READ_OK)
        return 0;
    *error = reader.error;
    return -1;
}

static void list_details(struct strbuf *list, const struct converter *converter)
{
    VECTOR_FOREACH(lost, &converter->losses) {
        if (lost->loss != LOSS_DETAIL)
            continue;
        strbuf_separate(list, ", ");
        strbuf_printf(list, "%s (in %zu record%s)", lost->what, lost->records,
                      text_plural(lost->records));
    }
}

static int convert_file(struct repair *repair, struct state_file *file,
                        const struct passage *passage, struct error *error)
{
    const struct state_kind *kind = file->kind;
    AUTO(converter_close) struct converter header = {0};
    AUTO(converter_close) struct converter records = {0};
    AUTO_STRBUF struct strbuf start = {0};
    converter_open(&header, kind->header, passage);
    if (convert_header(&header, file, &start, error) < 0 ||
        workspace_begin(&repair->workspace, error) < 0)
        return -1;
    FILE *const out = repair->workspace.draft;
    fwrite(start.data, 1, start.length, out);
    if (kind->record) {
        converter_open(&records, kind->record, passage);
        if ((kind == &kind_job_state ? convert_jobs(repair, &records, file, &start, error)
                                     : convert_records(&records, file, out, error)) < 0)
            return -1;
    }

    AUTO_STRBUF struct strbuf details = {0};
    list_details(&details, &header);
    list_details(&details, &records);
    if (details.length)
        plan_add_note(&repair->plan, "values-dropped",
                      "Slurm %s has no place for these values of %s, so they are dropped: %s.",
                      release_name(passage->to), kind->name, details.data);
    plan_change_file(&repair->plan, kind);
    return workspace_commit(&repair->workspace, kind, error);
}

int convert_files(struct repair *repair, struct passage *passage, struct error *error)
{
    for (const struct state_kind *const *kind = state_kinds; *kind; kind++) {
        if ((*kind)->preamble == PREAMBLE_NONE)
            continue;
        AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
        const enum open_result result =
            state_file_open(&file, repair->subject->directory, (*kind)->name, *kind, error);
        if (result == OPEN_MISSING || (result == OPEN_OK && file.release == passage->to))
            continue;
        if (result != OPEN_OK)
            return -1;
        if (file.release < CONVERTS_SINCE)
            return error_set(error,
                             "Slurm %s saved %s, and convert starts at %s. Upgrade to %s with "
                             "Slurm itself first",
                             release_name(file.release), file.name, release_name(CONVERTS_SINCE),
                             release_name(CONVERTS_SINCE));
        passage->from = file.release;
        if (convert_file(repair, &file, passage, error) < 0)
            return -1;
    }
    return 0;
}
