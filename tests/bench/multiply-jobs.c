// SPDX-License-Identifier: GPL-2.0-or-later
// Makes a large job_state out of the first job of a real one, with ids from 1 up.
//
//   multiply-jobs MODEL OUTPUT COUNT COMMENT_BYTES [JOB_DIRECTORY STATE_DIRECTORY]
//
// With the last two, each job also gets its own copy of a script and an environment.
#include "lib/file.h"
#include "lib/number.h"
#include "lib/term.h"
#include "validator/codec/editor.h"
#include "validator/layouts/fields.h"
#include "validator/state/job_directories.h"
#include "validator/state/job_reader.h"

static void put_big_endian(char *bytes, const struct node *node, uint64_t value)
{
    for (uint32_t at = node->end; at-- > node->start; value >>= 8)
        bytes[at] = (char)(value & 0xff);
}

static int write_header(FILE *out, struct state_file *model, uint32_t count, struct error *error)
{
    size_t available;
    const uint8_t *bytes = window_bytes(&model->window, 0, model->records_start, &available, error);
    if (!bytes)
        return -1;
    AUTO(editor_close) struct editor header = {0};
    editor_open(&header, model->kind->header, model->release);
    editor_load(&header, bytes + model->header_start, model->records_start - model->header_start);
    editor_set(&header, FIELD(job_header, job_id_sequence), count + 1);
    fwrite(bytes, 1, model->header_start, out);
    fwrite(header.bytes.data, 1, header.bytes.length, out);
    return 0;
}

static void write_jobs(FILE *out, const struct job_reader *reader, uint32_t count,
                       size_t comment_bytes)
{
    AUTO(editor_close) struct editor job = {0};
    editor_open(&job, reader->file->kind->record, reader->file->release);
    editor_load(&job, reader->record.bytes, reader->record.length);
    AUTO_FREE char *comment = memset(xcalloc(comment_bytes + 1, 1), 'x', comment_bytes);
    editor_set_string(&job, FIELD(job, comment), comment_bytes ? comment : NULL);
    const struct node *id = editor_find(&job, FIELD(job, job_id));
    const struct node *sluid = editor_find(&job, FIELD(job, sluid));
    for (uint32_t i = 1; i <= count; i++) {
        put_big_endian(job.bytes.data, id, i);
        if (sluid)
            put_big_endian(job.bytes.data, sluid, sluid->number + i);
        fwrite(job.bytes.data, 1, job.bytes.length, out);
    }
}

static int multiply(const char *from, const char *to, uint32_t count, size_t comment_bytes,
                    struct error *error)
{
    AUTO(state_file_close) struct state_file model = STATE_FILE_INIT;
    AUTO(job_reader_close) struct job_reader reader = {0};
    AUTO_FCLOSE FILE *out = fopen(to, "we");
    if (!out)
        return error_sys(error, "cannot create %s", to);
    if (state_file_open(&model, AT_FDCWD, from, &kind_job_state, error) != OPEN_OK ||
        job_reader_open(&reader, &model, error) < 0 || write_header(out, &model, count, error) < 0)
        return -1;
    if (job_reader_next(&reader, error) != JOB_READ_JOB)
        return error_set(error, "%s has no job", from);
    write_jobs(out, &reader, count, comment_bytes);
    return fflush(out) || ferror(out) ? error_sys(error, "cannot write %s", to) : 0;
}

static int copy_to_each_job(const char *from, const char *name, const char *state, uint32_t count,
                            struct error *error)
{
    size_t length;
    AUTO_FREE char *source = xasprintf("%s/%s", from, name);
    AUTO_FREE char *bytes = file_read(AT_FDCWD, source, 1 << 20, &length, error);
    for (uint32_t id = 1; bytes && id <= count; id++) {
        AUTO_FREE char *directory = xasprintf("%s/%s", state, job_directory_path(id, NULL).text);
        AUTO_FREE char *path = xasprintf("%s/%s", directory, name);
        if (file_make_directories(directory, 0700, error) < 0 ||
            file_replace(AT_FDCWD, path, bytes, length, 0600, false, error) < 0)
            return -1;
    }
    return bytes ? 0 : -1;
}

int main(int argc, char **argv)
{
    uint64_t count;
    uint64_t comment_bytes;
    if ((argc != 5 && argc != 7) || !number_parse(argv[3], INT32_MAX, &count) ||
        !number_parse(argv[4], INT32_MAX, &comment_bytes)) {
        term_message("usage: MODEL OUTPUT COUNT COMMENT_BYTES [JOB_DIRECTORY STATE_DIRECTORY]");
        return EXIT_FAILURE;
    }
    struct error error;
    if (multiply(argv[1], argv[2], (uint32_t)count, comment_bytes, &error) < 0 ||
        (argc == 7 &&
         (copy_to_each_job(argv[5], "script", argv[6], (uint32_t)count, &error) < 0 ||
          copy_to_each_job(argv[5], "environment", argv[6], (uint32_t)count, &error) < 0))) {
        term_message("%s", error.text);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
