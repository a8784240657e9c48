// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/debug/core_pattern.h"
#include "tests/harness/unit.h"

static const struct core_values known = {
    .pid = 11,
    .tid = 12,
    .host_pid = 21,
    .host_tid = 22,
    .uid = 1000,
    .gid = 100,
    .signal = 6,
    .dump_mode = 1,
    .limit = UINT64_MAX,
    .host = "cn1",
    .thread_name = "omp/3",
    .executable = "/opt/a.out",
};

static const struct {
    struct core_pattern pattern;
    const char *name;
} expansions[] = {
    {{"core", false}, "core"},
    {{"core", true}, "core.11"},
    {{"", true}, ".11"},
    {{"core.%p", true}, "core.11"},
    {{"core.%P", true}, "core.21.11"},
    {{"100%%p", true}, "100%p.11"},
    {{"%p-%i-%P-%I", false}, "11-12-21-22"},
    {{"/cores/%u/%g/%s.%d.%c", false}, "/cores/1000/100/6.1.18446744073709551615"},
    {{"%h.%e.%f.%E", false}, "cn1.omp!3.a.out.!opt!a.out"},
    {{"core.%t.%C", false}, "core.*.*"},
    {{"a%zb%F%", false}, "ab"},
    {{"c*r?[e]\\", false}, "c\\*r\\?\\[e]\\\\"},
};

START_TEST(expands_as_the_kernel_does)
{
    AUTO_FREE char *name = core_pattern_expand(&expansions[_i].pattern, &known);
    ck_assert_str_eq(name, expansions[_i].name);
}
END_TEST

static const char *const thread_names[][2] = {
    {"", "!"},        {".", "!"},   {"..", "!."}, {"...", "..."},
    {"../x", "..!x"}, {"*", "\\*"}, {NULL, "*"},
};

START_TEST(a_chosen_name_cannot_leave_the_directory)
{
    struct core_values values = known;
    values.thread_name = thread_names[_i][0];
    AUTO_FREE char *name = core_pattern_expand(&(struct core_pattern){.text = "%e"}, &values);
    ck_assert_str_eq(name, thread_names[_i][1]);
}
END_TEST

static const struct {
    struct core_pattern pattern;
    const char *words;
} destinations[] = {
    {{"core", true}, "to files named core.%p in the working directory"},
    {{"/var/crash/%e", false}, "to files named /var/crash/%e"},
    {{"/srv/apport/core", false}, "to files named /srv/apport/core"},
    {{"", false}, "nowhere (core_pattern is \"\")"},
    {{"|/bin/false", false}, "nowhere (core_pattern is \"|/bin/false\")"},
    {{"|/usr/lib/systemd/systemd-coredump %P %u", false}, "to systemd-coredump"},
    {{"@@/run/systemd/coredump-kernel", false}, "to systemd-coredump"},
    {{"|/usr/share/apport/apport -p%p", false}, "to apport"},
    {{"|/usr/libexec/abrt-hook-ccpp %s %c", false}, "to ABRT"},
    {{"| /site/save %p", false}, "to /site/save %p"},
};

START_TEST(says_where_cores_go)
{
    AUTO_STRBUF struct strbuf words = {0};
    core_pattern_describe(&words, &destinations[_i].pattern);
    ck_assert_str_eq(words.data, destinations[_i].words);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, expands_as_the_kernel_does, 0, ARRAY_SIZE(expansions));
    tcase_add_loop_test(tests, a_chosen_name_cannot_leave_the_directory, 0,
                        ARRAY_SIZE(thread_names));
    tcase_add_loop_test(tests, says_where_cores_go, 0, ARRAY_SIZE(destinations));
}
