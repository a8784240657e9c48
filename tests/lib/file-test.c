// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/cleanup.h"
#include "lib/file.h"
#include "tests/harness/unit.h"

static void enter_scratch(void)
{
    ck_assert_int_eq(chdir(unit_scratch_directory()), 0);
}

START_TEST(an_abandoned_draft_leaves_the_old_file_alone)
{
    ck_assert_int_eq(file_make_directories("a/b/", 0700, NULL), 0);
    ck_assert_int_eq(file_replace(AT_FDCWD, "a/b/f", "old", 3, 0640, true, NULL), 0);
    struct file_draft draft;
    ck_assert_int_eq(file_draft_open(&draft, AT_FDCWD, "a/b/f", 0600, NULL), 0);
    ck_assert_int_eq(file_write_all(draft.fd, "new", 3), 0);
    file_draft_close(&draft);

    AUTO_FREE char *text = file_read(AT_FDCWD, "a/b/f", 3, NULL, NULL);
    ck_assert_str_eq(text, "old");
    ck_assert_int_eq(unlink("a/b/f"), 0);
    ck_assert_int_eq(rmdir("a/b"), 0);
}
END_TEST

START_TEST(refuses_a_fifo_without_blocking)
{
    struct error error;
    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    ck_assert_ptr_null(file_read(AT_FDCWD, "pipe", 100, NULL, &error));
    ck_assert_str_eq(error.text, "pipe is a FIFO, not a regular file");
}
END_TEST

START_TEST(holds_a_file_of_unknown_size_to_the_limit)
{
    struct error error;
    ck_assert_ptr_null(file_read(AT_FDCWD, "/proc/self/status", 10, NULL, &error));
    ck_assert_str_eq(error.text, "/proc/self/status is larger than 10 bytes");
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_scratch, NULL);
    tcase_add_test(tests, an_abandoned_draft_leaves_the_old_file_alone);
    tcase_add_test(tests, refuses_a_fifo_without_blocking);
    tcase_add_test(tests, holds_a_file_of_unknown_size_to_the_limit);
}
