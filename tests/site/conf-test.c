// SPDX-License-Identifier: GPL-2.0-or-later
// config.live.bats has the real slurmctld confirm this reading of the syntax.
#include <string.h>

#include "lib/file.h"
#include "lib/strbuf.h"
#include "tests/harness/unit.h"
#include "validator/site/cluster.h"
#include "validator/site/conf.h"
#include "validator/site/constraint.h"
#include "validator/site/hardware.h"

static void put(const char *path, const char *text)
{
    ck_assert_int_eq(file_replace(AT_FDCWD, path, text, strlen(text), 0600, false, NULL), 0);
}

static struct conf *parse(const char *text, enum release release, struct error *error)
{
    put("slurm.conf", text);
    return conf_read("slurm.conf", release, error);
}

static struct conf *must_parse(const char *text, enum release release)
{
    struct error error = {0};
    struct conf *conf = parse(text, release, &error);
    ck_assert_msg(conf, "%s", error.text);
    return conf;
}

static void enter_scratch(void)
{
    ck_assert_int_eq(chdir(unit_scratch_directory()), 0);
}

static const struct {
    const char *text;
    const char *value;
} spellings[] = {
    {"Key=a", "a"},
    {"\t kEY = a \r\n", "a"},
    {"Key=b\nKey=a\n", "a"},
    {"Key+=a\n", "a"},
    {"Key=a#b\n", "a"},
    {"Key=a\\#b\n", "a#b"},
    {"Key=a\\\\#b\n", "a\\"},
    {"Key=\"a b\"\n", "a b"},
    {"Key=\"\"\n", ""},
    {"Key=\"a\"b\n", "\"a\"b"},
    {"Key='a'\n", "'a'"},
    {"Key=a=b,c\n", "a=b,c"},
    {"Key=a,\\\nb\n", "a,b"},
    {"Key=a,\\ # why\r\nb\r\n", "a,b"},
    {"# comment \\\nKey=a\n", "a"},
    {"Key=a\\", "a"},
    {"DownNodes=n1 State=DOWN Reason=\"no fan\"\nKey=a\n", "a"},
};

START_TEST(reads_each_spelling)
{
    AUTO_CONF struct conf *conf = must_parse(spellings[_i].text, R24_05);
    ck_assert_str_eq(conf_value(conf, "key", "unset"), spellings[_i].value);
}
END_TEST

static const struct {
    const char *text;
    const char *message;
} faults[] = {
    {"A=1\\\n\n\nB\n", "slurm.conf:4: expected Key=Value, found \"B\""},
    {"A=\n", "slurm.conf:1: A has no value"},
    {"A=1 B=2\n", "B may not share a line with A"},
    {"A=a, b\n", "after A=a,: expected Key=Value"},
    {"\xef\xbb\xbf# comment\n", "slurm.conf:1: Slurm does not accept a byte-order mark"},
    {"NodeName=n[a]\n", "slurm.conf:1: NodeName: "},
    {"PartitionName=p Nodes=n[2-1]\n", "slurm.conf:1: Nodes: "},
    {"SlurmctldHost=a(b\n", "is not HOST or HOST(ADDRESS)"},
    {" Include other\n", "Include must start its line"},
    {"Include a b\n", "one file name"},
    {"Include *.conf\n", "wildcard"},
    {"Include %c.conf\n", "before ClusterName"},
    {"\nInclude absent.conf\n", "absent.conf: No such file"},
    {"Include slurm.conf\n", "slurm.conf includes itself"},
};

START_TEST(names_each_fault)
{
    struct error error;
    ck_assert_ptr_null(parse(faults[_i].text, R24_05, &error));
    ck_assert_msg(strstr(error.text, faults[_i].message), "%s", error.text);
}
END_TEST

// A crash can leave NULs at the end of a file, and Slurm does not see them.
START_TEST(ends_a_line_at_a_nul)
{
    static const char padded[] = "Key=a\0junk\nOther=b\n\0\0\0";
    static const char utf16[] = "\xff\xfeK\0=\0x\0\n\0";
    struct error error;
    file_replace(AT_FDCWD, "padded", padded, sizeof padded, 0600, false, NULL);
    AUTO_CONF struct conf *conf = conf_read("padded", R24_05, &error);
    ck_assert_msg(conf, "%s", error.text);
    ck_assert_str_eq(conf_value(conf, "Key", ""), "a");
    ck_assert_str_eq(conf_value(conf, "Other", ""), "b");

    file_replace(AT_FDCWD, "utf16", utf16, sizeof utf16, 0600, false, NULL);
    ck_assert_ptr_null(conf_read("utf16", R24_05, &error));
    ck_assert_ptr_nonnull(strstr(error.text, "UTF-16"));
}
END_TEST

static void put_one_of(struct strbuf *text, const char *one, const char *other, unsigned *seed)
{
    strbuf_puts(text, rand_r(seed) % 2 ? one : other);
}

// Any value, written with any of the escapes, comments and continuations, is read back.
START_TEST(reads_back_a_random_spelling)
{
    static const char alphabet[] = "ab=,#\\ '%\t\xc3";
    unsigned seed = (unsigned)_i;
    for (int round = 0; round < 50; round++) {
        AUTO_STRBUF struct strbuf value = {0}, text = {0};
        for (int length = 1 + rand_r(&seed) % 12; length > 0; length--)
            strbuf_putc(&value, alphabet[(size_t)rand_r(&seed) % strlen(alphabet)]);
        const bool is_quoted = strpbrk(strbuf_text(&value), " \t") || rand_r(&seed) % 2;
        put_one_of(&text, "", "# Key=other \\\n\r\n", &seed);
        put_one_of(&text, "Key", " \tkEY ", &seed);
        put_one_of(&text, "=", "=\\\n  ", &seed);
        strbuf_puts(&text, is_quoted ? "\"" : "");
        for (const char *c = strbuf_text(&value); *c; c++) {
            strbuf_printf(&text, "%s%c", strchr("#\\", *c) ? "\\" : "", *c);
            if (rand_r(&seed) % 4 == 0)
                put_one_of(&text, "\\\n", "\\ # why\r\n", &seed);
        }
        strbuf_puts(&text, is_quoted ? "\"" : "");
        put_one_of(&text, "", " # why\r\n", &seed);
        AUTO_CONF struct conf *conf = must_parse(text.data, R24_05);
        ck_assert_str_eq(conf_value(conf, "Key", "unset"), value.data);
    }
}
END_TEST

START_TEST(orders_nodes_as_slurm_does)
{
    static const char *const names[] = {"N9", "n",   "n-1", "n0",  "n0-b",  "n00",    "n010", "n09",
                                        "n1", "n1a", "n9",  "n10", "n10-2", "n10-11", "na"};
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        for (size_t j = 0; j < ARRAY_SIZE(names); j++) {
            const struct cluster_node one = {.name = names[i], .is_sorted_by_name = true};
            const struct cluster_node other = {.name = names[j], .is_sorted_by_name = true};
            ck_assert_msg(COMPARE(cluster_compare_nodes(&one, &other), 0) == COMPARE(i, j),
                          "%s and %s", names[i], names[j]);
        }
    }
}
END_TEST

static const struct {
    const char *text;
    uint32_t minutes; // 0 if it is no time
} times[] = {
    {"90", 90},
    {"90:01", 91},
    {"1:30:00", 90},
    {"2-0", 2880},
    {"2-1:30", 2970},
    {"0-0:0:1", 1},
    {"infinite", UINT32_MAX},
    {"-1", UINT32_MAX},
    {"2d", 0},
    {"1:2:3:4", 0},
    {"1:00-2", 0},
    {"1-2-3", 0},
    {"", 0},
    {":", 0},
};

START_TEST(reads_each_time)
{
    uint32_t minutes = 0;
    ck_assert_int_eq(conf_minutes(times[_i].text, &minutes), times[_i].minutes != 0);
    ck_assert_uint_eq(minutes, times[_i].minutes);
}
END_TEST

// Any time, in each of the spellings that can hold it, is read back.
START_TEST(reads_back_a_random_time)
{
    unsigned seed = (unsigned)_i;
    for (int round = 0; round < 200; round++) {
        const unsigned all = (unsigned)rand_r(&seed) % 1000000;
        AUTO_FREE char *list =
            xasprintf("%u %u:00 %u:%02u:00 %u-%u:%u %u-%02u:%02u:00", all, all, all / 60, all % 60,
                      all / 1440, all / 60 % 24, all % 60, all / 1440, all / 60 % 24, all % 60);
        uint32_t minutes;
        for (char *rest = list, *text; (text = strsep(&rest, " "));)
            ck_assert_msg(conf_minutes(text, &minutes) && minutes == all, "%s", text);
    }
}
END_TEST

START_TEST(reads_on_after_a_fault)
{
    put("slurm.conf", "Key: a\nNodeName=n CPUs=2 junk\nInclude /dev/null\nOther=b\n");
    AUTO_CONF struct conf *conf = conf_read_with_faults("slurm.conf", R24_05, NULL);
    ck_assert_uint_eq(conf->faulty_line->place.line, 1);
    ck_assert_ptr_nonnull(conf->file.lines.items[1].fault);
    ck_assert_str_eq(conf_value(conf, "Other", ""), "b");
}
END_TEST

static bool put_constraint(struct strbuf *text, int depth,
                           unsigned *seed) // NOLINT(misc-no-recursion)
{
    static const char *const names[] = {"a", "ib", "i", "a100"}; // the node has the first two
    if (depth == 0 || rand_r(seed) % 3 == 0) {
        const int pick = rand_r(seed) % 4;
        strbuf_puts(text, names[pick]);
        return pick < 2;
    }
    const bool is_or = rand_r(seed) % 2;
    strbuf_putc(text, '(');
    const bool left = put_constraint(text, depth - 1, seed);
    strbuf_putc(text, is_or ? '|' : '&');
    const bool right = put_constraint(text, depth - 1, seed);
    strbuf_putc(text, ')');
    return is_or ? left || right : left && right;
}

START_TEST(evaluates_a_random_constraint)
{
    unsigned seed = (unsigned)_i;
    for (int round = 0; round < 200; round++) {
        AUTO_STRBUF struct strbuf text = {0};
        const bool expected = put_constraint(&text, 4, &seed);
        ck_assert_msg(constraint_is_met(text.data, "ib,a") == expected, "%s", text.data);
        // Cut inside its brackets, it cannot be read, and so raises no alarm.
        strbuf_truncate(&text, (size_t)rand_r(&seed) % text.length);
        ck_assert(text.data[0] != '(' || constraint_is_met(text.data, NULL));
    }
}
END_TEST

START_TEST(applies_defaults)
{
    AUTO_CONF struct conf *conf = must_parse("", R24_05);
    ck_assert_ptr_null(conf->cluster_name);
    ck_assert_str_eq(conf->state_save_location, "/var/spool");
    ck_assert_str_eq(conf->slurm_user, "root");
    ck_assert_uint_eq(conf->max_job_count, 10000);
    ck_assert_uint_eq(conf->slurmctld_port, 6817);
    ck_assert_str_eq(conf_select_plugin(conf, R23_02), "linear");
    ck_assert_str_eq(conf_select_plugin(conf, R23_11), "cons_tres");
}
END_TEST

START_TEST(reads_settings)
{
    AUTO_CONF struct conf *conf =
        must_parse("ClusterName=Big\nMaxJobCount=2k\nSlurmctldPort=7000-7003\n"
                   "PreemptMode=suspend,GANG\nControlMachine=ignored\n"
                   "SlurmctldHost=one(10.0.0.1)\nSlurmctldHost=two\n",
                   R24_05);
    ck_assert_str_eq(conf->cluster_name, "big");
    ck_assert_uint_eq(conf->max_job_count, 2048);
    ck_assert_uint_eq(conf->slurmctld_port, 7000);
    ck_assert(conf_has_word(conf, "preemptmode", "gang"));
    ck_assert(!conf_has_word(conf, "preemptmode", "gan"));
    ck_assert_uint_eq(conf->controllers.count, 2);
    ck_assert_str_eq(conf->controllers.items[0].host, "one");
    ck_assert_str_eq(conf->controllers.items[0].address, "10.0.0.1");
    ck_assert_str_eq(conf->controllers.items[1].address, "two");
}
END_TEST

START_TEST(reads_old_controller_keys_and_caps_the_job_count)
{
    AUTO_CONF struct conf *conf = must_parse(
        "ControlMachine=one\nBackupController=two\nBackupAddr=b\nFirstJobId=11\nMaxJobId=20\n",
        R18_08);
    ck_assert_uint_eq(conf->controllers.count, 2);
    ck_assert_str_eq(conf->controllers.items[1].address, "b");
    ck_assert_uint_eq(conf->max_job_count, 10);
}
END_TEST

START_TEST(default_lines_add_up_and_name_nothing)
{
    AUTO_CONF struct conf *conf =
        must_parse("NodeName=first\nNodeName=default Sockets=2 Gres=gpu:1\n"
                   "NodeName=DEFAULT CoresPerSocket=4\nNodeName=r[1-2]n[00001-50000]\n"
                   "NodeName=own Sockets=3\nPartitionName=Default Nodes=set\nPartitionName=p\n"
                   "NodeSet=set Nodes=own\n",
                   R24_05);
    ck_assert_uint_eq(conf->nodes.count, 100002);
    ck_assert_uint_eq(hardware_cores(conf_node(conf, "first")->hardware, R24_05), 1);
    ck_assert_uint_eq(hardware_cores(conf_node(conf, "r2n00007")->hardware, R24_05), 8);
    ck_assert_uint_eq(hardware_cores(conf_node(conf, "own")->hardware, R24_05), 12);
    ck_assert_str_eq(conf_node(conf, "own")->hardware->gres, "gpu:1");
    ck_assert_uint_eq(conf_node(conf, "own")->hardware->place.line, 5);
    ck_assert_ptr_null(conf_node(conf, "OWN"));
    ck_assert_ptr_null(conf_node(conf, "r2n7"));
    ck_assert_uint_eq(conf->partitions.count, 1);
    ck_assert_str_eq(conf_partition(conf, "p")->nodes, "set");
    ck_assert_str_eq(conf_node_set(conf, "set")->nodes, "own");
}
END_TEST

START_TEST(nested_includes_follow_the_release)
{
    const char *const text = "ClusterName=Big\ninclude %c/outer\nAfter=yes\n";
    ck_assert_int_eq(mkdir("big", 0700), 0);
    put("big/outer", "INCLUDE inner\n");
    put("big/inner", "Key=beside-includer\n");
    AUTO_CONF struct conf *lenient = must_parse(text, RELEASE_NONE);
    ck_assert_str_eq(conf_value(lenient, "Key", ""), "beside-includer");

    put("inner", "Key=beside-slurm.conf\n");
    AUTO_CONF struct conf *old = must_parse(text, R22_05);
    AUTO_CONF struct conf *new = must_parse(text, R23_02);
    ck_assert_str_eq(conf_setting(old, "Key")->place.file, "big/inner");
    ck_assert_str_eq(conf_value(new, "Key", ""), "beside-slurm.conf");
    ck_assert_uint_eq(conf_setting(new, "After")->place.line, 3);
}
END_TEST

// Sockets times cores, as `scontrol show node` gives them.
static const struct {
    const char *line;
    uint32_t in_19_05, in_20_02, in_20_11;
} geometries[] = {
    {"CPUs=16", 16, 16, 16},
    {"Procs=16 ThreadsPerCore=2", 8, 8, 8},
    {"CPUs=16 Sockets=2", 16, 2, 2},
    {"CPUs=20 CoresPerSocket=8", 16, 16, 8},
    {"Boards=2 Sockets=2 CoresPerSocket=4", 16, 16, 8},
    {"Boards=2 SocketsPerBoard=2 Sockets=9", 4, 4, 4},
    {"Boards=1 CPUs=16", 1, 1, 16},
    {"Sockets=0 CoresPerSocket=010", 8, 8, 8},
};

START_TEST(infers_cores_as_each_release_does)
{
    AUTO_FREE char *text = xasprintf("NodeName=n %s\n", geometries[_i].line);
    AUTO_CONF struct conf *conf = must_parse(text, R24_05);
    const struct conf_hardware *hardware = conf_node(conf, "n")->hardware;
    ck_assert_uint_eq(hardware_cores(hardware, R19_05), geometries[_i].in_19_05);
    ck_assert_uint_eq(hardware_cores(hardware, R20_02), geometries[_i].in_20_02);
    ck_assert_uint_eq(hardware_cores(hardware, R20_11), geometries[_i].in_20_11);
}
END_TEST

START_TEST(reads_gres)
{
    const char *const gres = "gpumem:4G,gpu:a100:2(S:0,1),nic,gpu:t4,bw:lustre:no_consume:1K";
    ck_assert_uint_eq(hardware_gres_count(gres, "gpu"), 3);
    ck_assert_uint_eq(hardware_gres_count(gres, "nic"), 1);
    ck_assert_uint_eq(hardware_gres_count(gres, "bw"), 1024);
    ck_assert_uint_eq(hardware_gres_count(NULL, "gpu"), 0);
    ck_assert(hardware_gres_has_type(gres, "gpu", "t4"));
    ck_assert(!hardware_gres_has_type(gres, "gpu", "lustre"));

    AUTO_FREE char *name = hardware_gres_name("nic,gpu", 7696487);
    ck_assert_str_eq(name, "gpu");
    ck_assert_ptr_null(hardware_gres_name("nic", 7696487));
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_scratch, NULL);
    tcase_add_loop_test(tests, reads_each_spelling, 0, ARRAY_SIZE(spellings));
    tcase_add_loop_test(tests, names_each_fault, 0, ARRAY_SIZE(faults));
    tcase_add_test(tests, ends_a_line_at_a_nul);
    tcase_add_loop_test(tests, reads_back_a_random_spelling, 0, 8);
    tcase_add_test(tests, orders_nodes_as_slurm_does);
    tcase_add_loop_test(tests, reads_each_time, 0, ARRAY_SIZE(times));
    tcase_add_loop_test(tests, reads_back_a_random_time, 0, 4);
    tcase_add_test(tests, reads_on_after_a_fault);
    tcase_add_loop_test(tests, evaluates_a_random_constraint, 0, 4);
    tcase_add_test(tests, applies_defaults);
    tcase_add_test(tests, reads_settings);
    tcase_add_test(tests, reads_old_controller_keys_and_caps_the_job_count);
    tcase_add_test(tests, default_lines_add_up_and_name_nothing);
    tcase_add_test(tests, nested_includes_follow_the_release);
    tcase_add_loop_test(tests, infers_cores_as_each_release_does, 0, ARRAY_SIZE(geometries));
    tcase_add_test(tests, reads_gres);
}
