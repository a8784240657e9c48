// SPDX-License-Identifier: GPL-2.0-or-later
// The editor, on the records that real controllers saved.
#include <fcntl.h>

#include "tests/harness/unit.h"
#include "validator/codec/editor.h"
#include "validator/state/job_reader.h"

// The editor is tested on paths that no other code names.
#define AT(text) (&(const struct field_path){text})

typedef void job_test(struct editor *editor, const struct editor *original, const struct job *job);

static void for_each_job(int release, job_test *test)
{
    AUTO_FREE char *path =
        xasprintf("%s/tests/data/%s/%s/basic/state/job_state", getenv("BUILD_DIR"),
                  release_is_provisional((enum release)release) ? "extras" : "corpus",
                  release_name((enum release)release));
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    ck_assert_int_eq(state_file_open(&file, AT_FDCWD, path, &kind_job_state, NULL), OPEN_OK);
    AUTO(job_reader_close) struct job_reader reader = {0};
    ck_assert_int_eq(job_reader_open(&reader, &file, NULL), 0);
    AUTO(editor_close) struct editor editor;
    AUTO(editor_close) struct editor original;
    editor_open(&editor, file.kind->record, file.release);
    editor_open(&original, file.kind->record, file.release);
    int count = 0;
    for (; job_reader_next(&reader, NULL) == JOB_READ_JOB; count++) {
        ck_assert(editor_load(&editor, reader.record.bytes, reader.record.length));
        ck_assert(editor_load(&original, reader.record.bytes, reader.record.length));
        test(&editor, &original, &reader.job);
    }
    ck_assert_int_eq(count, 18);
}

static bool is_same(const struct editor *a, const struct editor *b)
{
    return a->bytes.length == b->bytes.length &&
           memcmp(a->bytes.data, b->bytes.data, a->bytes.length) == 0;
}

static void clear_and_copy_back(struct editor *editor, const struct editor *original,
                                const struct job *job)
{
    if (job->steps.count < 3)
        return;
    const struct node *root = original->tree->nodes.items;
    for (const struct node *node = root + 1; node <= root + root->descendants; node++) {
        const struct field_path path = editor_path(original, node);
        ck_assert_ptr_eq(editor_find(original, &path), node);
        // Other fields hang on numbers, and a removed element has no place to go back to.
        if (node->field->wire <= WIRE_DOUBLE || path.text[strlen(path.text) - 1] == ']')
            continue;
        ck_assert_int_eq(editor_clear(editor, &path), !is_same(editor, original));
        editor_copy(editor, &path, original);
        ck_assert_msg(is_same(editor, original), "%s", path.text);
    }
}

START_TEST(an_edit_touches_only_its_field)
{
    for_each_job(_i, clear_and_copy_back);
}
END_TEST

static void flip_completing(struct editor *editor, const struct editor *original,
                            const struct job *job)
{
    ck_assert(editor_set(editor, AT("job_state"), job->job_state ^ JOB_FLAG_COMPLETING));
    ck_assert_int_eq(!editor_find(editor, AT("nodes_completing")), job_is_completing(job));
    ck_assert(editor_set(editor, AT("job_state"), job->job_state));
    editor_set_string(editor, AT("nodes_completing"), job->nodes_completing);
    ck_assert(is_same(editor, original));
}

START_TEST(a_conditional_field_follows_its_condition)
{
    for_each_job(_i, flip_completing);
}
END_TEST

static void change_framing(struct editor *editor, const struct editor *original,
                           const struct job *job)
{
    ck_assert(editor_add(editor, AT("steps")));
    ck_assert_uint_eq(editor_number(editor, AT("steps")), job->steps.count + 1);
    const struct field_path *last = FIELD_IN(AT("steps"), job->steps.count, NULL);
    ck_assert(editor_clear(editor, last));
    ck_assert(is_same(editor, original));

    ck_assert(editor_clear(editor, AT("details")));
    ck_assert_ptr_null(editor_find(editor, AT("details.requeue")));
    ck_assert(editor_add(editor, AT("details")));
    ck_assert(editor_add(editor, AT("details.multi_core")));
    ck_assert_ptr_nonnull(editor_find(editor, AT("details.multi_core.threads_per_core")));

    if (editor_set(editor, AT("steps[0].layout.node_cnt"), 5)) {
        ck_assert_uint_eq(editor_number(editor, AT("steps[0].layout.task_ids")), 5);
        ck_assert(!editor_set(editor, AT("steps[0].layout.node_cnt"), NO_VAL));
    }
}

START_TEST(counts_flags_and_markers_follow_what_they_frame)
{
    for_each_job(_i, change_framing);
}
END_TEST

START_TEST(values_read_back_and_bad_edits_do_nothing)
{
    AUTO(editor_close) struct editor editor;
    editor_open(&editor, kind_job_state.record, (enum release)_i);
    editor_load_empty(&editor);
    ck_assert(editor_add(&editor, AT("resources")));
    ck_assert(editor_set_array(&editor, AT("resources.cpus"), (const uint64_t[]){3, 4}, 2));
    ck_assert(editor_set_bitmap(&editor, AT("resources.core_bitmap"), 8, "0x13"));
    ck_assert(!editor_set_bitmap(&editor, AT("resources.core_bitmap"), 2, "0xFF"));
    ck_assert(!editor_set_string(&editor, AT("job_id"), "text"));
    ck_assert(!editor_set(&editor, AT("no_such_field"), 1));
    const struct wire_array cpus =
        tree_array(editor.tree, editor_find(&editor, AT("resources.cpus")));
    const struct wire_bitmap cores =
        tree_bitmap(editor.tree, editor_find(&editor, AT("resources.core_bitmap")));
    ck_assert_uint_eq(wire_array_sum(&cpus), 7);
    ck_assert_uint_eq(wire_bitmap_count(&cores), 3);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    const int end = RELEASE_NEWEST + 1;
    tcase_add_loop_test(tests, an_edit_touches_only_its_field, RELEASE_OLDEST, end);
    tcase_add_loop_test(tests, a_conditional_field_follows_its_condition, RELEASE_OLDEST, end);
    tcase_add_loop_test(tests, counts_flags_and_markers_follow_what_they_frame, RELEASE_OLDEST,
                        end);
    tcase_add_loop_test(tests, values_read_back_and_bad_edits_do_nothing, RELEASE_OLDEST, end);
}
