// SPDX-License-Identifier: GPL-2.0-or-later
// The two parsers of the rehearsal: slurmctld's log, and the seal's DNS questions.
#include <arpa/nameser.h>

#include "tests/harness/unit.h"
#include "tests/rehearsal/properties.h"

static const struct {
    const char *log;
    const char *words;
    const char *file;
    unsigned line;
} endings[] = {
    {"slurmctld: error: Parse error in file /a b/slurm.conf line 7: \"x\"\n"
     "slurmctld: fatal: no\n",
     "error: Parse error in file /a b/slurm.conf line 7: \"x\"\nfatal: no", "/a b/slurm.conf", 7},
    {"[2026-01-01T00:00:00.000] error: Sending PersistInit msg: refused\n"
     "[2026-01-01T00:00:00.001] error: x.lua: ...ong/job_submit.lua:12: bad\n"
     "[2026-01-01T00:00:00.002] fatal: first\nsecond\n"
     "[2026-01-01T00:00:00.003] slurmscriptd: error: gone\n",
     "error: x.lua: ...ong/job_submit.lua:12: bad\nfatal: first\nsecond", "/etc/job_submit.lua",
     12},
    {"error: long ago\none\ntwo\nfatal: now\n", "fatal: now", NULL, 0},
    {"a comment said fatal: x\nlibrary not found\n", "library not found", NULL, 0},
    {"", "", NULL, 0},
};

START_TEST(finds_the_last_words_and_their_place)
{
    AUTO(log_free) struct log log;
    log_parse(&log, xstrdup(endings[_i].log));
    AUTO_FREE char *words = log_last_words(&log);
    ck_assert_str_eq(words, endings[_i].words);
    AUTO_FREE char *file = NULL;
    unsigned line;
    log_find_place(words, NULL, "/etc/slurm.conf", &file, &line);
    ck_assert_pstr_eq(file, endings[_i].file);
    ck_assert_uint_eq(line, endings[_i].line);
}
END_TEST

static const uint8_t question[] = {0x12, 0x34, 1,   0,   0,   1, 0, 0,      0, 0,      0,
                                   0,    3,    'c', 't', 'l', 0, 0, ns_t_a, 0, ns_c_in};

START_TEST(answers_with_the_address)
{
    uint8_t packet[RESOLVER_PACKET_SIZE];
    memcpy(packet, question, sizeof question);
    const struct network_spec spec = {.own_names = {"CTL"}, .invents_addresses = true};
    const size_t length = resolver_answer(packet, sizeof question, &spec);
    ck_assert_uint_eq(length, sizeof question + 16);
    ck_assert_mem_eq(packet, "\x12\x34\x81\x80\0\1\0\1", 8);
    ck_assert_mem_eq(packet + length - 4, "\x7f\0\0\1", 4);
}
END_TEST

START_TEST(holds_for_spoiled_input)
{
    unsigned seed = (unsigned)_i;
    const char *text = endings[_i % 2].log;
    for (int round = 0; round < 500; round++) {
        uint8_t bytes[RESOLVER_PACKET_SIZE];
        const bool is_log = round % 2;
        const size_t length = is_log ? strlen(text) : sizeof question;
        memcpy(bytes, is_log ? (const void *)text : question, length);
        // NOLINTBEGIN(cert-msc30-c,cert-msc50-cpp): the seed is to repeat
        for (int spoiled = 0; spoiled < 3; spoiled++)
            bytes[(size_t)rand_r(&seed) % length] = (uint8_t)rand_r(&seed);
        const size_t kept = (size_t)rand_r(&seed) % (length + 1);
        // NOLINTEND(cert-msc30-c,cert-msc50-cpp)
        ck_assert(is_log ? log_properties_hold(bytes, kept)
                         : resolver_properties_hold(bytes, kept));
    }
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, finds_the_last_words_and_their_place, 0, ARRAY_SIZE(endings));
    tcase_add_test(tests, answers_with_the_address);
    tcase_add_loop_test(tests, holds_for_spoiled_input, 0, 8);
}
