// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/rehearsal/trial.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "lib/file.h"
#include "lib/number.h"
#include "lib/slurm/hostlist.h"
#include "lib/text.h"
#include "lib/timestamp.h"
#include "validator/rehearsal/accounting_cache.h"
#include "validator/rehearsal/examine.h"
#include "validator/rehearsal/provisions.h"
#include "validator/rehearsal/seal/seal.h"

#define COMMAND_LOG "command.log"

enum {
    // Its threads read their settings, and its main loop goes round once a second.
    RUN_MS = 1200,
    MOST_WAITS = 4, // for a start that is slow over its look-ups
    EXIT_MS = 5000, // from a fatal error to its exit
    // Each is a request of its own. Failing the nodes ends the other running jobs in one.
    MOST_CANCELLED = 100,
    MOST_JOBS_IN_DETAIL = 10000,
    SLURMDBD_PORT = 6819,
    // Before the caller's deadline, so that the reason is ours to give.
    DEADLINE_MARGIN_MS = 500,
};

// A step returns one of these, or -1 if the rehearsal cannot go on.
enum {
    GO_ON = 0,
    HAS_OUTCOME = 1,
};

// Lines of slurmctld's log that show how far it is.
enum sign {
    SIGN_READY,
    SIGN_LACKS_FILE, // s_p_parse_file() waits a minute for it, and slurmctld then exits
    SIGN_SAVING,
    SIGN_FATAL,
    SIGN_LOOKING_UP, // some builds try each name that does not resolve for ten seconds
    SIGN_COUNT
};

static const char sign_words[SIGN_COUNT][32] = {
    [SIGN_READY] = "Running as primary controller",
    [SIGN_LACKS_FILE] = "retrying in 1sec up to 60sec",
    [SIGN_FATAL] = " fatal: ",
    [SIGN_LOOKING_UP] = "getaddrinfo() failed",
    [SIGN_SAVING] = "Saving all slurm state",
};

struct run {
    struct trial *trial;
    const struct launch *launch;
    struct trial_result *result;
    struct error *error;
    struct tracer tracer;
    struct state_copy copy;
    struct tracer_process munged;
    struct tracer_process controller;
    struct tracer_process command;
    int log;
    off_t log_read;
    bool has_seen[SIGN_COUNT];
    struct state_save save;
};

const char *trial_step_phrase(enum trial_step step)
{
    static const char *const phrases[] = {
        [TRIAL_START] = "while it started",
        [TRIAL_STOP] = "just after its start",
        [TRIAL_RUN] = "in the first seconds after its start",
        [TRIAL_LIST] = "when its jobs and nodes were listed",
        [TRIAL_END_JOBS] = "when its jobs were cancelled",
        [TRIAL_FAIL_NODES] = "when its nodes failed",
        [TRIAL_SAVE] = "when it was stopped after some use",
        [TRIAL_RESTART] = "when it started again on the state that it had saved",
    };
    return phrases[step];
}

static pid_t controller_pid(const struct run *run)
{
    return run->tracer.calls.daemon ? run->tracer.calls.daemon : run->controller.pid;
}

static void note_crash(pid_t process, pid_t thread, int signal, void *context)
{
    struct run *run = context;
    if (process != controller_pid(run) || run->result->signal)
        return;
    run->result->signal = signal;
    run->result->suspect = examine_crash(run->copy.mounts->scratch, thread);
}

static bool controller_has_ended(void *context)
{
    const struct run *run = context;
    return !run->controller.pid || run->result->signal;
}

// The last bytes are read again with the next, in case a line was only half written.
static void follow_log(struct run *run)
{
    const ssize_t overlap = sizeof sign_words[0];
    char bytes[1 << 16];
    for (ssize_t count; (count = pread(run->log, bytes, sizeof bytes, run->log_read)) > overlap;
         run->log_read += count - overlap)
        for (size_t i = 0; i < SIGN_COUNT; i++)
            if (memmem(bytes, (size_t)count, sign_words[i], strlen(sign_words[i])))
                run->has_seen[i] = true;
}

static bool controller_has_settled(void *context)
{
    struct run *run = context;
    follow_log(run);
    return run->has_seen[SIGN_READY] || run->has_seen[SIGN_LACKS_FILE] || controller_has_ended(run);
}

static bool controller_has_saved(void *context)
{
    struct run *run = context;
    if (!run->has_seen[SIGN_SAVING])
        run->save = state_copy_latest_save(&run->copy);
    follow_log(run);
    return (run->has_seen[SIGN_SAVING] && state_copy_has_saved_since(&run->copy, &run->save)) ||
           controller_has_ended(run);
}

static bool command_has_ended(void *context)
{
    const struct run *run = context;
    return !run->command.pid || controller_has_ended(context);
}

// Returns 1 if the condition is met, and 0 if `milliseconds` pass first.
static int wait_for(struct run *run, tracer_condition *condition, int64_t milliseconds)
{
    const int64_t own = timestamp_monotonic_ms() + milliseconds;
    const int64_t overall = run->trial->deadline - DEADLINE_MARGIN_MS;
    const enum tracer_result result = tracer_wait(&run->tracer, MIN(own, overall), condition, run);
    run->result->peak_memory = run->tracer.peak_memory;
    if (result == TRACER_OUT_OF_MEMORY)
        return error_set(run->error, "slurmctld passed the limit of %s %s; see --memory-limit",
                         number_format_size(run->trial->memory_limit).text,
                         trial_step_phrase(run->result->step));
    if (result == TRACER_OUT_OF_TIME && overall < own)
        return error_set(run->error, "the time limit passed %s; see --timeout",
                         trial_step_phrase(run->result->step));
    return result == TRACER_DONE;
}

static int wait_patiently(struct run *run, tracer_condition *condition)
{
    return wait_for(run, condition, run->trial->hang_after * INT64_C(1000));
}

static int conclude(struct run *run, enum trial_outcome outcome)
{
    if (outcome == TRIAL_HANGS && tracer_freeze(controller_pid(run)))
        examine_hang(run->copy.mounts->scratch, controller_pid(run));
    run->result->outcome = outcome;
    return HAS_OUTCOME;
}

// For a controller that should be running.
static int judge_controller(struct run *run)
{
    follow_log(run);
    if (run->has_seen[SIGN_FATAL] && wait_for(run, controller_has_ended, EXIT_MS) < 0)
        return -1;
    const int status = run->controller.status;
    if (run->result->signal)
        return conclude(run, TRIAL_CRASHES);
    if (run->controller.pid)
        return GO_ON;
    if (WIFSIGNALED(status))
        return error_set(run->error, "slurmctld was ended by signal %d (%s)%s", WTERMSIG(status),
                         strsignal(WTERMSIG(status)),
                         WTERMSIG(status) == SIGKILL ? "; this host may be short of memory" : "");
    return conclude(run, TRIAL_REFUSES);
}

// Any user may open it again as /dev/stdout, which some sites name as their log.
static int open_log(const struct run *run, const char *name)
{
    const int scratch = run->copy.mounts->scratch;
    unlinkat(scratch, name, 0);
    AUTO_CLOSE int fd = openat(scratch, name, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (fd < 0 || fchmod(fd, 0666) < 0)
        return error_sys(run->error, "cannot make a log in scratch");
    return TAKE(fd, -1);
}

// `copy` names a new copy of the state, or is null to go on with the last.
static int start(struct run *run, enum trial_step step, const char *copy)
{
    const struct launch *launch = run->launch;
    run->result->step = step;
    run->result->starts++;
    if (copy && launch->conf) {
        AUTO_FREE char *location = launch_path(launch, launch->conf->state_save_location);
        if (state_copy_mount(&run->copy, copy, location, run->error) < 0)
            return -1;
    }
    cleanup_close(&run->log);
    run->log = open_log(run, TRIAL_LAST_LOG);
    run->log_read = 0;
    memset(run->has_seen, 0, sizeof run->has_seen);
    run->tracer.calls.obstacle[0] = '\0';
    const struct tracer_command command = {(const char *const *)launch->arguments.items,
                                           launch->environment.items, launch->directory,
                                           launch->starts_as_root, run->log};
    if (run->log < 0 || tracer_start(&run->tracer, &run->controller, &command, run->error) < 0)
        return -1;
    int has_settled;
    unsigned waits = 0;
    do
        has_settled = wait_patiently(run, controller_has_settled);
    while (has_settled == 0 && TAKE(run->has_seen[SIGN_LOOKING_UP], false) && ++waits < MOST_WAITS);
    memcpy(run->result->obstacle, run->tracer.calls.obstacle, CALLS_OBSTACLE_SIZE);
    if (has_settled <= 0)
        return has_settled < 0 ? -1 : conclude(run, TRIAL_HANGS);
    run->result->lacks_file = run->has_seen[SIGN_LACKS_FILE];
    return run->result->lacks_file ? conclude(run, TRIAL_REFUSES) : judge_controller(run);
}

// After its save, slurmctld would only wait for the nodes and the slurmdbd that the seal keeps from
// it.
static int stop(struct run *run, enum trial_step step)
{
    run->result->step = step;
    kill(controller_pid(run), SIGTERM);
    const int has_saved = wait_patiently(run, controller_has_saved);
    if (has_saved <= 0)
        return has_saved < 0 ? -1 : conclude(run, TRIAL_HANGS);
    const bool has_failed =
        run->result->signal || run->controller.status || run->has_seen[SIGN_FATAL];
    const int result = has_failed ? judge_controller(run) : GO_ON;
    if (result != GO_ON)
        return result;
    if (!tracer_kill_all(&run->tracer, run->munged.pid, run->trial->deadline))
        return error_set(run->error, "slurmctld could not be ended");
    return GO_ON;
}

static int let_run(struct run *run, int64_t until)
{
    run->result->step = TRIAL_RUN;
    const int waited = wait_for(run, controller_has_ended, until - timestamp_monotonic_ms());
    return waited < 0 ? -1 : judge_controller(run);
}

// What the command answers is of no account: the question is whether slurmctld survives it. One
// that gets no answer is left behind, and the stop shows whether slurmctld hangs.
static int run_command(struct run *run, enum trial_step step, const char **words)
{
    if (run->result->why_unused.text[0])
        return GO_ON;
    run->result->step = step;
    AUTO_FREE char *path = xasprintf("%s/%s", run->launch->files.commands, words[0]);
    words[0] = path;
    AUTO_CLOSE int log = open_log(run, COMMAND_LOG);
    const struct tracer_command command = {words, run->launch->environment.items,
                                           run->launch->directory, false, log};
    if (log < 0 || tracer_start(&run->tracer, &run->command, &command, run->error) < 0)
        return -1;
    const int has_ended = wait_patiently(run, command_has_ended);
    if (has_ended == 0)
        error_set(&run->result->why_unused, "%s did not end", path);
    return has_ended < 0 ? -1 : judge_controller(run);
}

static void note_failed_command(struct run *run)
{
    AUTO_FREE char *said = file_read(run->copy.mounts->scratch, COMMAND_LOG, 1 << 20, NULL, NULL);
    const char *words = said ? said : "";
    error_set(&run->result->why_unused, "it did not answer scontrol (%.*s)",
              (int)strcspn(words, "\n"), words);
}

#define WORDS(...) ((const char *[]){__VA_ARGS__, NULL})

static int list_everything(struct run *run)
{
    if (!run->launch->files.commands)
        error_set(&run->result->why_unused, "there is no scontrol beside %s", run->launch->program);
    else if (run->launch->lacks_munge)
        error_set(&run->result->why_unused, "munged does not answer");
    int result = run_command(run, TRIAL_LIST, WORDS("scontrol", "--all", "show", "partition"));
    if (result == GO_ON && run->command.status && !run->result->why_unused.text[0])
        note_failed_command(run);

    const size_t jobs = run->copy.active_jobs.count + run->copy.pending_jobs.count;
    const char **const commands[] = {
        jobs <= MOST_JOBS_IN_DETAIL ? WORDS("scontrol", "--all", "--details", "show", "job")
                                    : WORDS("squeue", "--all", "--states=all", "--format=%A"),
        WORDS("scontrol", "--all", "show", "step"),
        WORDS("scontrol", "--all", "--details", "show", "node"),
        WORDS("scontrol", "show", "reservation"),
    };
    for (size_t i = 0; i < ARRAY_SIZE(commands) && result == GO_ON; i++)
        result = run_command(run, TRIAL_LIST, commands[i]);
    return result;
}

static int end_jobs(struct run *run)
{
    const job_ids *const lists[] = {&run->copy.active_jobs, &run->copy.pending_jobs};
    char ids[ARRAY_SIZE(lists) * MOST_CANCELLED][sizeof "4294967295"];
    const char *words[ARRAY_SIZE(ids) + 2] = {"scancel"};
    size_t count = 0;
    for (size_t list = 0; list < ARRAY_SIZE(lists); list++) {
        for (size_t i = 0; i < MIN(lists[list]->count, MOST_CANCELLED); i++, count++) {
            snprintf(ids[count], sizeof ids[count], "%u", lists[list]->items[i]);
            words[count + 1] = ids[count];
        }
    }
    return count ? run_command(run, TRIAL_END_JOBS, words) : GO_ON;
}

// ALL has the dynamic nodes too, which no release without it can have.
static int fail_nodes(struct run *run)
{
    const struct conf *conf = run->launch->conf;
    AUTO_STRBUF struct strbuf nodes = {0};
    strbuf_puts(&nodes, "NodeName=");
    if (conf && run->launch->subject->target.release < UPDATES_ALL_NODES_SINCE) {
        AUTO_FREE const char **names = xcalloc(conf->nodes.count + 1, sizeof *names);
        for (size_t i = 0; i < conf->nodes.count; i++)
            names[i] = conf->nodes.items[i].name;
        hostlist_compress(&nodes, names, conf->nodes.count);
    } else {
        strbuf_puts(&nodes, "ALL");
    }
    return run_command(run, TRIAL_FAIL_NODES,
                       WORDS("scontrol", "update", nodes.data, "State=DOWN", "Reason=rehearsal"));
}

// The stop comes before slurmctld has scheduled a job, or has missed an answer from a node.
static int start_and_stop(struct run *run)
{
    const int scratch = run->copy.mounts->scratch;
    int result = start(run, TRIAL_START, TRIAL_AFTER);
    run->result->met_obstacle_at_first = run->result->obstacle[0];
    if (result >= 0 && linkat(scratch, TRIAL_LAST_LOG, scratch, TRIAL_FIRST_LOG, 0) < 0)
        return error_sys(run->error, "cannot keep a log in scratch");
    if (result == GO_ON)
        result = stop(run, TRIAL_STOP);
    run->result->has_saved = result == GO_ON;
    return result;
}

static int perform(struct run *run)
{
    const enum trial_extent extent = run->trial->extent;
    if (extent == TRIAL_START_AND_STOP)
        return start_and_stop(run);
    int result = extent == TRIAL_WHOLE ? start_and_stop(run) : GO_ON;
    if (result || (result = start(run, TRIAL_START, "used")))
        return result;
    const int64_t settled = timestamp_monotonic_ms() + RUN_MS;
    if ((result = list_everything(run)) || (result = let_run(run, settled)) ||
        (result = end_jobs(run)) || (result = fail_nodes(run)) || (result = stop(run, TRIAL_SAVE)))
        return result;
    return extent == TRIAL_USE_ONLY ? GO_ON : start(run, TRIAL_RESTART, NULL);
}

static int prepare(struct run *run, struct mounts *mounts)
{
    const struct trial *trial = run->trial;
    const struct launch *launch = run->launch;
    if (stat(launch->program, &run->tracer.calls.daemon_file) < 0)
        return error_sys(run->error, "cannot use %s", launch->program);
    if (launch->conf && (state_copy_take(&run->copy, mounts, &trial->source, run->error) < 0 ||
                         accounting_cache_update(run->copy.before, launch, run->error) < 0))
        return -1;
    if (provisions_add_files(launch, mounts, run->error) < 0)
        return -1;
    return provisions_start_munged(launch, &run->tracer, &run->munged, trial->deadline, run->error);
}

static uint16_t slurmdbd_port(const struct conf *conf)
{
    uint64_t port = SLURMDBD_PORT;
    if (conf)
        number_parse(conf_value(conf, "AccountingStoragePort", ""), UINT16_MAX, &port);
    return (uint16_t)port;
}

static int run_inside(struct mounts *mounts, void *exchange, struct error *error)
{
    struct trial *trial = exchange;
    struct run run = {
        .trial = trial,
        .launch = trial->launch,
        .result = &trial->result,
        .error = error,
        .tracer = {.calls = {.mounts = mounts,
                             .daemon_name = "slurmctld",
                             .optional_port = slurmdbd_port(trial->launch->conf)},
                   .memory_limit = trial->memory_limit,
                   .on_crash = note_crash,
                   .context = &run},
        .copy = {.mounts = mounts, .original = -1, .before = -1, .jobs = -1, .current = -1},
        .log = -1,
    };
    const int result = prepare(&run, mounts) < 0 ? -1 : perform(&run);
    state_copy_close(&run.copy);
    return result < 0 ? -1 : 0;
}

int trial_run(struct trial *trial, struct error *error)
{
    const struct launch *launch = trial->launch;
    const struct conf *conf = launch->conf;
    char own_name[HOST_NAME_MAX + 1] = "";
    gethostname(own_name, HOST_NAME_MAX);
    const struct seal_spec spec = {
        .user = launch->user,
        .hostname = launch->hostname,
        .network = {.own_names = {launch->hostname ? launch->hostname : own_name,
                                  conf && conf->controllers.count
                                      ? conf->controllers.items[0].address
                                      : NULL,
                                  conf ? conf_value(conf, "SlurmctldAddr", NULL) : NULL},
                    .invents_addresses = launch->is_elsewhere},
        .scratch_size = trial->memory_limit,
        .deadline = trial->deadline,
    };
    trial->result = (struct trial_result){0};
    return seal_run(&spec, run_inside, trial, sizeof *trial, error);
}
