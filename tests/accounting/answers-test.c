// SPDX-License-Identifier: GPL-2.0-or-later
// Seeded lists of associations, in sacctmgr's form.
#include "lib/strbuf.h"
#include "tests/harness/unit.h"
#include "validator/site/slurmdbd.h"

enum {
    SEEDS = 50,
    ROWS = 200,
    STRIDE = 7919, // a prime, so that the ids are distinct and out of order
};

static uint32_t id_of(unsigned seed, unsigned row)
{
    return (seed + row * STRIDE) % 100003 + 1;
}

static struct strbuf listing(unsigned seed)
{
    struct strbuf text = {0};
    for (unsigned row = 0; row < ROWS; row++)
        strbuf_printf(&text, "%u|account %u|user%u|normal,q%u\n", id_of(seed, row), row % 9, row,
                      row);
    return text;
}

START_TEST(finds_each_row_by_id_and_by_name)
{
    AUTO(slurmdbd_free) struct slurmdbd slurmdbd = {0};
    ck_assert_int_eq(slurmdbd_read_associations(&slurmdbd, listing((unsigned)_i).data, NULL), 0);
    for (unsigned row = 0; row < ROWS; row++) {
        AUTO_FREE char *account = xasprintf("ACCOUNT %u", row % 9);
        AUTO_FREE char *user = xasprintf("user%u", row);
        const uint32_t id = id_of((unsigned)_i, row);
        ck_assert_str_eq(slurmdbd_association(&slurmdbd, id)->user, user);
        ck_assert_uint_eq(slurmdbd_association_named(&slurmdbd, account, user)->id, id);
    }
    ck_assert_ptr_null(slurmdbd_association(&slurmdbd, 0));
}
END_TEST

// A name that holds the separator would shift the columns, and a job would then seem to lack its
// QOS.
START_TEST(refuses_a_stray_separator)
{
    unsigned seed = (unsigned)_i;
    struct strbuf text = listing(seed);
    char *place = text.data + (size_t)rand_r(&seed) % text.length;
    *place = *place == '|' ? 'x' : '|';
    struct error error = {0};
    AUTO(slurmdbd_free) struct slurmdbd slurmdbd = {0};
    ck_assert_int_eq(slurmdbd_read_associations(&slurmdbd, text.data, &error), -1);
    ck_assert_ptr_nonnull(strstr(error.text, "cannot be read"));
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, finds_each_row_by_id_and_by_name, 0, SEEDS);
    tcase_add_loop_test(tests, refuses_a_stray_separator, 0, SEEDS);
}
