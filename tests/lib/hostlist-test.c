// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/slurm/hostlist.h"
#include "tests/harness/unit.h"

static bool collect(const char *host, void *context)
{
    strbuf_separate(context, " ");
    strbuf_puts(context, host);
    return true;
}

static const struct {
    const char *list;
    size_t count;
    const char *hosts;
} expansions[] = {
    {NULL, 0, ""},
    {"cn1", 1, "cn1"},
    {"cn[8-10,3] ,login", 5, "cn8 cn9 cn10 cn3 login"},
    {"cn[08-10]", 3, "cn08 cn09 cn10"},
    {"r[1-2]n[1,3]-ib", 4, "r1n1-ib r1n3-ib r2n1-ib r2n3-ib"},
    {"[1-2][5-6]", 4, "15 16 25 26"},
};

START_TEST(expands_in_order)
{
    AUTO_STRBUF struct strbuf hosts = {0};
    size_t count;
    ck_assert_int_eq(hostlist_each(expansions[_i].list, collect, &hosts, NULL), 0);
    ck_assert_str_eq(strbuf_text(&hosts), expansions[_i].hosts);
    ck_assert_int_eq(hostlist_count(expansions[_i].list, &count, NULL), 0);
    ck_assert_uint_eq(count, expansions[_i].count);
}
END_TEST

static const struct {
    const char *list;
    const char *reason;
} refusals[] = {
    {"cn[1-2", "malformed range"},      {"cn[2-1]", "malformed range"},
    {"cn[]", "malformed range"},        {"cn[1,[2]]", "malformed range"},
    {"cn1]", "a ] with no ["},          {"cn[0-99999999999]", "too many hosts"},
    {"a[1-9999]b[1-9999]", "too many"},
};

START_TEST(refuses_before_visiting)
{
    AUTO_STRBUF struct strbuf hosts = {0};
    struct error error;
    ck_assert_int_eq(hostlist_each(refusals[_i].list, collect, &hosts, &error), -1);
    ck_assert_ptr_nonnull(strstr(error.text, refusals[_i].reason));
    ck_assert_uint_eq(hosts.length, 0);
}
END_TEST

START_TEST(finds_whole_names_only)
{
    ck_assert(hostlist_contains("a,cn[01-12]", "cn07"));
    ck_assert(!hostlist_contains("a,cn[01-12]", "cn7"));
}
END_TEST

START_TEST(compresses)
{
    const char *const hosts[] = {"cn10", "gpu01", "cn9", "cn", "cn1", "gpu02", "cn9", "io7"};
    AUTO_STRBUF struct strbuf list = {0};
    hostlist_compress(&list, hosts, ARRAY_SIZE(hosts));
    ck_assert_str_eq(strbuf_text(&list), "cn,cn[1,9-10],gpu[01-02],io7");
}
END_TEST

static bool collect_short_span(const char *first, const char *last, size_t count, void *context)
{
    if (count > 4)
        return false;
    strbuf_separate(context, " ");
    strbuf_printf(context, "%s..%s", first, last);
    return true;
}

START_TEST(offers_ranges_of_one_width_and_then_their_halves)
{
    AUTO_STRBUF struct strbuf hosts = {0};
    ck_assert_int_eq(
        hostlist_each_span("cn[8-17],io,r[1-2]x", collect_short_span, collect, &hosts, NULL), 0);
    ck_assert_str_eq(strbuf_text(&hosts), "cn8..cn9 cn10..cn13 cn14..cn17 io r1x r2x");
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, offers_ranges_of_one_width_and_then_their_halves);
    tcase_add_loop_test(tests, expands_in_order, 0, ARRAY_SIZE(expansions));
    tcase_add_loop_test(tests, refuses_before_visiting, 0, ARRAY_SIZE(refusals));
    tcase_add_test(tests, finds_whole_names_only);
    tcase_add_test(tests, compresses);
}
