// SPDX-License-Identifier: GPL-2.0-or-later
// slurm-crashlog debug: gdb on the right program and core.
#include <grp.h>
#include <inttypes.h>
#include <pwd.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "lib/file.h"
#include "lib/term.h"
#include "lib/text.h"
#include "lib/timestamp.h"
#include "spank/cli/commands.h"
#include "spank/cli/no-record.h"
#include "spank/cli/output.h"
#include "spank/record/describe.h"
#include "spank/record/group.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

// The earliest crash with the most useful core, in the latest run that has one.
static const struct record *choose_record(const struct runs *runs, enum core_status *status)
{
    struct crash_group candidates = {0};
    for (size_t run = runs->list.count; run-- > 0;)
        for (size_t i = 0; i < runs->list.items[run].count; i++)
            VECTOR_PUSH(&candidates.members, &runs->list.items[run].records[i]);
    const struct record *record = group_best_core(&candidates, status);
    VECTOR_FREE(&candidates.members);
    return record;
}

static int explain_no_core(const struct record *record, enum core_status status)
{
    AUTO_STRBUF struct strbuf line = {0};
    describe_core(&line, record, status);
    term_message("there is no core to debug here: %s", line.data);
    strbuf_truncate(&line, 0);
    if (output_fetch_command(&line, record, status))
        term_message("fetch it, and then give --core=FILE: %s", line.data);
    else if (record->core.advice)
        term_message("%s", record->core.advice);
    if (record->frames.count)
        term_message("the stack was still recorded; see slurm-crashlog info %" PRId64,
                     record->job_id);
    return STATUS_NO;
}

// Where the module is on this host, if that is not where the process saw it; or null. The copy that
// was kept beside the core is the very file that crashed.
static const char *find_elsewhere(const struct record_module *module)
{
    if (module->copy && access(module->copy, R_OK) == 0)
        return module->copy;
    return module->host_path && access(module->host_path, R_OK) == 0 ? module->host_path : NULL;
}

static const char *find_executable(const struct record *record)
{
    VECTOR_FOREACH(module, &record->modules)
        if (module->path && record->executable && strcmp(module->path, record->executable) == 0 &&
            find_elsewhere(module))
            return find_elsewhere(module);
    return record->executable;
}

static int check_file(const char *what, const char *path, struct error *error)
{
    struct stat status;
    if (!path)
        return error_set(error, "the record does not name the %s; give --%s=FILE", what, what);
    AUTO_CLOSE int fd = file_open_regular(AT_FDCWD, path, 0, &status, error);
    return fd < 0 ? error_prefix(error, "cannot read the %s (give another with --%s)", what, what)
                  : 0;
}

static void warn_if_changed(const struct record *record, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && status.st_mtime > record->time_us / MICROSECONDS)
        term_message("warning: %s has changed since the crash, so gdb may show wrong frames", path);
}

static void warn_of_libraries(const struct record *record)
{
    VECTOR_FOREACH(module, &record->modules) {
        if (!module->path || (record->executable && !strcmp(module->path, record->executable)))
            continue;
        if (module->changed)
            term_message("warning: %s changed while the program ran, so gdb may show wrong frames",
                         module->path);
        else if (!module->copy)
            warn_if_changed(record, module->host_path ? module->host_path : module->path);
    }
}

static void push(struct record_strings *argv, const char *option, const char *value)
{
    VECTOR_PUSH(argv, xasprintf("%s%s", option, value));
}

// gdb expands a leading "~", and takes a core that starts with a digit for a pid.
static void push_path(struct record_strings *argv, const char *option, const char *path)
{
    VECTOR_PUSH(argv, xasprintf("%s%s%s", option, *path == '/' ? "" : "./", path));
}

// gdb's commands have no quoting that is safe for any text, so they get only plain names.
static void push_commands(struct record_strings *argv, const struct record *record)
{
    AUTO_STRBUF struct strbuf directories = {0};
    VECTOR_FOREACH(module, &record->modules) {
        const char *path = find_elsewhere(module);
        if (!path || path[strspn(path, NAME_CHARACTERS "/.+-")])
            continue;
        strbuf_separate(&directories, ":");
        strbuf_append(&directories, path, (size_t)(basename(path) - path));
    }
    if (directories.length)
        push(argv, "--init-eval-command=set solib-search-path ", directories.data);
    push(argv, "--eval-command=", "backtrace 30");
    const struct record_frame *culprit = describe_native_culprit(record);
    if (culprit && culprit->file && culprit->function &&
        !culprit->function[strspn(culprit->function, NAME_CHARACTERS)])
        push(argv, "--eval-command=frame function ", culprit->function);
}

static int start_gdb(const struct options *options, const struct record *record,
                     bool as_another_user)
{
    const char *executable = options->executable ? options->executable : find_executable(record);
    const char *core = options->core ? options->core : record->core.path;
    struct error error;
    if (record->container && !options->executable)
        term_message("the program ran in the image %s, whose files gdb cannot read. Unpack it with "
                     "`apptainer build --sandbox DIR IMAGE`, and give: --executable=DIR/PROGRAM -- "
                     "-iex 'set sysroot DIR'",
                     record->container);
    if (check_file("core", core, &error) < 0 || check_file("executable", executable, &error) < 0) {
        term_message("%s", error.text);
        return STATUS_NO;
    }
    if (executable == record->executable)
        warn_if_changed(record, executable);
    warn_of_libraries(record);

    AUTO(record_strings_free) struct record_strings argv = {0};
    push(&argv, "gdb", "");
    push(&argv, "--quiet", "");
    if (as_another_user)
        push(&argv, "--nx", "");
    push_path(&argv, "--se=", executable);
    push_path(&argv, "--core=", core);
    push_commands(&argv, record);
    for (char **argument = options->passed_arguments; *argument; argument++)
        push(&argv, *argument, "");
    if (options->dry_run) {
        AUTO_STRBUF struct strbuf line = {0};
        VECTOR_FOREACH(word, &argv) {
            strbuf_separate(&line, " ");
            text_shell_quote(&line, *word);
        }
        text_print(stdout, line.data);
        putchar('\n');
        return STATUS_OK;
    }
    VECTOR_PUSH(&argv, NULL);
    execvp("gdb", argv.items);
    term_message("cannot run gdb: %s", strerror(errno));
    return STATUS_NO;
}

static int become(uid_t uid, struct error *error)
{
    const struct passwd *account = getpwuid(uid);
    if (!account)
        return error_set(error, "cannot run gdb as uid %u, which has no account here", uid);
    // As su -c does: without the terminal as its own, the user's process cannot type into it.
    if (setsid() < 0 || initgroups(account->pw_name, account->pw_gid) < 0 ||
        setgid(account->pw_gid) < 0 || setuid(uid) < 0)
        return error_sys(error, "cannot become %s", account->pw_name);
    AUTO_FREE char *term = xstrdup(getenv("TERM"));
    AUTO_FREE char *path = xstrdup(getenv("PATH"));
    clearenv();
    setenv("HOME", account->pw_dir, 1);
    setenv("TERM", term ? term : "dumb", 1);
    setenv("PATH", path ? path : "/usr/bin:/bin", 1);
    return 0;
}

// A user's files can attack whoever parses them, so root has the user do it.
static int start_gdb_as_user(const struct options *options, const struct record *record)
{
    struct error error;
    const pid_t child = fork();
    if (child < 0) {
        error_sys(&error, "cannot start gdb");
        return output_failure(options, &error);
    }
    if (child == 0)
        return become((uid_t)record->user_id, &error) < 0 ? output_failure(options, &error)
                                                          : start_gdb(options, record, true);
    // The terminal's signals reach only this process now.
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        const int number = sigwaitinfo(&signals, NULL);
        if (number > 0 && number != SIGCHLD)
            kill(child, number);
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_ERROR;
}

int debug_main(struct options *options)
{
    AUTO_RUNS struct runs runs = {0};
    const int loaded = no_record_load_runs(&runs, options);
    if (loaded != STATUS_OK)
        return loaded;
    enum core_status status;
    const struct record *record = choose_record(&runs, &status);
    if (!options->core && status == CORE_TRUNCATED)
        term_message("warning: the core is truncated, so gdb may find no stack in it");
    else if (!options->core && status != CORE_PRESENT)
        return explain_no_core(record, status);
    if (geteuid() == 0 && record->user_id != 0)
        return start_gdb_as_user(options, record);
    return start_gdb(options, record, false);
}
