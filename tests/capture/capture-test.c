// SPDX-License-Identifier: GPL-2.0-or-later
#include <signal.h>
#include <string.h>

#include "spank/protocol/batch.h"
#include "spank/protocol/rank.h"
#include "spank/watcher/quota.h"
#include "spank/watcher/verdict.h"
#include "tests/harness/unit.h"

#define NOW 100000
#define HOUR 3600

START_TEST(a_bad_option_is_explained_and_changes_nothing)
{
    static const char *const bad[] = {"capture=ebpf", "capture",           "wait=601",
                                      "run_dir=here", "max_step_bytes=-1", "max_user_records="};
    struct capture_options options = capture_options_default;
    struct error error;
    for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
        ck_assert_int_eq(capture_options_apply(&options, bad[i], &error), -1);
        ck_assert_ptr_nonnull(strstr(error.text, bad[i]));
    }
    ck_assert_mem_eq(&options, &capture_options_default, sizeof options);
    ck_assert_int_eq(capture_options_apply(&options, "waiting=1", &error), 0);
    ck_assert_int_eq(capture_options_apply(&options, "max_node_bytes=1G", &error), 1);
    ck_assert_uint_eq(options.node.bytes, 1 << 30);
}
END_TEST

static struct capture_options scratch_options(void)
{
    struct capture_options options = capture_options_default;
    options.run_dir = unit_scratch_directory();
    return options;
}

// As a new step of the user's.
static struct usage take(const struct capture_options *options, uid_t uid, struct usage wanted,
                         int64_t now)
{
    return quota_take(&(struct quota){.options = options, .uid = uid}, wanted, now);
}

START_TEST(a_users_steps_share_a_cap_that_lifts_after_an_hour)
{
    struct capture_options options = scratch_options();
    options.user.records = 30;
    options.user.syslog_lines = 25;
    const struct usage twenty = {.records = 20, .syslog_lines = 20};
    ck_assert_uint_eq(take(&options, 1, twenty, NOW).records, 20);
    const struct usage rest = take(&options, 1, twenty, NOW);
    ck_assert_uint_eq(rest.records, 10);
    ck_assert_uint_eq(rest.syslog_lines, 5);
    ck_assert_uint_eq(take(&options, 1, twenty, NOW + HOUR - 1).records, 0);
    ck_assert_uint_eq(take(&options, 2, twenty, NOW + HOUR - 1).records, 20);
    ck_assert_uint_eq(take(&options, 1, twenty, NOW + HOUR).records, 20);
}
END_TEST

START_TEST(bytes_past_the_nodes_cap_leave_each_user_only_a_reserve)
{
    const struct capture_options options = scratch_options();
    const struct usage many = {.records = 100};
    take(&options, 1, (struct usage){.bytes = options.node.bytes}, NOW);
    ck_assert_uint_eq(take(&options, 1, many, NOW).records, 0);
    ck_assert_uint_eq(take(&options, 2, many, NOW).records, 16);
    ck_assert_uint_eq(take(&options, 2, many, NOW).records, 0);
}
END_TEST

START_TEST(helper_slots_are_capped_and_freed_by_closing)
{
    struct capture_options options = scratch_options();
    options.user.helpers = 1;
    options.node.helpers = 2;
    const struct quota users[] = {{&options, .uid = 1}, {&options, .uid = 2}, {&options, .uid = 3}};
    const int first = quota_take_helper_slot(&users[0]);
    ck_assert_int_ge(first, 0);
    ck_assert_int_eq(quota_take_helper_slot(&users[0]), -1);
    ck_assert_int_ge(quota_take_helper_slot(&users[1]), 0);
    ck_assert_int_eq(quota_take_helper_slot(&users[2]), -1);
    close(first);
    ck_assert_int_ge(quota_take_helper_slot(&users[2]), 0);
}
END_TEST

START_TEST(part_of_each_cap_is_kept_for_what_matters_and_for_new_sites)
{
    struct capture_options options = scratch_options();
    options.user.records = 80;
    struct quota quota = {.options = &options, .uid = 1};
    const struct {
        uint64_t site;
        bool matters;
        uint64_t granted;
    } storms[] = {{1, false, 40}, {1, true, 30}, {2, false, 8}, {3, true, 2}};
    for (size_t i = 0; i < ARRAY_SIZE(storms); i++) {
        uint64_t granted = 0;
        for (int attempt = 0; attempt < 100; attempt++)
            granted += quota_take_record(&quota, storms[i].site, storms[i].matters, NOW).records;
        ck_assert_uint_eq(granted, storms[i].granted);
    }
}
END_TEST

static bool is_crash(struct verdicts *verdicts, uint32_t pid, uint32_t parent_pid, int signal,
                     uint32_t origin, int64_t seconds)
{
    const struct crash crash = {.event = {.pid = pid,
                                          .parent_pid = parent_pid,
                                          .time_ns = seconds * 1000000000,
                                          .fatal.number = signal,
                                          .sender.origin = origin}};
    return verdict_is_crash(verdicts, &crash, seconds);
}

START_TEST(a_parents_signal_is_an_echo_only_soon_after_that_of_its_one_child)
{
    struct verdicts verdicts = {0};
    ck_assert(is_crash(&verdicts, 12, 11, SIGABRT, EVENT_FROM_SELF, NOW));
    ck_assert(!is_crash(&verdicts, 11, 10, SIGABRT, EVENT_FROM_SELF, NOW));
    ck_assert(is_crash(&verdicts, 10, 1, SIGABRT, EVENT_FROM_SELF, NOW + HOUR));

    ck_assert(is_crash(&verdicts, 21, 20, SIGSEGV, EVENT_FROM_UNKNOWN, NOW));
    ck_assert(is_crash(&verdicts, 22, 20, SIGSEGV, EVENT_FROM_UNKNOWN, NOW));
    ck_assert(is_crash(&verdicts, 20, 1, SIGSEGV, EVENT_FROM_UNKNOWN, NOW));
    verdict_forget_old(&verdicts, NOW + 2 * HOUR);
    ck_assert_uint_eq(verdicts.recent.count, 0);
    VECTOR_FREE(&verdicts.recent);
}
END_TEST

START_TEST(a_rank_is_read_only_from_whole_variables)
{
    static const char environment[] = "PMI_RANK=2\0LOCAL_RANK=1\0WORLD_SIZE=32\0RANK=17";
    ck_assert_uint_eq(rank_from_launcher(environment, sizeof environment), 17);
    for (size_t length = 0; length < sizeof environment; length++)
        ck_assert_uint_eq(rank_from_launcher(environment, length),
                          length < sizeof "PMI_RANK=2" ? EVENT_NONE : 2);
}
END_TEST

static struct strbuf make_batch(void)
{
    struct crash_files files = {.replies = -1};
    struct crash *crash = crash_new(EVENT_LAYER_BPF, 42);
    crash->executable =
        crash_files_add(&files, (struct crash_file){.path = xstrdup("/bin/odd"), .inode = 9});
    VECTOR_PUSH(&crash->mappings,
                (struct crash_mapping){{.start = 4096, .end = 8192}, crash->executable});
    crash_add_chunk(crash, EVENT_CHUNK_MEMORY, 1000, "abc", 3);
    struct strbuf bytes = {0};
    strbuf_append(&bytes, &(struct event_step){.magic = EVENT_MAGIC, .count = 1},
                  sizeof(struct event_step));
    crash_serialize(crash, &files, &bytes);
    crash_free(crash);
    crash_files_clear(&files);
    return bytes;
}

START_TEST(a_batch_reads_back_whole_and_is_refused_if_cut_anywhere)
{
    AUTO_STRBUF struct strbuf bytes = make_batch();
    struct batch batch;
    ck_assert_int_eq(batch_parse(&batch, bytes.data, bytes.length, NULL), 0);
    const struct batch_crash *crash = &batch.crashes[0];
    ck_assert_uint_eq(crash->event.pid, 42);
    ck_assert_uint_eq(crash->image.mappings[0].end, 8192);
    ck_assert_str_eq(crash->image.mappings[0].file.path, "/bin/odd");
    ck_assert_str_eq(crash->directory.path, "");
    ck_assert_mem_eq(crash->image.memory[0].data.bytes, "abc", 3);
    batch_free(&batch);
    for (size_t length = 0; length < bytes.length; length++)
        ck_assert_int_eq(batch_parse(&batch, bytes.data, length, NULL), -1);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, a_bad_option_is_explained_and_changes_nothing);
    tcase_add_test(tests, a_users_steps_share_a_cap_that_lifts_after_an_hour);
    tcase_add_test(tests, bytes_past_the_nodes_cap_leave_each_user_only_a_reserve);
    tcase_add_test(tests, helper_slots_are_capped_and_freed_by_closing);
    tcase_add_test(tests, part_of_each_cap_is_kept_for_what_matters_and_for_new_sites);
    tcase_add_test(tests, a_parents_signal_is_an_echo_only_soon_after_that_of_its_one_child);
    tcase_add_test(tests, a_rank_is_read_only_from_whole_variables);
    tcase_add_test(tests, a_batch_reads_back_whole_and_is_refused_if_cut_anywhere);
}
