// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/analyze/core-locate.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "lib/debug/core_search.h"
#include "lib/debug/paths.h"
#include "lib/number.h"
#include "lib/text.h"
#include "lib/timestamp.h"
#include "spank/analyze/process.h"
#include "spank/record/core.h"

// How to give the program a higher core size limit depends on what started it.
static const char *advise_limit(const struct event_step *step, const struct batch_crash *crash)
{
    if (process_variable(crash, "OMPI_COMM_WORLD_RANK") ||
        process_variable(crash, "MPI_LOCALRANKID"))
        return "Raise the limit in each rank: mpirun sh -c 'ulimit -c unlimited; exec PROGRAM'";
    if (step->step_id == EVENT_STEP_BATCH)
        return "Run `ulimit -c unlimited` in the job script, before the program.";
    if (step->step_id == EVENT_STEP_EXTERN || step->step_id == EVENT_STEP_INTERACTIVE)
        return "Run `ulimit -c unlimited` before the program.";
    return "Run `ulimit -c unlimited` before srun, and give srun --propagate=CORE.";
}

// Takes ownership of `reason`.
static void explain(struct record_core *core, enum core_status status, char *reason,
                    const char *advice)
{
    core->status = status;
    core->reason = reason;
    core->advice = xstrdup(advice);
}

static bool has_process(const struct event *event)
{
    return event->flags & EVENT_HAS_PROCESS;
}

static int64_t seconds_of(const struct event *event)
{
    return event->time_ns / 1000000000;
}

// The kernel sets this bit for a truncated core too, and clears it if writing failed.
static bool was_dumped(const struct event *event)
{
    return (event->flags & EVENT_HAS_STATUS) && WIFSIGNALED(event->wait_status) &&
           WCOREDUMP(event->wait_status);
}

static bool limit_is_too_low(const struct event *event)
{
    return event->limits.core < (uint64_t)getpagesize();
}

static bool signal_dumps_core(int number)
{
    static const int dumping[] = {SIGQUIT, SIGILL,  SIGTRAP, SIGABRT, SIGBUS,
                                  SIGFPE,  SIGSEGV, SIGXCPU, SIGXFSZ, SIGSYS};
    for (size_t i = 0; i < ARRAY_SIZE(dumping); i++)
        if (dumping[i] == number)
            return true;
    return false;
}

static void explain_limit(struct record_core *core, const struct event_step *step,
                          const struct batch_crash *crash)
{
    explain(core, CORE_NONE,
            crash->event.limits.core ? xstrdup("the core size limit is less than one page")
                                     : xstrdup("the core size limit is 0"),
            advise_limit(step, crash));
}

// Explains, and returns true, if the process ended in a way that leaves no core on any host.
static bool ended_without_core(struct record_core *core, const struct event *event)
{
    if (event->kind == EVENT_HANDLED_FAULT)
        explain(
            core, CORE_NONE, xstrdup("a signal handler caught the fault and exited"),
            "Turn off the program's handler for this signal, or have it raise the signal again.");
    else if (event->kind == EVENT_ADDRESS_LIMIT)
        explain(core, CORE_NONE, xstrdup("the process exited by itself"), NULL);
    else if (!signal_dumps_core(event->fatal.number))
        explain(core, CORE_NONE,
                xstrdup(event->fault.number ? "it was killed before its signal handler had finished"
                                            : "this signal never writes a core"),
                NULL);
    else if (has_process(event) && event->dumpable == 0)
        explain(core, CORE_NONE, xstrdup("the process is not dumpable"),
                "Run a copy of the program that you can read, that is not set-id, and that does "
                "not turn off PR_SET_DUMPABLE.");
    return core->reason;
}

// Apport keeps a core if the limit allows one, and otherwise only a report of a packaged program.
static char *apport_command(const struct batch_crash *crash, uint32_t uid, uint32_t pid)
{
    if (!limit_is_too_low(&crash->event))
        return xasprintf("cp /var/lib/apport/coredump/core.*.%u.*.%u.* core.%u", uid, pid, pid);
    AUTO_FREE char *name = xstrdup(crash->executable.path);
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '_';
    AUTO_FREE char *path = xasprintf("/var/crash/%s.%u.crash", name, uid);
    struct strbuf command = {0};
    strbuf_puts(&command, "apport-unpack ");
    text_shell_quote(&command, path);
    strbuf_printf(&command, " crash.%u", pid);
    return strbuf_take(&command);
}

static char *retrieval_command(enum core_destination destination, const struct batch_crash *crash,
                               uint32_t uid)
{
    const struct event *event = &crash->event;
    const uint32_t pid = has_process(event) ? event->host_pid : event->pid;
    switch (destination) {
    case CORE_TO_SYSTEMD: // pids come round again, so bound the time; a dump can take long
        return xasprintf("coredumpctl dump %u --since=@%" PRId64 " --until=@%" PRId64
                         " --output=core.%u",
                         pid, seconds_of(event) - 3600, seconds_of(event) + 3600, pid);
    case CORE_TO_APPORT:
        return apport_command(crash, uid, pid);
    case CORE_TO_ABRT:
        return xasprintf("cp /var/spool/abrt/ccpp-*-%u/coredump core.%u", pid, pid);
    default:
        return NULL;
    }
}

static void locate_piped(struct record_core *core, const struct event_step *step,
                         const struct batch_crash *crash, const struct core_pattern *pattern)
{
    const struct event *event = &crash->event;
    const enum core_destination destination = core_pattern_destination(pattern);
    AUTO_STRBUF struct strbuf where = {0};
    core_pattern_describe(&where, pattern);

    // The kernel ignores the limit for a pipe, but systemd-coredump obeys it when it is told it.
    if (destination == CORE_TO_SYSTEMD && core_pattern_has(pattern, 'c') &&
        limit_is_too_low(event)) {
        explain_limit(core, step, crash);
    } else if (event->limits.core == 1 && !was_dumped(event)) {
        explain(core, CORE_NONE, xstrdup("a core size limit of 1 byte turns off core handlers"),
                advise_limit(step, crash));
    } else if ((event->flags & EVENT_HAS_STATUS) && !was_dumped(event)) {
        explain(core, CORE_NONE, xasprintf("the kernel could not send it %s", where.data),
                "Ask an administrator to check the node's core handler and core_pipe_limit.");
    } else {
        const bool doubtful = destination == CORE_TO_APPORT && limit_is_too_low(event);
        explain(
            core, CORE_PIPED,
            xasprintf("it went %s%s", where.data,
                      doubtful
                          ? ", which at this core size limit keeps cores only of packaged programs"
                          : ""),
            doubtful ? advise_limit(step, crash) : NULL);
        core->command = retrieval_command(destination, crash, step->uid);
        core->node_local = true;
    }
}

static struct core_values values_of(const struct event_step *step, const struct batch_crash *crash)
{
    const struct event *event = &crash->event;
    struct core_values values = {
        .pid = event->pid,
        .tid = -1,
        .host_pid = -1,
        .host_tid = -1,
        .uid = step->uid,
        .gid = step->gid,
        .signal = event->fatal.number,
        .dump_mode = -1,
        .limit = event->limits.core,
        .host = *event->hostname ? event->hostname : NULL,
    };
    if (has_process(event)) {
        values.pid = event->own_pid;
        values.tid = event->own_tid;
        values.host_pid = event->host_pid;
        values.host_tid = event->host_tid;
        values.uid = event->uid;
        values.gid = event->gid;
        values.dump_mode = event->dumpable;
        values.thread_name = event->thread_name;
        if (*crash->executable.path && !crash->executable.deleted)
            values.executable = crash->executable.path;
    }
    return values;
}

// job_container/tmpfs keeps a job's /tmp in BasePath/JOBID/.JOBID. A path that leads nowhere on the
// host is of a mount that only the job has.
static bool is_deleted_with_job(const char *path, const struct stat *status, uint32_t job_id)
{
    AUTO_FREE char *private_part = xasprintf("/%u/.%u/", job_id, job_id);
    struct stat on_host;
    if (strstr(path, private_part))
        return true;
    if (stat(path, &on_host))
        return errno == ENOENT;
    return on_host.st_dev != status->st_dev || on_host.st_ino != status->st_ino;
}

static void explain_truncation(struct record_core *core, const struct event_step *step,
                               const struct batch_crash *crash, const struct core_found *found)
{
    const struct event *event = &crash->event;
    const struct size_text whole = number_format_size(found->file.whole_size);
    if (event->limits.core < found->file.whole_size)
        explain(core, CORE_TRUNCATED,
                xasprintf("it needs %s and the core size limit is %s", whole.text,
                          number_format_size(event->limits.core).text),
                advise_limit(step, crash));
    else if (event->limits.file_size < found->file.whole_size)
        explain(core, CORE_TRUNCATED,
                xasprintf("it needs %s and the file size limit is %s", whole.text,
                          number_format_size(event->limits.file_size).text),
                "Run `ulimit -f unlimited` before the program is started.");
    else
        explain(
            core, CORE_TRUNCATED,
            xstrdup("writing stopped early, because there was no room or the process was killed"),
            "Run the job in a directory with room and quota for all of the process's memory.");
}

static void take_file(struct record_core *core, const struct event_step *step,
                      const struct batch_crash *crash, const struct core_found *found)
{
    core->path = paths_of(found->fd);
    core->node_local = !paths_is_on_network(found->fd);
    core->temporary = core->path && is_deleted_with_job(core->path, &found->status, step->job_id);
    if (found->match == MATCH_OTHER) {
        explain(core, CORE_OVERWRITTEN, xstrdup("another process wrote a core of the same name"),
                "Run each rank in a directory of its own, or ask an administrator to put %p in "
                "core_pattern.");
        return;
    }
    core_remember(core, &found->status);
    if (found->match == MATCH_UNREADABLE)
        explain(core, CORE_INACCESSIBLE, xstrdup("only root may read a set-id program's core"),
                NULL);
    else if (found->match == MATCH_LIKELY ||
             (uint64_t)found->status.st_size < found->file.whole_size)
        explain_truncation(core, step, crash, found);
    else
        core->status = CORE_PRESENT;
    if (core->temporary && !core->advice)
        core->advice = xstrdup("Give srun or sbatch --crashlog-cores=DIR to keep a copy.");
}

static void explain_no_file(struct record_core *core, const struct batch_crash *crash,
                            const struct core_pattern *pattern, const struct core_found *found)
{
    const struct event *event = &crash->event;
    const bool relative = *pattern->text != '/';
    AUTO_FREE char *place = relative && *crash->directory.path
                                ? xasprintf("%s in %s", pattern->text, crash->directory.path)
                                : xstrdup(pattern->text);
    if (was_dumped(event))
        explain(core, CORE_MISSING,
                xasprintf("the kernel wrote one, but there is no %s: %s", place,
                          relative && !has_process(event) ? "the process may have changed directory"
                                                          : "it was moved or deleted"),
                NULL);
    else if (found->obstacle)
        explain(core, CORE_NONE,
                xasprintf("cannot create %s: %s", place, strerror(found->obstacle)),
                relative ? "Run the program in a directory that you can write to."
                         : "Create that directory, or ask an administrator to.");
    else if (has_process(event) && event->dumpable == 2 && relative)
        explain(core, CORE_NONE, xstrdup("a set-id program needs an absolute core_pattern"), NULL);
    else
        explain(core, CORE_NONE, xasprintf("the kernel did not write %s", place),
                "Check that the disk has room and keeps the owners and modes of files, and that "
                "the program does not lower its own core size limit.");
}

// The kernel removes an earlier core of the same name before it writes its own, so a core that is
// being displaced looks gone, or empty, for a moment. All of a batch's crashes share the wait.
static struct core_found search_with_retries(int start, const struct core_wanted *wanted,
                                             bool must_exist)
{
    static int pauses_left = 10;
    for (;; pauses_left--) {
        struct core_found found = core_search(start, wanted);
        if (!must_exist || !pauses_left || (found.fd >= 0 && found.status.st_size > 0))
            return found;
        cleanup_close(&found.fd);
        timestamp_sleep_ms(40);
    }
}

static int locate_file(struct record_core *core, const struct event_step *step,
                       const struct batch_crash *crash, const struct core_pattern *pattern)
{
    const struct event *event = &crash->event;
    const struct core_values values = values_of(step, crash);
    AUTO_FREE char *name = core_pattern_expand(pattern, &values);
    AUTO_CLOSE int start = *name == '/' ? paths_find(&crash->image, "/")
                                        : paths_find_file(&crash->image, &crash->directory);
    struct core_found found = {.fd = -1, .obstacle = ENOENT};
    if (start >= 0)
        found = search_with_retries(
            start, &(struct core_wanted){name, values.pid, seconds_of(event)}, was_dumped(event));
    AUTO_CLOSE int fd = found.fd;

    // Another's core took this one's place only if this one could be written, and under that name.
    const bool displaced =
        !found.obstacle && !strchr(name, '*') && (was_dumped(event) || has_process(event));
    if (found.match > MATCH_OTHER || (found.match == MATCH_OTHER && displaced))
        take_file(core, step, crash, &found);
    else
        explain_no_file(core, crash, pattern, &found);
    return core->status == CORE_PRESENT || core->status == CORE_TRUNCATED ? TAKE(fd, -1) : -1;
}

int core_locate(struct record_core *core, const struct event_step *step,
                const struct batch_crash *crash, const struct core_pattern *pattern)
{
    const enum core_destination destination = core_pattern_destination(pattern);
    if (ended_without_core(core, &crash->event))
        return -1;
    if (destination == CORE_TO_NOWHERE)
        explain(core, CORE_NONE, xstrdup("the node's core_pattern discards cores"),
                "Ask an administrator to set kernel.core_pattern.");
    else if (destination != CORE_TO_FILE)
        locate_piped(core, step, crash, pattern);
    // The exit status decides, because a task may have raised the limit that it started with.
    else if (limit_is_too_low(&crash->event) && !was_dumped(&crash->event))
        explain_limit(core, step, crash);
    else
        return locate_file(core, step, crash, pattern);
    return -1;
}

void core_locate_moved(struct record_core *core, const char *path)
{
    AUTO_CLOSE int fd = open(path, O_PATH | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status))
        return;
    core_remember(core, &status);
    free(core->path);
    core->path = xstrdup(path);
    core->node_local = !paths_is_on_network(fd);
    core->temporary = false;
    if (core->status == CORE_PRESENT)
        free(TAKE(core->advice, NULL));
}
