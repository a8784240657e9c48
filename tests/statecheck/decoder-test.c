// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/cleanup.h"
#include "lib/file.h"
#include "tests/harness/unit.h"
#include "validator/findings/catalog.h"
#include "validator/layouts/fields.h"
#include "validator/layouts/job_layouts.h"
#include "validator/report/fields.h"
#include "validator/state/job_names.h"
#include "validator/state/job_reader.h"

static void open_corpus(enum release release, struct state_file *file, struct job_reader *reader)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/tests/data/%s/%s/basic/state/job_state", getenv("BUILD_DIR"),
             release_is_provisional(release) ? "extras" : "corpus", release_name(release));
    ck_assert_int_eq(state_file_open(file, AT_FDCWD, path, &kind_job_state, NULL), OPEN_OK);
    ck_assert_int_eq(job_reader_open(reader, file, NULL), 0);
}

// The copy is exactly as long as the decoder is told, so that ASan sees any read past it.
static void expect_to_run_out(struct decoder *decoder, const struct record *record, size_t kept)
{
    AUTO_FREE uint8_t *bytes = memcpy(xcalloc(kept, 1), record->bytes, kept);
    struct job job;
    struct fault fault;
    size_t length;
    if (decoder_run(decoder, bytes, kept, &job, &length, &fault) || fault.needed <= kept ||
        fault.needed > record->length)
        ck_abort_msg("a cut at %zu of %zu bytes passed the quick walk", kept, record->length);
    if (decoder_tree(decoder, bytes, kept, &fault) || !fault.field[0] || fault.offset > kept)
        ck_abort_msg("a cut at %zu of %zu bytes was not named", kept, record->length);
}

START_TEST(every_cut_of_a_real_record_asks_for_more_and_names_a_field)
{
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    AUTO(job_reader_close) struct job_reader reader = {0};
    open_corpus((enum release)_i, &file, &reader);
    AUTO(decoder_release)
    struct decoder *decoder = decoder_new(layout_job, file.release, &job_view);
    while (job_reader_next(&reader, NULL) == JOB_READ_JOB && !reader.job.gres_allocated.count)
        continue;
    ck_assert_uint_gt(reader.job.steps.count, 0);
    for (size_t kept = 0; kept < reader.record.length; kept++)
        expect_to_run_out(decoder, &reader.record, kept);
}
END_TEST

START_TEST(the_quick_and_the_full_walk_agree)
{
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    AUTO(job_reader_close) struct job_reader reader = {0};
    open_corpus((enum release)_i, &file, &reader);
    while (job_reader_next(&reader, NULL) == JOB_READ_JOB) {
        const struct node *root = job_reader_tree(&reader)->nodes.items;
        ck_assert_uint_eq(root->end, reader.record.length);
        ck_assert_uint_eq(node_number(root, FIELD(job, job_id), 0), reader.job.job_id);
        ck_assert_uint_eq(node_number(root, FIELD(job, steps), 0), reader.job.steps.count);
        ck_assert_uint_eq(node_number(root, FIELD(job, resources_cpus), 0),
                          reader.job.resources.cpus.count);
    }
    ck_assert_uint_eq(reader.next, file.window.file_size);
}
END_TEST

START_TEST(the_quick_json_is_that_of_the_library)
{
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    AUTO(job_reader_close) struct job_reader reader = {0};
    AUTO_FREE char *path = xasprintf("%s/tests/data/extras/%s/features/state/job_state",
                                     getenv("BUILD_DIR"), release_name((enum release)_i));
    ck_assert_int_eq(state_file_open(&file, AT_FDCWD, path, &kind_job_state, NULL), OPEN_OK);
    ck_assert_int_eq(job_reader_open(&reader, &file, NULL), 0);
    while (job_reader_next(&reader, NULL) == JOB_READ_JOB) {
        for (int redact = 0; redact <= 1; redact++) {
            AUTO_JSON json_object *object = fields_job_json(&reader, redact);
            AUTO_STRBUF struct strbuf text = {0};
            fields_append_job_json(&text, &reader, redact);
            ck_assert_msg(strcmp(text.data, json_text(object)) == 0, "job %u", reader.job.job_id);
        }
    }
}
END_TEST

struct pair {
    LIST_OF(uint8_t) inner;
};

struct pairs {
    LIST_OF(struct pair) outer;
};

START_TEST(nested_lists_stay_whole_when_their_storage_grows)
{
    static const struct field byte[] = {U8(), END};
    static const struct field pair[] = {LIST(inner, byte, COUNT16), END};
    static const struct field pairs[] = {LIST(outer, pair, COUNT16), END};
    static const struct field_path inner = {"inner"};
    static const struct field_path outer = {"outer"};
    static const struct field_path element = {""};
    static const struct binding byte_bindings[] = {BIND_VALUE(uint8_t, &element), BIND_END};
    static const struct view byte_view = {1, byte_bindings};
    static const struct binding pair_bindings[] = {
        BIND_LIST(struct pair, inner, &inner, &byte_view), BIND_END};
    static const struct view pair_view = {sizeof(struct pair), pair_bindings};
    static const struct binding bindings[] = {BIND_LIST(struct pairs, outer, &outer, &pair_view),
                                              BIND_END};
    static const struct view view = {sizeof(struct pairs), bindings};

    uint8_t bytes[2 + 200 * 3] = {0, 200};
    for (size_t i = 0; i < 200; i++)
        memcpy(bytes + 2 + i * 3, (uint8_t[]){0, 1, (uint8_t)i}, 3);
    AUTO(decoder_release) struct decoder *decoder = decoder_new(pairs, RELEASE_NEWEST, &view);
    struct pairs result;
    struct fault fault;
    size_t length;
    ck_assert(decoder_run(decoder, bytes, sizeof bytes, &result, &length, &fault));
    ck_assert_uint_eq(result.outer.count, 200);
    for (size_t i = 0; i < 200; i++)
        ck_assert_uint_eq(result.outer.items[i].inner.items[0], i);
}
END_TEST

static const struct {
    const char *tasks;
    const char *shown;
} arrays[] = {
    {"0x1E6", "9_[1-2,5-8]"},
    {"0xAAAAA", "9_[1-19:2]"},
    {"0x15", "9_[0,2,4]"},
};

START_TEST(waiting_tasks_are_named_as_squeue_names_them)
{
    const struct job job = {.array_job_id = 9,
                            .array = {.task_id_size = 32, .task_ids = arrays[_i].tasks}};
    AUTO_STRBUF struct strbuf name = {0};
    job_display_id(&name, &job);
    ck_assert_str_eq(name.data, arrays[_i].shown);
}
END_TEST

START_TEST(no_two_findings_share_a_code)
{
    for (size_t i = 0; i < FINDING_COUNT; i++)
        ck_assert_ptr_eq(catalog_find(catalog[i].code), &catalog[i]);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_cut_of_a_real_record_asks_for_more_and_names_a_field,
                        RELEASE_OLDEST, RELEASE_NEWEST + 1);
    tcase_add_loop_test(tests, the_quick_and_the_full_walk_agree, RELEASE_OLDEST,
                        RELEASE_NEWEST + 1);
    tcase_add_loop_test(tests, the_quick_json_is_that_of_the_library, RELEASE_OLDEST,
                        RELEASE_NEWEST + 1);
    tcase_add_test(tests, nested_lists_stay_whole_when_their_storage_grows);
    tcase_add_loop_test(tests, waiting_tasks_are_named_as_squeue_names_them, 0, ARRAY_SIZE(arrays));
    tcase_add_test(tests, no_two_findings_share_a_code);
}
