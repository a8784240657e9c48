// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/file.h"
#include "tests/harness/unit.h"
#include "validator/codec/editor.h"
#include "validator/convert/converter.h"
#include "validator/layouts/facts.h"
#include "validator/layouts/job_layouts.h"
#include "validator/state/job_reader.h"

struct search {
    const char *path;
    bool is_found;
};

static void *look_at_path(void *context, const char *path, const struct field *from,
                          const struct field *to)
{
    (void)from, (void)to;
    struct search *search = context;
    search->is_found |= strcmp(path, search->path) == 0;
    return NULL;
}

static bool has_field(const struct field_change *change, enum release release)
{
    struct search search = {.path = change->path};
    AUTO(translator_release)
    struct translator *translator =
        translator_new(change->layout, release, release, look_at_path, NULL, &search);
    return search.is_found;
}

START_TEST(each_change_names_a_field_of_its_two_releases)
{
    const enum release release = (enum release)_i;
    ck_assert_msg(step_changes(release), "there is no step to %s", release_name(release));
    for (const struct field_change *change = step_changes(release); change->layout; change++)
        ck_assert_msg(has_field(change, release - 1) || has_field(change, release),
                      "the step to %s names %s", release_name(release), change->path);
    for (const struct field_change *change = changes_of_any_step; change->layout; change++)
        ck_assert_msg(has_field(change, RELEASE_NEWEST), "%s", change->path);
}
END_TEST

// Any record that decodes must become exactly one record, whatever its values are.
START_TEST(a_spoiled_record_converts_to_one_that_decodes)
{
    const enum release from = (enum release)_i;
    unsigned seed = from;
    AUTO_FREE char *path = xasprintf("%s/tests/data/extras/%s/features/state/job_state",
                                     getenv("BUILD_DIR"), release_name(from));
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    ck_assert_int_eq(state_file_open(&file, AT_FDCWD, path, &kind_job_state, NULL), OPEN_OK);
    AUTO(editor_close) struct editor before;
    editor_open(&before, layout_job, from);
    size_t converted = 0;
    for (enum release to = CONVERTS_SINCE; to <= RELEASE_NEWEST; to++) {
        const struct passage passage = {from, to, SELECT_CONS_TRES,
                                        &(struct inventory){.nodes_saved = 0}};
        AUTO(converter_close) struct converter converter;
        AUTO(editor_close) struct editor after;
        AUTO(job_reader_close) struct job_reader reader = {0};
        converter_open(&converter, layout_job, &passage);
        editor_open(&after, layout_job, to);
        ck_assert_int_eq(job_reader_open(&reader, &file, NULL), 0);
        while (to != from && job_reader_next(&reader, NULL) == JOB_READ_JOB) {
            AUTO_STRBUF struct strbuf bytes = {0};
            strbuf_append(&bytes, reader.record.bytes, reader.record.length);
            for (int round = 0; round < 40; round++) {
                char *const byte = &bytes.data[(size_t)rand_r(&seed) % bytes.length];
                const char was = TAKE(*byte, (char)rand_r(&seed));
                if (!editor_load(&before, bytes.data, bytes.length)) {
                    *byte = was;
                    continue;
                }
                if (converter_run(&converter, before.tree, NULL) < 0)
                    break;
                converted++;
                if (!editor_load(&after, converter.result.data, converter.result.length))
                    ck_abort_msg("job %u, to %s", reader.job.job_id, release_name(to));
            }
        }
    }
    ck_assert_uint_gt(converted, 1000);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_change_names_a_field_of_its_two_releases, CONVERTS_SINCE + 1,
                        RELEASE_NEWEST + 1);
    tcase_add_loop_test(tests, a_spoiled_record_converts_to_one_that_decodes, CONVERTS_SINCE,
                        RELEASE_NEWEST + 1);
}
