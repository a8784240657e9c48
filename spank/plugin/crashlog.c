// SPDX-License-Identifier: GPL-2.0-or-later
// The SPANK callbacks. They tell crashlog-watch what Slurm knows, and always return success, since
// an error here could fail a job or drain a node.
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>

#pragma GCC visibility push(default)
#include <slurm/spank.h>
// Slurm looks these up by name. Its header declares them only in some releases.
extern spank_f slurm_spank_slurmd_exit; // NOLINT(readability-redundant-declaration)
// As SPANK_PLUGIN() defines them, but for plugin_version, which is in releases.c.
const char plugin_name[] = "crashlog";
const char plugin_type[] = "spank";
const unsigned spank_plugin_version = 1;
#pragma GCC visibility pop

#include "lib/cleanup.h"
#include "spank/plugin/identity.h"
#include "spank/plugin/relay.h"
#include "spank/plugin/session.h"
#include "spank/protocol/options.h"

#define NODE_START_SECONDS 20
#define STEP_START_SECONDS 10 // enough to load the BPF programs, if slurmd holds none
#define GRACE_SECONDS 3       // beyond the limits that crashlog-watch keeps itself
#define CORES_TO_KEEP 3

static void log_line(bool is_debug, const char *line)
{
    // Not slurm_error, which a step copies to the user.
    if (is_debug)
        slurm_debug("crashlog: %s", line);
    else
        slurm_info("crashlog: %s", line);
}

static struct session session = {.channel = -1, .log = log_line};
static uint64_t settle_seconds;
static uint32_t tasks_running;
static uint32_t chosen_report = EVENT_NONE;
static char chosen_directory[sizeof((struct event_step *)0)->keep_directory];

static int choose_report(int id, const char *value, int remote)
{
    (void)id;
    if (capture_parse_report(value ? value : "", &chosen_report) || remote)
        return 0;
    slurm_error("--crashlog takes off, brief or full");
    return -1;
}

static int choose_directory(int id, const char *value, int remote)
{
    (void)id;
    if (value && value[0] == '/' && strlen(value) < sizeof chosen_directory) {
        snprintf(chosen_directory, sizeof chosen_directory, "%s", value);
    } else if (!remote) {
        slurm_error("--crashlog-cores takes an absolute path");
        return -1;
    }
    return 0;
}

#define TEXT(literal) ((char[]){literal}) // spank_option's strings are not const

static struct spank_option user_options[] = {
    {TEXT("crashlog"), TEXT("off|brief|full"), TEXT("How much to say on stderr about crashes"), 1,
     0, choose_report},
    {TEXT("crashlog-cores"), TEXT("DIR"), TEXT("Copy the first few core files to DIR"), 1, 0,
     choose_directory},
};

// Looks beside the plugin, as in a build tree, then where an installation would have them.
static const char *find_helpers(char directory[PATH_MAX])
{
    static const char *const places[] = {"", "/../../libexec/" PACKAGE,
                                         "/../../../libexec/" PACKAGE};
    Dl_info self;
    char plugin[PATH_MAX];
    if (!dladdr(&session, &self) || !realpath(self.dli_fname, plugin))
        return PKGLIBEXECDIR;
    *strrchr(plugin, '/') = '\0';
    for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
        snprintf(directory, PATH_MAX, "%s%s/crashlog-watch", plugin, places[i]);
        if (access(directory, X_OK) == 0) {
            *strrchr(directory, '/') = '\0';
            return directory;
        }
    }
    return PKGLIBEXECDIR;
}

static void open_session(const struct capture_options *options, int count, char **words)
{
    char found[PATH_MAX];
    const char *directory = options->helper_dir ? options->helper_dir : find_helpers(found);
    struct error error;
    if (session_open(&session, directory, count, words, &error) < 0)
        slurm_info("crashlog: crashes will not be recorded: %s", error.text);
}

static void begin_node(int count, char **words)
{
    struct capture_options options = capture_options_default;
    struct error error;
    for (int i = 0; i < count; i++)
        if (capture_options_apply(&options, words[i], &error) < 0)
            slurm_error("crashlog: ignoring an option in plugstack.conf: %s", error.text);
    if (capture_is_switched_off(&options)) {
        slurm_info("crashlog: no crash is recorded while %s exists", options.off_file);
        return;
    }
    open_session(&options, count, words);
    session_send(&session, MESSAGE_BEGIN_NODE, NULL, 0);
    session_await(&session, NODE_START_SECONDS);
    session_close(&session);
}

static void apply_user_choices(spank_t spank, struct event_step *step)
{
    if (chosen_report == EVENT_NONE)
        choose_report(0, identity_getenv(spank, "SLURM_CRASHLOG"), 1);
    if (!chosen_directory[0])
        choose_directory(0, identity_getenv(spank, "SLURM_CRASHLOG_CORES"), 1);
    if (chosen_report != EVENT_NONE)
        step->report = chosen_report;
    memcpy(step->keep_directory, chosen_directory, sizeof step->keep_directory);
    step->keep_cores = chosen_directory[0] ? CORES_TO_KEEP : 0;
    if (identity_getenv(spank, EVENT_REQUEST_VARIABLE))
        step->occasion = EVENT_AT_REQUEST;
}

static void begin_step(spank_t spank, int count, char **words)
{
    const struct capture_options options = capture_options_parse(count, words);
    if (capture_is_switched_off(&options))
        return;
    struct message_step description;
    identity_describe_step(spank, &description);
    description.step.report = options.report;
    apply_user_choices(spank, &description.step);
    tasks_running = description.step.local_tasks;
    settle_seconds = capture_wait_seconds(&options, &description.step);

    gid_t *groups = NULL;
    int group_count = 0;
    spank_get_item(spank, S_JOB_SUPPLEMENTARY_GIDS, &groups, &group_count);
    open_session(&options, count, words);
    session_send(&session, MESSAGE_BEGIN_STEP, &description, sizeof description);
    session_send(&session, MESSAGE_GROUPS, groups,
                 MIN((size_t)group_count * sizeof *groups, CHANNEL_MOST_BYTES));
    session_await(&session, STEP_START_SECONDS);
}

// NOLINTBEGIN(readability-non-const-parameter): SPANK fixes these signatures
#define UNUSED_ARGUMENTS __attribute__((unused)) int count, __attribute__((unused)) char **words

int slurm_spank_init(spank_t spank, int count, char **words)
{
    if (spank_context() == S_CTX_SLURMD)
        begin_node(count, words);
    else if (spank_context() != S_CTX_JOB_SCRIPT)
        for (size_t i = 0; i < ARRAY_SIZE(user_options); i++)
            spank_option_register(spank, &user_options[i]);
    return ESPANK_SUCCESS;
}

int slurm_spank_init_post_opt(spank_t spank, int count, char **words)
{
    const char *choice = getenv("SLURM_CRASHLOG");
    uint32_t report = 0;
    if (spank_context() == S_CTX_REMOTE)
        begin_step(spank, count, words);
    else if (choice && *choice && !capture_parse_report(choice, &report))
        slurm_error("ignoring SLURM_CRASHLOG, which takes off, brief or full");
    return ESPANK_SUCCESS;
}

// Runs in srun, just before the launch.
int slurm_spank_local_user_init(spank_t spank, int count, char **words)
{
    const struct capture_options options = capture_options_parse(count, words);
    int argument_count = 0;
    char **arguments = NULL;
    char found[PATH_MAX];
    spank_get_item(spank, S_JOB_ARGV, &argument_count, &arguments);
    if (argument_count > 0 && !capture_is_switched_off(&options))
        relay_start(arguments[0], options.helper_dir ? options.helper_dir : find_helpers(found));
    return ESPANK_SUCCESS;
}

// By now slurmstepd is in the job's directory.
int slurm_spank_user_init(spank_t spank, UNUSED_ARGUMENTS)
{
    char directory[PATH_MAX];
    if (getcwd(directory, sizeof directory))
        session_send(&session, MESSAGE_DIRECTORY, directory, strlen(directory));
    int argument_count = 0;
    char **arguments = NULL;
    char **environment = NULL;
    spank_get_item(spank, S_JOB_ARGV, &argument_count, &arguments);
    spank_get_item(spank, S_JOB_ENV, &environment);
    session_send_strings(&session, MESSAGE_ARGUMENTS, arguments);
    session_send_strings(&session, MESSAGE_ENVIRONMENT, environment);
    return ESPANK_SUCCESS;
}

// Runs in each forked task, inside the job's mount namespace, before it becomes the user.
int slurm_spank_task_init_privileged(spank_t spank, UNUSED_ARGUMENTS)
{
    int local_id = -1;
    spank_get_item(spank, S_TASK_ID, &local_id);
    if (local_id == 0 && session.channel >= 0) {
        AUTO_CLOSE int root = open("/", O_PATH | O_CLOEXEC);
        AUTO_CLOSE int mounts = open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC);
        channel_send_fds(session.channel, MESSAGE_ROOT, NULL, 0, (int[]){root, mounts}, 2);
    }
    session_close(&session);
    return ESPANK_SUCCESS;
}

int slurm_spank_task_post_fork(spank_t spank, UNUSED_ARGUMENTS)
{
    const struct message_task task = identity_describe_task(spank);
    if (task.pid != EVENT_NONE)
        session_send(&session, MESSAGE_TASK_STARTED, &task, sizeof task);
    return ESPANK_SUCCESS;
}

// The last callback in which stderr still reaches the user.
int slurm_spank_task_exit(spank_t spank, UNUSED_ARGUMENTS)
{
    const struct message_task task = identity_describe_task(spank);
    session_send(&session, MESSAGE_TASK_ENDED, &task, sizeof task);
    if (--tasks_running == 0) {
        session_send(&session, MESSAGE_SETTLE, NULL, 0);
        session_await(&session, settle_seconds + GRACE_SECONDS);
    }
    return ESPANK_SUCCESS;
}

int slurm_spank_exit(__attribute__((unused)) spank_t spank, UNUSED_ARGUMENTS)
{
    session_send(&session, MESSAGE_END, NULL, 0);
    session_await(&session, settle_seconds + GRACE_SECONDS);
    session_close(&session);
    return ESPANK_SUCCESS;
}

int slurm_spank_slurmd_exit(__attribute__((unused)) spank_t spank, UNUSED_ARGUMENTS)
{
    session_release(&session);
    return ESPANK_SUCCESS;
}
// NOLINTEND(readability-non-const-parameter)
