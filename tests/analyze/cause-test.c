// SPDX-License-Identifier: GPL-2.0-or-later
// Causes that a test cannot bring about for real, and what arguments and variables say.
#include <signal.h>

#include "spank/analyze/cpu.h"
#include "tests/analyze/fixture.h"

#define MIB(count) (UINT64_C(count) << 20)

static const struct {
    int signal, code; // a code of 0 stands for one that was not captured
    enum crash_cause cause;
    const char *evidence;
} signals[] = {
    {SIGSEGV, 0, CAUSE_INVALID_ADDRESS, "not captured"},
    {SIGSEGV, SI_KERNEL, CAUSE_INVALID_ADDRESS, "cannot be an address"},
    {SIGSEGV, SI_TKILL, CAUSE_KILLED, "SIGSEGV"},
    {SIGBUS, BUS_MCEERR_AR, CAUSE_BUS_ERROR, "could not be corrected"},
    {SIGBUS, BUS_ADRALN, CAUSE_BUS_ERROR, "misaligned"},
    {SIGFPE, FPE_FLTINV, CAUSE_ARITHMETIC, "0/0"},
    {SIGFPE, 99, CAUSE_ARITHMETIC, "an arithmetic error"},
    {SIGTRAP, TRAP_BRKPT, CAUSE_ILLEGAL_INSTRUCTION, "breakpoint"},
    {SIGABRT, 0, CAUSE_ABORT, "SIGABRT"},
    {SIGXCPU, SI_KERNEL, CAUSE_KILLED, "processor time"},
    {SIGSYS, 1, CAUSE_KILLED, "system call"},
    {SIGKILL, 0, CAUSE_KILLED, "sender is not known"},
    {0, 0, CAUSE_UNKNOWN, "no signal"},
};

START_TEST(a_signal_alone_gives_a_cause)
{
    struct fixture fixture = fixture_make(signals[_i].signal);
    fixture.crash.event.fatal.code = signals[_i].code;
    fixture.crash.event.fatal.flags = signals[_i].code ? THREAD_HAS_CODE : 0;
    AUTO_RECORD struct record record = fixture_analyze(&fixture, "core");
    ck_assert_str_eq(record_cause_names[record.cause], record_cause_names[signals[_i].cause]);
    assert_has(record.evidence, signals[_i].evidence);
    ck_assert_ptr_nonnull(record.advice);
}
END_TEST

static const struct {
    const char *message;
    enum crash_cause cause;
} messages[] = {
    {"corrupted size vs. prev_size", CAUSE_HEAP_CORRUPTION},
    {"munmap_chunk(): invalid pointer", CAUSE_HEAP_CORRUPTION},
    {"a: malloc.c:2379: sysmalloc: Assertion `old_top' failed.", CAUSE_HEAP_CORRUPTION},
    {"Fatal glibc error: malloc assertion failure in sysmalloc: x", CAUSE_HEAP_CORRUPTION},
    {"malloc_test: t.c:3: main: Assertion `p' failed.", CAUSE_ASSERTION},
    {"*** buffer overflow detected ***: terminated", CAUSE_ABORT},
};

START_TEST(reads_the_c_librarys_last_words)
{
    struct fixture fixture = fixture_make(SIGABRT);
    AUTO_FREE char *line = xasprintf("%s\n", messages[_i].message);
    fixture.crash.abort_message = (struct byte_span){line, strlen(line)};
    AUTO_RECORD struct record record = fixture_analyze(&fixture, "core");
    ck_assert_int_eq(record.cause, messages[_i].cause);
    ck_assert_str_eq(record.message, messages[_i].message);
}
END_TEST

START_TEST(a_kill_well_below_the_jobs_limit_is_not_blamed_on_it)
{
    struct fixture fixture = fixture_make(SIGKILL);
    fixture.crash.event.kind = EVENT_OOM_KILLED;
    fixture.crash.event.cgroup_limit = MIB(1000);
    fixture.crash.event.cgroup_peak = MIB(200);
    AUTO_RECORD struct record record = fixture_analyze(&fixture, "core");
    ck_assert_int_eq(record.cause, CAUSE_OUT_OF_MEMORY);
    assert_has(record.evidence, "on the node");
}
END_TEST

// Under a limit of 10,000 MiB, which each had once nearly reached.
static const struct {
    uint64_t size, refused;
    uint32_t flags;
    bool is_crash;
} exits[] = {
    {MIB(9500), 0, 0, true},
    {MIB(100), 0, 0, false},
    {MIB(9500), 0, EVENT_SEES_REFUSALS, false},
    {MIB(100), MIB(20000), EVENT_SEES_REFUSALS, true},
};

START_TEST(an_error_exit_counts_only_if_the_address_limit_stopped_it)
{
    struct fixture fixture = fixture_make(0);
    struct event *event = &fixture.crash.event;
    event->kind = EVENT_ADDRESS_LIMIT;
    event->limits.address_space = MIB(10000);
    event->peak_virtual = MIB(9900);
    event->virtual_size = exits[_i].size;
    event->refused_bytes = exits[_i].refused;
    event->flags |= exits[_i].flags;
    AUTO(analysis_end) struct analysis analysis = analysis_begin(&fixture.step);
    AUTO_RECORD struct record record = record_init();
    ck_assert_int_eq(analysis_explain(&analysis, &fixture.crash, &record), exits[_i].is_crash);
}
END_TEST

static const struct {
    const char *executable;
    char arguments[64];
    const char *script;
} commands[] = {
    {"/usr/bin/python3.11", "python\0-u\0-W\0ignore\0fit.py\0data", "fit.py"},
    {"/usr/bin/python3.11", "python\0-m\0torch.run", "torch.run"},
    {"/usr/bin/python3.11", "python\0-uc\0password = 1", NULL},
    {"/opt/bin/julia",
     "julia\0-t\0"
     "4\0--project=.\0run.jl",
     "run.jl"},
    {"/usr/bin/java", "java\0-cp\0lib\0-jar\0a.jar", "a.jar"},
    {"/usr/lib/R/bin/exec/R", "R\0--no-echo\0--file=plot.R", "plot.R"},
    {"/usr/bin/bash", "bash\0-ec\0token=1", NULL},
    {"/opt/model", "model\0input.py", NULL},
};

START_TEST(names_an_interpreters_script)
{
    struct fixture fixture = fixture_make(SIGSEGV);
    fixture.crash.executable.path = commands[_i].executable;
    fixture.crash.arguments = FIXTURE_STRINGS(commands[_i].arguments);
    AUTO_RECORD struct record record = fixture_analyze(&fixture, "core");
    ck_assert_pstr_eq(record.script, commands[_i].script);
}
END_TEST

START_TEST(keeps_only_listed_variables_and_the_launchers_rank)
{
    struct fixture fixture = fixture_make(SIGSEGV);
    fixture.crash.environment = FIXTURE_STRINGS(
        "SLURM_JWT=x\0OMP_NUM_THREADS=4\0OMP_NUM_THREADS_KEY=x\0PMIX_RANK=17\0LD_PRELOAD=cut");
    fixture.crash.environment.length--;
    AUTO_RECORD struct record record = fixture_analyze(&fixture, "core");
    ck_assert_uint_eq(record.environment.count, 1);
    ck_assert_str_eq(record.environment.items[0], "OMP_NUM_THREADS=4");
    ck_assert_int_eq(record.rank, 17);
}
END_TEST

START_TEST(points_to_the_trace_that_julia_and_r_print)
{
    struct fixture fixture = fixture_make(SIGSEGV);
    fixture.crash.executable.path = _i ? "/opt/bin/julia" : "/usr/lib/R/bin/exec/R";
    fixture.crash.event.fault.number = SIGSEGV;
    AUTO_RECORD struct record record = fixture_analyze(&fixture, "core");
    assert_has(record.advice, _i ? "Julia prints" : "R prints");
}
END_TEST

START_TEST(names_an_arm_processor)
{
    char text[] = "processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd4f\n\nCPU part\t: 0\n";
    AUTO_FCLOSE FILE *cpuinfo = fmemopen(text, strlen(text), "r");
    AUTO_FREE char *model = cpu_model(cpuinfo);
    ck_assert_str_eq(model, "Arm implementer 0x41 part 0xd4f");
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_signal_alone_gives_a_cause, 0, ARRAY_SIZE(signals));
    tcase_add_loop_test(tests, reads_the_c_librarys_last_words, 0, ARRAY_SIZE(messages));
    tcase_add_test(tests, a_kill_well_below_the_jobs_limit_is_not_blamed_on_it);
    tcase_add_loop_test(tests, an_error_exit_counts_only_if_the_address_limit_stopped_it, 0,
                        ARRAY_SIZE(exits));
    tcase_add_loop_test(tests, names_an_interpreters_script, 0, ARRAY_SIZE(commands));
    tcase_add_test(tests, keeps_only_listed_variables_and_the_launchers_rank);
    tcase_add_loop_test(tests, points_to_the_trace_that_julia_and_r_print, 0, 2);
    tcase_add_test(tests, names_an_arm_processor);
}
