// SPDX-License-Identifier: GPL-2.0-or-later
// Patterns that a test may not give the kernel. cores.live.bats has the kernel's own cores.
#include <elf.h>
#include <signal.h>
#include <sys/procfs.h>
#include <sys/wait.h>

#include "lib/file.h"
#include "tests/analyze/fixture.h"

enum {
    CORE_SIZE = 3 * 1024 * 1024
};

static char directory[PATH_MAX];

// A process that dumped core in a new directory, which becomes the current one.
static struct fixture dumped(void)
{
    ck_assert_ptr_nonnull(realpath(unit_scratch_directory(), directory));
    ck_assert_int_eq(chdir(directory), 0);
    struct fixture fixture = fixture_make(SIGSEGV);
    fixture.crash.event.wait_status |= WCOREFLAG;
    fixture.crash.directory.path = directory;
    return fixture;
}

static void write_core(const char *path, int pid, off_t size)
{
    const struct start {
        Elf64_Ehdr header;
        Elf64_Phdr segments[2];
        Elf64_Nhdr note;
        char owner[8];
        char process[sizeof(struct elf_prpsinfo)];
    } start = {
        .header = {.e_ident = ELFMAG "\2",
                   .e_type = ET_CORE,
                   .e_phoff = sizeof(Elf64_Ehdr),
                   .e_phnum = 2},
        .segments = {{.p_type = PT_NOTE, .p_offset = offsetof(struct start, note), .p_filesz = 156},
                     {.p_type = PT_LOAD, .p_offset = 4096, .p_filesz = CORE_SIZE - 4096}},
        .note = {.n_namesz = 5, .n_descsz = sizeof start.process, .n_type = NT_PRPSINFO},
    };
    AUTO_CLOSE int fd = creat(path, 0600);
    ck_assert_int_eq(file_write_all(fd, &start, sizeof start), 0);
    const off_t place = offsetof(struct start, process) + offsetof(struct elf_prpsinfo, pr_pid);
    ck_assert_int_eq(pwrite(fd, &pid, sizeof pid, place), sizeof pid);
    ck_assert_int_eq(ftruncate(fd, size), 0);
}

static void assert_core(const struct record *record, enum core_status status, const char *name)
{
    AUTO_FREE char *path = xasprintf("%s/%s", directory, name);
    ck_assert_str_eq(record_core_status_names[record->core.status],
                     record_core_status_names[status]);
    ck_assert_pstr_eq(record->core.path, path);
}

START_TEST(tells_cores_with_a_time_in_their_names_apart)
{
    const struct fixture fixture = dumped();
    ck_assert_int_eq(mkdir("1700000001", 0700), 0);
    write_core("1700000001/model.5", FIXTURE_PID + 1, CORE_SIZE);
    write_core("1700000001/model.6", FIXTURE_PID, CORE_SIZE);
    write_core("1700000001/model.7", FIXTURE_PID + 2, CORE_SIZE);
    AUTO_FREE char *pattern = xasprintf("%s/%%t/%%e.%%C", directory);
    AUTO_RECORD struct record record = fixture_analyze(&fixture, pattern);
    assert_core(&record, CORE_PRESENT, "1700000001/model.6");
    ck_assert_int_eq(record.core.bytes, CORE_SIZE);
    ck_assert(!record.core.temporary);
}
END_TEST

START_TEST(an_absolute_pattern_is_inside_a_containers_root)
{
    struct fixture fixture = dumped();
    AUTO_CLOSE int root = open(".", O_PATH);
    fixture.crash.image.root.fd = root;
    write_core("core.4242.90001", FIXTURE_PID, CORE_SIZE);
    AUTO_RECORD struct record record = fixture_analyze(&fixture, "/core.%p.%P");
    assert_core(&record, CORE_PRESENT, "core.4242.90001");
}
END_TEST

static const off_t cuts[] = {0, 4096, CORE_SIZE - 1};

START_TEST(a_short_core_is_truncated)
{
    const struct fixture fixture = dumped();
    write_core("core", FIXTURE_PID, cuts[_i]);
    AUTO_RECORD struct record record = fixture_analyze(&fixture, "core");
    assert_core(&record, CORE_TRUNCATED, "core");
    assert_has(record.core.reason, "writing stopped early");
}
END_TEST

START_TEST(anothers_core_has_overwritten_it)
{
    const struct fixture fixture = dumped();
    write_core("core", FIXTURE_PID + 1, CORE_SIZE);
    AUTO_RECORD struct record record = fixture_analyze(&fixture, "core");
    assert_core(&record, CORE_OVERWRITTEN, "core");
}
END_TEST

START_TEST(an_old_core_a_fifo_or_a_link_is_not_taken_for_it)
{
    const struct fixture fixture = dumped();
    write_core("core.1", FIXTURE_PID, CORE_SIZE);
    ck_assert_int_eq(utimensat(AT_FDCWD, "core.1", (struct timespec[]){{1, 0}, {1, 0}}, 0), 0);
    ck_assert_int_eq(mkfifo("core.2", 0600), 0);
    write_core("elsewhere", FIXTURE_PID, CORE_SIZE);
    ck_assert_int_eq(symlink("elsewhere", "core.3"), 0);
    AUTO_RECORD struct record record = fixture_analyze(&fixture, "core.%t");
    ck_assert_int_eq(record.core.status, CORE_MISSING);
}
END_TEST

START_TEST(a_core_in_the_jobs_private_tmp_is_temporary_until_kept)
{
    struct fixture fixture = dumped();
    ck_assert_int_eq(file_make_directories("7/.7", 0700, NULL), 0);
    write_core("7/.7/core", FIXTURE_PID, CORE_SIZE);
    AUTO_RECORD struct record left = fixture_analyze(&fixture, "7/.7/core");
    ck_assert(left.core.temporary);
    assert_has(left.core.advice, "--crashlog-cores");

    fixture.step.keep_cores = 1;
    snprintf(fixture.step.keep_directory, sizeof fixture.step.keep_directory, "%s/kept", directory);
    AUTO_RECORD struct record kept = fixture_analyze(&fixture, "7/.7/core");
    assert_core(&kept, CORE_PRESENT, "kept/crash-7-cn1-4242/core");
    ck_assert(!kept.core.temporary);
    ck_assert_int_eq(kept.core.bytes, CORE_SIZE);
}
END_TEST

START_TEST(a_copy_that_meets_a_cap_leaves_nothing)
{
    struct fixture fixture = dumped();
    write_core("core", FIXTURE_PID, CORE_SIZE);
    fixture.step.keep_cores = 1;
    snprintf(fixture.step.keep_directory, sizeof fixture.step.keep_directory, "%s/kept", directory);
    AUTO(analysis_end) struct analysis analysis = analysis_begin(&fixture.step);
    analysis.pattern = (struct core_pattern){.text = "core"};
    if (_i)
        analysis.allowance.bytes = 100;
    else
        analysis.allowance.deadline = 0;
    AUTO_RECORD struct record record = record_init();
    ck_assert(analysis_explain(&analysis, &fixture.crash, &record));
    assert_core(&record, CORE_PRESENT, "core");
    assert_has(record.core.advice, _i ? "GiB was reached" : "seconds was reached");
    ck_assert_int_eq(rmdir("kept"), 0);
}
END_TEST

#define SYSTEMD "|/usr/lib/systemd/systemd-coredump %P %u %g %s %t "
#define APPORT "|/usr/share/apport/apport -p%p -c%c"

static const struct {
    const char *pattern;
    uint64_t limit;
    bool dumped;
    enum core_status status;
    const char *words; // in the command if there is one, else in the reason
} outcomes[] = {
    {"core", 0, false, CORE_NONE, "the core size limit is 0"},
    {"core", 1024, false, CORE_NONE, "less than one page"},
    {"core", 0, true, CORE_MISSING, "moved or deleted"},
    {"core", 1 << 20, false, CORE_NONE, "did not write core in /"},
    {"absent/core", 1 << 20, false, CORE_NONE, "No such file or directory"},
    {"|/bin/false", 1 << 20, true, CORE_NONE, "discards cores"},
    {SYSTEMD "%c %h", 0, true, CORE_NONE, "the core size limit is 0"},
    {SYSTEMD "%c %h", 1 << 20, true, CORE_PIPED, "coredumpctl dump 90001 --since=@"},
    {SYSTEMD "9223372036854775808 %h", 0, true, CORE_PIPED, "--output=core.90001"},
    {SYSTEMD "%c %h", 1 << 20, false, CORE_NONE, "could not send it to systemd-coredump"},
    {APPORT, 1 << 20, true, CORE_PIPED, "/var/lib/apport/coredump/core.*.1000.*.90001.*"},
    {APPORT, 0, true, CORE_PIPED, "apport-unpack /var/crash/_opt_model.1000.crash"},
    {"|/usr/libexec/abrt-hook-ccpp %s", 0, true, CORE_PIPED, "/ccpp-*-90001/coredump"},
    {"|/site/save", 0, true, CORE_PIPED, "it went to /site/save"},
    {"|/site/save", 1, false, CORE_NONE, "1 byte"},
};

START_TEST(says_why_there_is_no_file)
{
    struct fixture fixture = dumped();
    fixture.crash.event.limits.core = outcomes[_i].limit;
    fixture.crash.event.wait_status = SIGSEGV | (outcomes[_i].dumped ? WCOREFLAG : 0);
    AUTO_RECORD struct record record = fixture_analyze(&fixture, outcomes[_i].pattern);
    const char *words = record.core.command ? record.core.command : record.core.reason;
    ck_assert_int_eq(record.core.status, outcomes[_i].status);
    assert_has(words, outcomes[_i].words);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, tells_cores_with_a_time_in_their_names_apart);
    tcase_add_test(tests, an_absolute_pattern_is_inside_a_containers_root);
    tcase_add_loop_test(tests, a_short_core_is_truncated, 0, ARRAY_SIZE(cuts));
    tcase_add_test(tests, anothers_core_has_overwritten_it);
    tcase_add_test(tests, an_old_core_a_fifo_or_a_link_is_not_taken_for_it);
    tcase_add_test(tests, a_core_in_the_jobs_private_tmp_is_temporary_until_kept);
    tcase_add_loop_test(tests, a_copy_that_meets_a_cap_leaves_nothing, 0, 2);
    tcase_add_loop_test(tests, says_why_there_is_no_file, 0, ARRAY_SIZE(outcomes));
}
