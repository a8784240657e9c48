// SPDX-License-Identifier: GPL-2.0-or-later
// Stacks built by hand, so that each machine's rules are tested on any host. helper.bats has a real
// stack of the host's own.
#include <signal.h>

#include "lib/debug/demangle.h"
#include "lib/debug/unwind.h"
#include "lib/function_name.h"
#include "lib/strbuf.h"
#include "tests/harness/unit.h"

#define STACK UINT64_C(0x7000000000)
#define AT(word) (STACK + (word)*UINT64_C(8))
#define SIGNED(address) (UINT64_C(0x3a) << 48 | (address))

enum {
    CODE = 0x500000,
    VDSO = 0x600000
};

static uint64_t stack[256];
static struct unwound result;

// Code with no file, as a compiler that runs in the process makes it.
static void unwind_stack(const struct machine *machine, const struct thread_state *fatal)
{
    struct mapping mappings[] = {
        {CODE, CODE + 0x1000, .access = MAPPING_EXECUTE, .file = {.path = "", .fd = -1}},
        {VDSO, VDSO + 0x1000, .access = MAPPING_EXECUTE, .is_vdso = 1,
         .file = {.path = "", .fd = -1}},
    };
    // In two pieces, out of order, and split within a word.
    struct memory_piece memory[] = {{STACK + 28, {(const char *)stack + 28, sizeof stack - 28}},
                                    {STACK, {(const char *)stack, 28}}};
    const struct process_image image = {.root = PROCESS_NO_FILE,
                                        .mappings = mappings,
                                        .mapping_count = ARRAY_SIZE(mappings),
                                        .memory = memory,
                                        .memory_count = ARRAY_SIZE(memory)};
    struct thread_end end = {.fatal = *fatal};
    AUTO(object_cache_free) struct object_cache objects = {0};
    end.fatal.flags |= THREAD_HAS_REGISTERS;
    unwind(&result, machine, &objects, &image, &end);
}

static void assert_frames(const char *expected)
{
    AUTO_STRBUF struct strbuf text = {0};
    for (size_t i = 0; i < result.count; i++) {
        strbuf_separate(&text, " ");
        strbuf_printf(&text, "%llx", (unsigned long long)result.frames[i].pc);
    }
    ck_assert_str_eq(strbuf_text(&text), expected);
}

START_TEST(x86_64_finds_the_caller_of_nothing_on_the_stack)
{
    stack[0] = CODE + 0x10;
    stack[3] = CODE + 0x20;
    unwind_stack(&machine_x86_64,
                 &(struct thread_state){.pc = 0xdead, .sp = STACK, .registers[6] = AT(2)});
    assert_frames("dead 500010 500020");
}
END_TEST

START_TEST(aarch64_finds_it_in_the_link_register_and_drops_signatures)
{
    stack[3] = SIGNED(CODE + 0x20);
    unwind_stack(&machine_aarch64, &(struct thread_state){.pc = 0xdead,
                                                          .sp = STACK,
                                                          .registers[29] = AT(2),
                                                          .registers[30] = CODE + 0x10});
    assert_frames("dead 500010 500020");
}
END_TEST

START_TEST(aarch64_reads_the_fault_from_a_signal_frame)
{
    // The handler's frame record, then struct rt_sigframe, whose sigcontext is 304 bytes in.
    uint64_t *frame = &stack[2];
    uint64_t *context = frame + 304 / 8;
    stack[1] = VDSO + 0x800;
    frame[0] = SIGBUS;
    frame[1] = BUS_ADRERR;
    frame[2] = context[0] = 0xabc;
    context[1 + 29] = context[1 + 31] = AT(200);
    context[1 + 32] = CODE + 0x30;
    context[288 / 8] = 0x46508001;
    stack[201] = CODE + 0x40;
    unwind_stack(
        &machine_aarch64,
        &(struct thread_state){.number = SIGABRT, .pc = CODE, .sp = STACK, .registers[29] = STACK});
    assert_frames("500030 500040");
    ck_assert_int_eq(result.origin.number, SIGBUS);
    ck_assert_uint_eq(result.origin.address, 0xabc);
}
END_TEST

START_TEST(a_circle_of_frame_pointers_ends)
{
    stack[0] = STACK;
    stack[1] = CODE + 0x10;
    unwind_stack(&machine_x86_64,
                 &(struct thread_state){.pc = CODE, .sp = STACK, .registers[6] = STACK});
    assert_frames("500000 500010");
    ck_assert(!result.complete);
}
END_TEST

static const char *const names[][2] = {
    {"_ZN4mesh4Grid2atEi.cold", "mesh::Grid::at(int)"},
    {"solve.constprop.0.isra.0", "solve"},
    {"advance._omp_fn.0", "advance._omp_fn.0"},
    {"memcpy@@GLIBC_2.14", "memcpy"},
    {"__solver_MOD_relax", "solver::relax"},
    {"_Znot", "_Znot"},
};

START_TEST(names_are_as_their_authors_wrote_them)
{
    AUTO_FREE char *name = demangle(names[_i][0]);
    ck_assert_str_eq(name, names[_i][1]);
}
END_TEST

static const char *const short_names[][2] = {
    {"std::map<int, std::less<int> >::operator[](int const&)", "std::map<>::operator[]"},
    {"std::pair<int, int> const& mesh::pick<int (*)(int)>(int) const", "mesh::pick<>"},
    {"bool std::operator< <char>(char, char)", "std::operator< <>"},
    {"main::{lambda(int)#1}::operator()(int) const", "main::{lambda#1}::operator()"},
    {"void (anonymous namespace)::solve<2>(double*)", "(anonymous namespace)::solve<>"},
    {"operator new[](unsigned long)", "operator new[]"},
    {"<alloc::vec::Vec<T> as core::ops::Drop>::drop",
     "<alloc::vec::Vec<T> as core::ops::Drop>::drop"},
    {"grid::apply::<fn(u8) -> u8>", "grid::apply::<>"},
    {"main.(*Grid).At", "main.(*Grid).At"},
    {"operators", "operators"},
    {"<module>", "<module>"},
    {"cut<short(", "cut<>"},
};

START_TEST(a_short_name_keeps_the_functions_own)
{
    AUTO_FREE char *name = function_name_shorten(short_names[_i][0]);
    ck_assert_str_eq(name, short_names[_i][1]);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, x86_64_finds_the_caller_of_nothing_on_the_stack);
    tcase_add_test(tests, aarch64_finds_it_in_the_link_register_and_drops_signatures);
    tcase_add_test(tests, aarch64_reads_the_fault_from_a_signal_frame);
    tcase_add_test(tests, a_circle_of_frame_pointers_ends);
    tcase_add_loop_test(tests, names_are_as_their_authors_wrote_them, 0, ARRAY_SIZE(names));
    tcase_add_loop_test(tests, a_short_name_keeps_the_functions_own, 0, ARRAY_SIZE(short_names));
}
