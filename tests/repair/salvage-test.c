// SPDX-License-Identifier: GPL-2.0-or-later
// Finding the next true record after damage.
#include <sys/mman.h>

#include "lib/file.h"
#include "tests/harness/unit.h"
#include "validator/codec/editor.h"
#include "validator/layouts/fields.h"
#include "validator/state/job_reader.h"

struct span {
    size_t start;
    size_t end;
};

typedef VECTOR(struct span) spans;

static void spans_free(spans *list)
{
    VECTOR_FREE(list);
}

static struct strbuf real_state(int release)
{
    AUTO_FREE char *path =
        xasprintf("%s/tests/data/%s/%s/basic/state/job_state", getenv("BUILD_DIR"),
                  release_is_provisional((enum release)release) ? "extras" : "corpus",
                  release_name((enum release)release));
    struct strbuf bytes = {0};
    bytes.data = file_read(AT_FDCWD, path, 1 << 20, &bytes.length, NULL);
    ck_assert_ptr_nonnull(bytes.data);
    bytes.capacity = bytes.length + 1;
    return bytes;
}

// Also gives the work that salvage charged for, if `spent` is not null.
static spans read_records(const struct strbuf *bytes, uint64_t *spent)
{
    AUTO_CLOSE int fd = memfd_create("job_state", 0);
    ck_assert_int_eq(file_write_all(fd, bytes->data, bytes->length), 0);
    AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    AUTO(job_reader_close) struct job_reader reader = {0};
    ck_assert_int_eq(state_file_open(&file, AT_FDCWD, path, &kind_job_state, NULL), OPEN_OK);
    ck_assert_int_eq(job_reader_open(&reader, &file, NULL), 0);
    spans found = {0};
    for (enum job_event event; (event = job_reader_next(&reader, NULL)) > JOB_READ_END;)
        if (event == JOB_READ_JOB)
            VECTOR_PUSH(&found, (struct span){reader.job.offset, reader.next});
    if (spent)
        *spent = reader.salvage.spent;
    return found;
}

static bool has_start(const spans *list, size_t start)
{
    VECTOR_FOREACH(span, list)
        if (span->start == start)
            return true;
    return false;
}

static void assert_hole_costs_no_more(const struct strbuf *whole, const spans *records,
                                      struct span hole, bool is_noise)
{
    AUTO_STRBUF struct strbuf bytes = {0};
    strbuf_append(&bytes, whole->data, whole->length);
    for (size_t i = hole.start; i < MIN(hole.end, bytes.length); i++)
        bytes.data[i] = (char)(is_noise ? (i * 2654435761U) >> 13 : 0);
    AUTO(spans_free) spans found = read_records(&bytes, NULL);
    VECTOR_FOREACH(record, records)
        if (record->end <= hole.start || record->start >= hole.end)
            ck_assert_msg(has_start(&found, record->start), "a hole at %zu costs the record at %zu",
                          hole.start, record->start);
    VECTOR_FOREACH(record, &found)
        if (record->start >= hole.end)
            ck_assert_msg(has_start(records, record->start), "a hole at %zu makes a record at %zu",
                          hole.start, record->start);
}

START_TEST(a_hole_costs_only_the_records_that_it_overlaps)
{
    AUTO_STRBUF struct strbuf whole = real_state(_i);
    AUTO(spans_free) spans records = read_records(&whole, NULL);
    const char *chosen = getenv("HOLE_STRIDE");
    const size_t stride = chosen ? strtoul(chosen, NULL, 10) : 509;
    for (size_t at = records.items->start; at < whole.length; at += stride) {
        assert_hole_costs_no_more(&whole, &records, (struct span){at, at + 512}, false);
        assert_hole_costs_no_more(&whole, &records, (struct span){at, at + 100}, true);
    }
}
END_TEST

START_TEST(one_record_between_two_holes_is_found)
{
    AUTO_STRBUF struct strbuf bytes = real_state(_i);
    AUTO(spans_free) spans records = read_records(&bytes, NULL);
    for (size_t i = 1; i < records.count; i += 2)
        memset(bytes.data + records.items[i].start, 0xff, 200);
    AUTO(spans_free) spans found = read_records(&bytes, NULL);
    ck_assert_uint_eq(found.count, records.count / 2);
    for (size_t i = 0; i < found.count; i++)
        ck_assert_uint_eq(found.items[i].start, records.items[2 * i].start);
}
END_TEST

START_TEST(records_inside_a_comment_do_not_pass)
{
    AUTO_STRBUF struct strbuf whole = real_state(_i);
    AUTO(spans_free) spans records = read_records(&whole, NULL);
    const struct span host = records.items[0];
    const struct span quoted = {records.items[1].start, records.items[2].end};
    AUTO(editor_close) struct editor editor;
    editor_open(&editor, kind_job_state.record, (enum release)_i);
    ck_assert(editor_load(&editor, whole.data + host.start, host.end - host.start));
    AUTO_FREE char *comment = xasprintf("%*s", (int)(quoted.end - quoted.start + 20), "");
    ck_assert(editor_set_string(&editor, FIELD(job, comment), comment));
    memcpy(editor.bytes.data + editor_find(&editor, FIELD(job, comment))->start + 14,
           whole.data + quoted.start, quoted.end - quoted.start);
    memset(editor.bytes.data, 0xff, 24);

    AUTO_STRBUF struct strbuf bytes = {0};
    strbuf_append(&bytes, whole.data, host.start);
    strbuf_append(&bytes, editor.bytes.data, editor.bytes.length);
    strbuf_append(&bytes, whole.data + host.end, whole.length - host.end);
    AUTO(spans_free) spans found = read_records(&bytes, NULL);
    ck_assert_uint_eq(found.count, records.count - 1);
    ck_assert_uint_eq(found.items->start, host.start + editor.bytes.length);
}
END_TEST

// Each copy of the bait is the start of a record whose list runs on through all the later copies.
START_TEST(bait_for_long_trials_costs_no_more_than_its_size)
{
    AUTO_STRBUF struct strbuf whole = real_state(_i);
    AUTO(spans_free) spans records = read_records(&whole, NULL);
    ck_assert_ptr_nonnull(records.items);
    const struct span first = records.items[0];
    AUTO(editor_close) struct editor editor;
    editor_open(&editor, kind_job_state.record, (enum release)_i);
    ck_assert(editor_load(&editor, whole.data + first.start, first.end - first.start));
    const uint32_t head = editor_find(&editor, FIELD(job, spank_job_env))->start;
    // The list's count, then the length of a string that takes in the next copy's head and count.
    const uint32_t tail[] = {htobe32(1 << 12), htobe32(head + 4)};

    AUTO_STRBUF struct strbuf bytes = {0};
    strbuf_append(&bytes, whole.data, first.start);
    while (bytes.length < 512 << 10) {
        strbuf_append(&bytes, editor.bytes.data, head);
        strbuf_append(&bytes, tail, sizeof tail);
    }
    strbuf_append(&bytes, whole.data + first.start, whole.length - first.start);
    uint64_t spent;
    AUTO(spans_free) spans found = read_records(&bytes, &spent);
    ck_assert_uint_eq(found.count, records.count);
    ck_assert_uint_gt(spent, 0);
    ck_assert_uint_le(spent, (64 << 20) + 16 * bytes.length);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    const int end = RELEASE_NEWEST + 1;
    tcase_add_loop_test(tests, a_hole_costs_only_the_records_that_it_overlaps, RELEASE_OLDEST, end);
    tcase_add_loop_test(tests, one_record_between_two_holes_is_found, RELEASE_OLDEST, end);
    tcase_add_loop_test(tests, records_inside_a_comment_do_not_pass, RELEASE_OLDEST, end);
    tcase_add_loop_test(tests, bait_for_long_trials_costs_no_more_than_its_size, R22_05,
                        R22_05 + 1);
}
