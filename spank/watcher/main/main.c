// SPDX-License-Identifier: GPL-2.0-or-later
// crashlog-watch: the plugin's other half, one process for each step. It does as root all that is
// unsafe inside slurmstepd, and ends when the plugin has gone and its last helper has.
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "lib/timestamp.h"
#include "spank/protocol/programs.h"
#include "spank/watcher/cgroup.h"
#include "spank/watcher/layer.h"
#include "spank/watcher/live/survey.h"
#include "spank/watcher/log.h"
#include "spank/watcher/main/output.h"
#include "spank/watcher/node.h"
#include "spank/watcher/notes/failure.h"
#include "spank/watcher/notes/hung-handler.h"
#include "spank/watcher/notes/stacks.h"
#include "spank/watcher/pipeline.h"

#define IDLE_TICK_MS 2000    // how soon the off switch releases a quiet step
#define BUSY_TICK_MS 250     // for the helpers' time limits
#define AWAITED_TICK_MS 20   // for a free helper slot, and the step's time limit
#define EARLY_REPORT_MS 1000 // for ranks that crash together, and a step that is about to end
#define MOST_EARLY_REPORTS 3
#define PREPARE_STORE_SECONDS 2
#define STUCK_HELPER_TICK_MS 1000

static const struct layer *const layers[] = {
    [EVENT_LAYER_EXIT] = NULL,
    [EVENT_LAYER_CONNECTOR] = &connector_layer,
    [EVENT_LAYER_BPF] = &bpf_layer,
};

struct watcher {
    struct step_state state;
    struct stages stages;
    struct pipeline pipeline;
    struct note_queue notes; // its text is all that waits for the job's stderr
    struct failure failure;
    struct stacks stacks;
    struct hung_handlers hung_handlers;
    struct survey_schedule surveys;
    struct helper writer;
    struct strbuf being_written;
    int64_t report_at; // before the step's end, or 0
    unsigned early_reports;
    const struct layer *layer;
    int layer_fd;
    bool is_connected; // to the plugin
    bool is_off;
    uint32_t question; // MESSAGE_SETTLE or MESSAGE_END while the plugin waits for an answer
    int64_t answer_by; // shared by both questions, so that a step waits only once
};

static void keep_only_variables(const char *run_dir, const char *slurm_commands)
{
    static const char *const names[] = {"TZ", "SLURM_CONF", "ASAN_OPTIONS", "UBSAN_OPTIONS",
                                        "PATH"};
    char *values[ARRAY_SIZE(names)];
    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
        values[i] = xstrdup(getenv(names[i]));
    clearenv();
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        if (values[i])
            setenv(names[i], values[i], 1);
        free(values[i]);
    }
    setenv("CRASHLOG_RUN_DIR", run_dir, 1);
    if (slurm_commands)
        setenv("CRASHLOG_SLURM_BIN", slurm_commands, 1);
}

// Sheds all that came from slurmstepd: above all its descriptors, on which others wait for EOF.
static void detach(void)
{
    const pid_t pid = fork();
    if (pid != 0)
        _exit(pid < 0);
    setsid();
    const int nothing = open("/dev/null", O_RDWR); // NOLINT(android-cloexec-open): it may become 0
    for (int fd = 0; fd < CHANNEL_FD; fd++)
        dup2(nothing, fd);
    helper_close_from(CHANNEL_FD + 1);
    fcntl(CHANNEL_FD, F_SETFL, O_NONBLOCK);
    if (chdir("/") < 0)
        _exit(EXIT_FAILURE);
    umask(022);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGCHLD, SIG_DFL);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

static void run_recorder(struct watcher *watcher, const char *mode, int slot, uint64_t seconds)
{
    stages_start_recorder(
        &watcher->stages, &watcher->pipeline.helper, mode,
        (struct helper_plan){.input = -1, .analyses = -1, .slot = slot, .seconds = seconds});
}

static void begin_node(struct watcher *watcher)
{
    const struct capture_options *options = &watcher->state.options;
    uint32_t chosen = options->layer;
    struct error error;
    for (; layers[chosen] && layers[chosen]->prepare(options, &error) < 0; chosen--)
        log_info("cannot use capture=%s: %s", capture_layer_name(chosen), error.text);
    log_info("using capture=%s", capture_layer_name(chosen));
    node_begin(options, chosen);

    run_recorder(watcher, "--start", -1, PREPARE_STORE_SECONDS);
    const int64_t deadline = watcher->pipeline.helper.deadline + BUSY_TICK_MS;
    while (helper_reap() && timestamp_monotonic_ms() < deadline)
        timestamp_sleep_ms(2);
    cleanup_close(&watcher->pipeline.helper.output.fd);
    channel_send(CHANNEL_FD, MESSAGE_DONE, NULL, 0);
}

static void open_layer(struct watcher *watcher, uint32_t layer_of_node)
{
    struct step_state *state = &watcher->state;
    const uint32_t expected = MIN(layer_of_node, state->options.layer);
    uint32_t chosen = state->options.layer;
    struct error error;
    struct error reason = {0};
    for (; layers[chosen] && (watcher->layer_fd = layers[chosen]->open(state, &error)) < 0;
         chosen--) {
        log_debug("cannot use capture=%s: %s", capture_layer_name(chosen), error.text);
        if (chosen == expected)
            reason = error;
    }
    log_debug("using capture=%s", capture_layer_name(chosen));
    if (chosen < expected)
        node_note_lesser_layer(&state->options, state->description.step.job_id, chosen,
                               reason.text);
    watcher->layer = layers[chosen];
    state->layer = chosen;
}

static void begin_step(struct watcher *watcher, const struct message *message)
{
    struct step_state *state = &watcher->state;
    struct event_step *step = &state->description.step;
    memcpy(&state->description, message->body, MIN(message->length, sizeof state->description));
    if (!step->node[0])
        gethostname(step->node, sizeof step->node - 1);
    state->account.uid = watcher->pipeline.admission.quota.uid = step->uid;
    state->account.gid = step->gid;
    cgroup_leave_job();

    const struct node_facts node = node_facts_for_step(&state->options);
    if (!step->cluster[0]) // only an older plugin knows it
        memcpy(step->cluster, node.cluster, sizeof step->cluster);
    state->is_in_job_namespace = node_is_left_behind(&node);
    open_layer(watcher, node.layer);
    channel_send(CHANNEL_FD, MESSAGE_DONE, NULL, 0);
    if (step->step_id != EVENT_STEP_EXTERN && step->occasion != EVENT_AT_REQUEST)
        survey_begin(&watcher->surveys, state);
}

static void close_layer(struct watcher *watcher)
{
    if (watcher->layer)
        watcher->layer->close();
    watcher->layer = NULL;
    watcher->layer_fd = -1;
}

static void drain_layer(struct watcher *watcher)
{
    if (!watcher->is_off && capture_is_switched_off(&watcher->state.options)) {
        watcher->is_off = true;
        watcher->pipeline.is_closing = true;
        close_layer(watcher);
    }
    if (watcher->layer)
        watcher->layer->drain(&watcher->state);
}

static void set_groups(struct account *account, const struct message *message)
{
    account->group_count = message->length / sizeof(gid_t);
    account->groups = xcalloc(account->group_count + 1, sizeof(gid_t));
    memcpy(account->groups, message->body, message->length);
}

static void set_root(struct launch *launch, const struct message *message)
{
    struct stat status;
    if (message->fd_count != 2)
        return;
    launch->root = message->fds[0];
    if (fstat(message->fds[1], &status) == 0)
        launch->mount_namespace = (uint32_t)status.st_ino;
    close(message->fds[1]);
}

static void take_question(struct watcher *watcher, uint32_t type)
{
    const struct step_state *state = &watcher->state;
    const uint64_t seconds = capture_wait_seconds(&state->options, &state->description.step);
    if (!watcher->answer_by)
        watcher->answer_by = timestamp_monotonic_ms() + (int64_t)seconds * 1000;
    watcher->question = type;
    watcher->pipeline.is_closing = true;
}

static void handle(struct watcher *watcher, const struct message *message)
{
    struct step_state *state = &watcher->state;
    const struct message_task *task = message->body;
    switch (message->type) {
    case MESSAGE_BEGIN_NODE:
        begin_node(watcher);
        break;
    case MESSAGE_BEGIN_STEP:
        begin_step(watcher, message);
        break;
    case MESSAGE_GROUPS:
        set_groups(&state->account, message);
        break;
    case MESSAGE_DIRECTORY:
        strbuf_append(&state->launch.directory, message->body, message->length);
        break;
    case MESSAGE_ARGUMENTS:
        strbuf_append(&state->launch.arguments, message->body, message->length);
        break;
    case MESSAGE_ENVIRONMENT:
        strbuf_append(&state->launch.environment, message->body, message->length);
        break;
    case MESSAGE_ROOT:
        set_root(&state->launch, message);
        if (!state->output_path)
            state->output_path = output_find_file(state);
        break;
    case MESSAGE_TASK_STARTED:
        VECTOR_PUSH(&state->tasks, (struct task){.pid = task->pid, .rank = task->rank});
        break;
    case MESSAGE_TASK_ENDED:
        drain_layer(watcher);
        if (!watcher->is_off) {
            exit_layer_task_ended(state, task);
            failure_task_ended(&watcher->failure, state, task);
        }
        break;
    case MESSAGE_SETTLE:
        if (state->description.step.occasion == EVENT_AT_REQUEST)
            stacks_request(&watcher->stacks, state);
        take_question(watcher, message->type);
        break;
    case MESSAGE_END:
        take_question(watcher, message->type);
        break;
    default:
        break;
    }
}

// Records that could not reach the store go with a later step.
static void start_flush(struct watcher *watcher)
{
    const struct capture_options *options = &watcher->state.options;
    AUTO_FREE char *flag = xasprintf("%s/undelivered", options->run_dir);
    if (!watcher->state.description.stepd_pid || pipeline_count_crashes(&watcher->pipeline) ||
        watcher->is_off || access(flag, F_OK) < 0)
        return;
    const int slot = quota_take_sole_slot(options, "flush");
    if (slot >= 0)
        run_recorder(watcher, "--flush", slot, options->timeout_seconds);
}

static void read_messages(struct watcher *watcher)
{
    static uint64_t body[CHANNEL_MOST_BYTES / sizeof(uint64_t)];
    struct message message;
    int received = 0;
    while (watcher->is_connected &&
           (received = channel_receive(CHANNEL_FD, &message, body, sizeof body)) > 0)
        handle(watcher, &message);
    drain_layer(watcher);
    if (received < 0 || watcher->question == MESSAGE_END) {
        close_layer(watcher);
        cleanup_close(&watcher->state.launch.root);
        watcher->is_connected = false;
        watcher->pipeline.is_closing = true;
    }
}

// Returns true if no failure or stack is waiting.
static bool advance_notes(struct watcher *watcher)
{
    struct step_state *state = &watcher->state;
    const bool has_tasks = !watcher->pipeline.is_closing;
    // What is killed after the tasks have ended was only left behind.
    if (!has_tasks && watcher->question != MESSAGE_SETTLE) {
        note_list_free(&state->stacks);
        state->endings = watcher->stacks.endings;
    }
    failure_advance(&watcher->failure, &watcher->notes, &watcher->pipeline);
    const bool has_stacks = !stacks_advance(&watcher->stacks, &watcher->notes);
    if (has_tasks && !has_stacks) {
        survey_if_due(&watcher->surveys, state);
        hung_handlers_advance(&watcher->hung_handlers, &watcher->notes);
    }
    return note_queue_advance(&watcher->notes) && !has_stacks;
}

// The step may hang long after a crash. mpirun leaves no time to wait, as it ends the job.
static void report_early(struct watcher *watcher)
{
    const bool is_urgent =
        program_is_open_mpi_daemon(strbuf_text(&watcher->state.launch.arguments));
    if (!watcher->report_at && watcher->early_reports < MOST_EARLY_REPORTS &&
        pipeline_has_news(&watcher->pipeline))
        watcher->report_at = timestamp_monotonic_ms() + (is_urgent ? 0 : EARLY_REPORT_MS);
    if (!watcher->report_at || timestamp_monotonic_ms() < watcher->report_at)
        return;
    const uint32_t told = watcher->pipeline.told.crashes;
    if (pipeline_report(&watcher->pipeline, false, &watcher->notes.text) ||
        watcher->pipeline.told.crashes != told) {
        watcher->report_at = 0;
        watcher->early_reports++;
    }
}

// Returns true once all text is written. What a child could not write is left to the plugin.
static bool write_text(struct watcher *watcher, bool is_late)
{
    struct strbuf *text = &watcher->notes.text;
    if (!helper_collect(&watcher->writer) && !is_late)
        return false;
    struct strbuf *earlier = &watcher->being_written;
    if (watcher->writer.output.text.length || watcher->writer.output.fd >= 0)
        strbuf_free(earlier);
    const bool is_long = text->length > CHANNEL_MOST_BYTES / 2; // an answer to a request
    if (watcher->question == MESSAGE_SETTLE && !is_long) {
        strbuf_append(earlier, strbuf_text(text), text->length);
        if (earlier->length)
            channel_send(CHANNEL_FD, MESSAGE_REPORT, earlier->data, earlier->length);
        strbuf_free(earlier);
        strbuf_free(text);
    } else if (text->length && !earlier->length && (is_long || !watcher->pipeline.is_closing)) {
        *earlier = TAKE(*text, (struct strbuf){0});
        output_start(&watcher->writer, &watcher->state, earlier);
        return false;
    }
    return true;
}

static void answer(struct watcher *watcher, bool is_recorded)
{
    const bool is_late = timestamp_monotonic_ms() >= watcher->answer_by;
    const bool is_reported = watcher->question == MESSAGE_END ||
                             pipeline_report(&watcher->pipeline, is_late, &watcher->notes.text);
    const bool is_written = write_text(watcher, is_late);
    if (!is_late && !(is_recorded && is_reported && is_written))
        return;
    channel_send(CHANNEL_FD, MESSAGE_DONE, NULL, 0);
    watcher->question = 0;
}

static void sleep_until_needed(const struct watcher *watcher, bool is_busy)
{
    const int outputs[] = {
        watcher->is_connected ? CHANNEL_FD : -1,
        watcher->layer_fd,
        watcher->state.files.replies,
        watcher->notes.files.replies,
        watcher->pipeline.helper.output.fd,
        watcher->pipeline.reporter.output.fd,
        watcher->notes.helper.output.fd,
        watcher->stacks.helper.output.fd,
        watcher->pipeline.is_closing ? -1 : watcher->hung_handlers.sampler.output.fd,
        watcher->writer.output.fd,
    };
    struct pollfd sources[ARRAY_SIZE(outputs)];
    for (size_t i = 0; i < ARRAY_SIZE(outputs); i++)
        sources[i] = (struct pollfd){.fd = outputs[i], .events = POLLIN};
    const bool is_awaited = watcher->question || watcher->pipeline.stage == STAGE_QUEUED ||
                            watcher->notes.stage == STAGE_QUEUED ||
                            watcher->stacks.stage == STACKS_GATHERING;
    const int tick = is_busy || watcher->report_at ? BUSY_TICK_MS : IDLE_TICK_MS;
    poll(sources, ARRAY_SIZE(sources), is_awaited ? AWAITED_TICK_MS : tick);
}

static void serve(struct watcher *watcher)
{
    for (;;) {
        read_messages(watcher);
        const bool has_crashes = !pipeline_advance(&watcher->pipeline);
        const bool is_recorded = advance_notes(watcher) && !has_crashes;
        const size_t children = helper_reap();
        if (watcher->question) {
            answer(watcher, is_recorded);
        } else {
            if (watcher->pipeline.is_closing)
                cleanup_close(&watcher->pipeline.reporter.output.fd);
            else
                report_early(watcher);
            write_text(watcher, false);
        }
        if (!watcher->is_connected && is_recorded)
            return;
        sleep_until_needed(watcher, !is_recorded || children);
    }
}

int main(int argc, char **argv)
{
    int type = 0;
    if (getsockopt(CHANNEL_FD, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) < 0) {
        fputs("crashlog-watch: only crashlog.so runs this program\n", stderr);
        return EXIT_FAILURE;
    }
    AUTO_FREE char *slurm_commands = node_find_slurm_commands(getppid());
    detach();
    static struct watcher watcher = {.layer_fd = -1, .is_connected = true};
    struct step_state *state = &watcher.state;
    state->options = capture_options_parse(argc - 1, argv + 1);
    state->launch.root = -1;
    state->files =
        (struct crash_files){.account = &state->account, .launch = &state->launch, .replies = -1};
    keep_only_variables(state->options.run_dir, slurm_commands);
    watcher.stages = stages_find(argc - 1, argv + 1);
    watcher.stacks = STACKS_INIT;
    watcher.hung_handlers = HUNG_HANDLERS_INIT;
    watcher.writer = HELPER_IDLE;
    pipeline_init(&watcher.pipeline, state, &watcher.stages);
    note_queue_init(&watcher.notes, state, &watcher.stages);

    serve(&watcher);
    start_flush(&watcher);
    // A helper that is stuck in the kernel keeps its slot for as long as this process waits for it.
    for (int64_t pause = 1; helper_reap(); pause = MIN(pause * 2, STUCK_HELPER_TICK_MS))
        timestamp_sleep_ms(pause);
    survey_end(&watcher.surveys, state);
    return EXIT_SUCCESS;
}
