// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/analyze/failure.h"

#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "lib/cleanup.h"
#include "lib/debug/paths.h"
#include "lib/text.h"
#include "spank/analyze/cause-rules.h"
#include "spank/analyze/libraries/mpi.h"
#include "spank/analyze/libraries/runtime.h"
#include "spank/protocol/programs.h"
#include "spank/record/describe.h"

#define READ_OUTPUT "Read the end of the job's error output."

enum {
    STATUS_NOT_EXECUTABLE = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_OF_SIGNAL = 128,
    STATUS_OF_RUST_PANIC = 101,
    PROBE_BYTES = 64 * 1024,
};

static bool has_function(const struct record *record, const char *beginning)
{
    VECTOR_FOREACH(frame, &record->frames)
        if (frame->function && text_starts_with(frame->function, beginning))
            return true;
    return false;
}

static bool is_in(const struct record_frame *frame, const char *library)
{
    return frame->module && text_starts_with(basename(frame->module), library);
}

// Only a write shows a quota on every kind of file system. The file has no name by then.
static int try_to_write_beside(const char *path)
{
    AUTO_FREE char *name = xasprintf("%.*s.crashlog-XXXXXX", (int)(basename(path) - path), path);
    AUTO_CLOSE int fd = mkostemp(name, O_CLOEXEC);
    if (fd < 0)
        return errno;
    unlink(name);
    AUTO_FREE char *bytes = xcalloc(PROBE_BYTES, 1);
    memset(bytes, '\n', PROBE_BYTES);
    return write(fd, bytes, PROBE_BYTES) < 0 || fdatasync(fd) < 0 ? errno : 0;
}

static bool rule_output_full(const struct cause_context *context)
{
    const char *path = context->crash->output.path;
    const int failure = *path == '/' ? try_to_write_beside(path) : 0;
    return (failure == ENOSPC || failure == EDQUOT) &&
           cause_conclude(
               context, CAUSE_OUTPUT_FULL,
               "Free some space there, or give the job another --output, and run it again.",
               "When it failed, nothing could be written beside the job's output, %s: %s. "
               "Its last messages are probably lost.",
               path, failure == EDQUOT ? "your quota is used up" : "the disk is full");
}

static bool rule_signal(const struct cause_context *context)
{
    const struct record *record = context->record;
    const struct event_sender *sender = &context->event->sender;
    if (!record->signal)
        return false;
    // The kernel's SIGPIPE looks as if the process had sent it to itself.
    static const char *const sending[] = {"kill", "raise", "pthread_kill", NULL};
    if (context->event->fatal.number == SIGPIPE && sender->origin <= EVENT_FROM_SELF &&
        !runtime_was_in(record, sending))
        return cause_conclude(
            context, CAUSE_BROKEN_PIPE,
            "A reader such as head or grep -q stops early on purpose. Under `set -o pipefail` that "
            "fails the script with status 141, so turn pipefail off for this pipeline.",
            "%s wrote to a pipe or socket whose reader had ended.", describe_program(record));
    if (sender->origin == EVENT_FROM_SLURM)
        return cause_conclude(
            context, CAUSE_KILLED,
            "Make the program handle that signal. To warn only the script, write --signal=B:..., "
            "and give the script a trap for it.",
            "Slurm sent it %s, as --signal and scancel --signal do, and it had no handler for "
            "that.",
            record->signal);
    return cause_conclude(context, CAUSE_KILLED,
                          "Look for what sent it: --signal, a script of the job, or a timer.",
                          "It was ended by %s%s%s.", record->signal,
                          sender->origin > EVENT_FROM_SELF ? ", from " : "",
                          sender->origin > EVENT_FROM_SELF ? sender->name : "");
}

static bool rule_mpi_abort(const struct cause_context *context)
{
    static const char advice[] =
        "Read the code at that call, and what this rank printed before it.";
    const char *call = mpi_find_call(context->record);
    if (!call || !mpi_is_aborting(context->record))
        return false;
    if (strcmp(call, MPI_ABORT_CALL) != 0)
        return cause_conclude(context, CAUSE_MPI_ABORT, advice,
                              "%s met an error, which ends every rank.", call);
    return cause_conclude(context, CAUSE_MPI_ABORT, advice,
                          "It called MPI_Abort, which ends every rank.");
}

// A sanitizer's own _exit() and signal handlers are on the stack of any program that has one.
static bool rule_sanitizer(const struct cause_context *context)
{
    static const char *const libraries[] = {"libasan.", "libubsan.", "libtsan.", "liblsan.",
                                            "libclang_rt."};
    const struct record *record = context->record;
    bool is_report = has_function(record, "__sanitizer::Die");
    for (size_t i = 0; i < ARRAY_SIZE(libraries); i++)
        is_report |= record->frames.count > 2 && is_in(&record->frames.items[0], libraries[i]) &&
                     is_in(&record->frames.items[2], libraries[i]);
    return is_report && cause_conclude(context, CAUSE_SANITIZER,
                                       "Read the sanitizer's report in the job's error output.",
                                       "A sanitizer found an error, and ended the program.");
}

static bool rule_fortran(const struct cause_context *context)
{
    const struct record *record = context->record;
    const bool is_stop = has_function(record, "_gfortran_error_stop") ||
                         has_function(record, "_gfortran_stop_") ||
                         has_function(record, "for_stop_core");
    bool is_error = has_function(record, "_gfortran_runtime_error") ||
                    has_function(record, "for__issue_diagnostic");
    // The library's own functions have no names, but only they exit during input or output.
    for (size_t i = 0; i < record->frames.count && !is_error; i++) {
        is_error = is_in(&record->frames.items[i], "libgfortran") &&
                   !has_function(record, "_gfortran_exit");
        if (!record->frames.items[i].module || !paths_is_c_library(record->frames.items[i].module))
            break;
    }
    if (is_stop)
        return cause_conclude(context, CAUSE_FORTRAN_ERROR, "Read the code at that statement.",
                              "It reached an `error stop` or `stop` statement.");
    return is_error && cause_conclude(context, CAUSE_FORTRAN_ERROR,
                                      "Look for \"runtime error\" in the job's error output.",
                                      "Fortran's runtime found an error, and ended the program.");
}

// Rust has unwound the stack by the time that it exits.
static bool rule_panic(const struct cause_context *context)
{
    static const char advice[] = "Read the panic's message in the job's error output.";
    const struct record *record = context->record;
    if (has_function(record, "runtime.fatalpanic") || has_function(record, "runtime.fatalthrow"))
        return cause_conclude(context, CAUSE_PANIC, advice, "Go's runtime ended it after a panic.");
    struct object_file *program = record->exit_code == STATUS_OF_RUST_PANIC
                                      ? object_cache_open(context->objects, &context->crash->image,
                                                          &context->crash->executable)
                                      : NULL;
    return program && symbols_find(&program->symbols, program->module, "rust_eh_personality") &&
           cause_conclude(context, CAUSE_PANIC, advice,
                          "It is a Rust program, and 101 is the status after a panic.");
}

// sys.exit() exits from within the interpreter. After an exception, main() returns 1.
static bool rule_python_exception(const struct cause_context *context)
{
    const struct record *record = context->record;
    const char *program = record->executable ? basename(record->executable) : "";
    if (record->exit_code != 1 || !context->stack->complete || !strstr(program, "python"))
        return false;
    for (size_t i = 0; i + 1 < record->frames.count; i++)
        if (record->frames.items[i].interpreter)
            return false;
    return cause_conclude(
        context, CAUSE_UNCAUGHT_EXCEPTION,
        "Look for \"Traceback\" in the job's error output, which gives the line.",
        "Python ended with status 1, as it does when nothing catches an exception "
        "or the script cannot be compiled.");
}

// Appends the strings of a tag in the file's dynamic section.
static void list_dynamic(struct record_strings *names, const struct object_file *object,
                         int64_t tag)
{
    Elf *elf = dwfl_module_getelf(object->module, &(Dwarf_Addr){0});
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        Elf_Data *data = gelf_getshdr(section, &header) && header.sh_type == SHT_DYNAMIC
                             ? elf_getdata(section, NULL)
                             : NULL;
        GElf_Dyn entry;
        for (int i = 0; data && gelf_getdyn(data, i, &entry); i++)
            if (entry.d_tag == tag && elf_strptr(elf, header.sh_link, entry.d_un.d_val))
                VECTOR_PUSH(names, xstrdup(elf_strptr(elf, header.sh_link, entry.d_un.d_val)));
    }
}

static bool is_loaded(const struct cause_context *context, const char *name,
                      struct record_strings *needed)
{
    const struct process_image *image = &context->crash->image;
    for (size_t i = 0; i < image->mapping_count; i++) {
        const struct process_file *file = &image->mappings[i].file;
        struct object_file *object = object_cache_open(context->objects, image, file);
        AUTO(record_strings_free) struct record_strings own = {0};
        if (object)
            list_dynamic(&own, object, DT_SONAME);
        if (text_starts_with(basename(file->path), basename(name)) ||
            (own.count && !strcmp(own.items[0], name))) {
            if (object && needed->count < RECORD_MAX_MODULES * RECORD_MAX_MODULES)
                list_dynamic(needed, object, DT_NEEDED);
            return true;
        }
    }
    return false;
}

// The loader takes the libraries in this same order, and stops at the first that it cannot find.
static char *find_missing_library(const struct cause_context *context)
{
    const struct batch_crash *crash = context->crash;
    struct object_file *program =
        object_cache_open(context->objects, &crash->image, &crash->executable);
    AUTO(record_strings_free) struct record_strings needed = {0};
    if (program && !(crash->event.dropped & EVENT_DROP_MAPPINGS))
        list_dynamic(&needed, program, DT_NEEDED);
    for (size_t i = 0; i < needed.count; i++)
        if (!is_loaded(context, needed.items[i], &needed))
            return xstrdup(needed.items[i]);
    return NULL;
}

static bool rule_loader(const struct cause_context *context)
{
    static const char advice[] =
        "Load the modules or the environment that it was built with, inside "
        "the job. `ldd` on the node shows what is missing.";
    const struct record *record = context->record;
    if (!record->frames.count || !is_in(record->frames.items, "ld-"))
        return false;
    AUTO_FREE char *library = find_missing_library(context);
    if (library)
        return cause_conclude(context, CAUSE_MISSING_LIBRARY, advice,
                              "The dynamic loader could not load %s.", library);
    return cause_conclude(
        context, CAUSE_MISSING_LIBRARY, advice,
        "The dynamic loader ended it: a library, or a function or version in one, "
        "is missing.");
}

static bool rule_exit(const struct cause_context *context)
{
    const struct record *record = context->record;
    const bool is_shell = program_is_wrapper(record->executable ? record->executable : "") ||
                          program_is_wrapper(record->process_name ? record->process_name : "");
    const char *meaning = !is_shell ? ""
                          : record->exit_code == STATUS_NOT_FOUND
                              ? " A shell does so when a command is not found."
                          : record->exit_code == STATUS_NOT_EXECUTABLE
                              ? " A shell does so when a command cannot be executed."
                          : record->exit_code > STATUS_OF_SIGNAL
                              ? " A shell does so when a signal has ended a command; subtract 128 "
                                "for its number."
                              : "";
    return cause_conclude(context, CAUSE_ERROR_EXIT, READ_OUTPUT,
                          "It exited with status %" PRId64 ".%s", record->exit_code, meaning);
}

void failure_explain(struct record *record, const struct batch_crash *crash,
                     const struct unwound *stack, struct object_cache *objects)
{
    // The first that applies decides. The last always does.
    static bool (*const rules[])(const struct cause_context *) = {
        rule_mpi_abort, rule_signal, rule_output_full,      rule_loader, rule_sanitizer,
        rule_fortran,   rule_panic,  rule_python_exception, rule_exit,
    };
    const struct cause_context context = {record,         crash, &crash->event,
                                          &stack->origin, stack, objects};
    for (size_t i = 0; i < ARRAY_SIZE(rules) && !rules[i](&context); i++)
        continue;
}
