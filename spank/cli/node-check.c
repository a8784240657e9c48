// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/cli/node-check.h"

#include <glob.h>
#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "lib/child.h"
#include "lib/debug/core_pattern.h"
#include "lib/text.h"
#include "lib/timestamp.h"
#include "spank/cli/site/programs.h"
#include "spank/cli/site/release.h"
#include "spank/protocol/node-facts.h"
#include "spank/store/spool.h"
#include "spank/store/store.h"

enum {
    PROBE_TIMEOUT_MS = 10000,
    STORE_TIMEOUT_MS = 10000,
    LONG_WAIT_SECONDS = 3600,
};

struct node {
    const struct options *options;
    struct capture_options capture;
    char *plugin;
    char *helpers;
    struct node_checks answers;
};

PRINTF_LIKE(4)
static void answer(struct node *node, const char *check, enum health health, const char *format,
                   ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = xvasprintf(format, arguments);
    va_end(arguments);
    VECTOR_PUSH(&node->answers, (struct node_check){check, health, message});
}

static bool check_listed(struct node *node)
{
    const struct plugstack *plugstack = &node->options->plugstack;
    if (!plugstack->slurm_conf)
        answer(node, "listed", HEALTH_FAILED,
               "slurm.conf was not found. Set SLURM_CONF to its path.");
    else if (!plugstack->plugin)
        answer(node, "listed", HEALTH_FAILED, "%s does not list " PLUGIN_FILE "; see crashlog(8)",
               plugstack->path);
    else if (plugstack->required)
        answer(node, "listed", HEALTH_WARNING,
               "%s lists the plugin as required, so slurmd stops if it cannot load it. Change "
               "\"required\" to \"optional\".",
               plugstack->path);
    else
        answer(node, "listed", HEALTH_OK, "the plugin is listed in %s", plugstack->path);
    return plugstack->plugin;
}

static void check_options(struct node *node)
{
    VECTOR_FOREACH(word, &node->options->plugstack.words) {
        struct store_settings settings;
        struct error error;
        int applied = capture_options_apply(&node->capture, *word, &error);
        if (applied == 0)
            applied = settings_apply(&settings, *word, &error);
        if (applied == 0)
            error_set(&error, "%s: no such option", *word);
        if (applied <= 0)
            answer(node, "options", HEALTH_WARNING, "the plugin ignores %s", error.text);
    }
    if (capture_is_switched_off(&node->capture))
        answer(node, "switch", HEALTH_WARNING, "no crash is recorded while %s exists",
               node->capture.off_file);
}

// A bare name is looked for in PluginDir, whose default only Slurm knows for sure.
static const char *plugin_directories(const struct plugstack *plugstack)
{
    if (plugstack->plugin_directory)
        return plugstack->plugin_directory;
    if (plugstack->slurmd.plugin_directory)
        return plugstack->slurmd.plugin_directory;
    return SLURM_PREFIX "/lib*/slurm:/usr/lib/*/slurm-wlm";
}

static char *find_plugin(const struct plugstack *plugstack)
{
    AUTO_FREE char *directories = xstrdup(plugin_directories(plugstack));
    char *path = NULL;
    for (char *rest = directories, *next;
         *plugstack->plugin != '/' && !path && (next = strsep(&rest, ":"));) {
        AUTO_FREE char *pattern = xasprintf("%s/%s", next, plugstack->plugin);
        glob_t found = {0};
        if (glob(pattern, 0, NULL, &found) == 0)
            path = xstrdup(found.gl_pathv[0]);
        globfree(&found);
    }
    return path ? path : xstrdup(plugstack->plugin);
}

static void check_release(struct node *node)
{
    struct error error;
    struct slurm_release built;
    struct slurm_release slurm;
    const char *loaded = node->options->plugstack.slurmd.loaded_plugin;
    const bool is_running = loaded && release_of_plugin(loaded, &slurm, NULL) == 0;
    const char *which = is_running ? "running" : "installed";
    if (text_ends_with(node->plugin, "\r"))
        answer(node, "plugin", HEALTH_FAILED,
               "its line in plugstack.conf ends with CRLF, so Slurm does not find the plugin");
    else if (release_of_plugin(node->plugin, &built, &error) < 0)
        answer(node, "plugin", HEALTH_FAILED, "%s", error.text);
    else if (!is_running && release_of_slurmd(&slurm, &error) < 0)
        answer(node, "plugin", HEALTH_WARNING, "the plugin may not know this Slurm: %s",
               error.text);
    else if ((built.year == slurm.year && built.month == slurm.month) ||
             release_is_known_to(node->plugin, slurm))
        answer(node, "plugin", HEALTH_OK, "%s serves the %s Slurm, %u.%02u", node->plugin, which,
               slurm.year, slurm.month);
    else
        answer(node, "plugin", HEALTH_FAILED,
               "%s is built for Slurm %u.%02u, and does not know the %s slurmd %u.%02u. Upgrade "
               "slurm-triage, or build it against this Slurm",
               node->plugin, built.year, built.month, which, slurm.year, slurm.month);
}

static bool has_helper(const struct node *node, const char *name)
{
    AUTO_FREE char *path = xasprintf("%s/%s", node->helpers, name);
    return access(path, X_OK) == 0;
}

static void check_helpers(struct node *node)
{
    if (!has_helper(node, "crashlog-watch") || !has_helper(node, "crashlog-record"))
        answer(node, "helpers", HEALTH_FAILED,
               "crashlog-watch or crashlog-record is missing from %s", node->helpers);
    else if (!has_helper(node, "crashlog-analyze"))
        answer(node, "helpers", HEALTH_WARNING,
               "crashlog-analyze is missing from %s, so records have no cause, stack or core",
               node->helpers);
    else
        answer(node, "helpers", HEALTH_OK, "the helper programs are in %s", node->helpers);
}

static void check_layer(struct node *node)
{
    AUTO_FREE char *program = xasprintf("%s/crashlog-bpf", node->helpers);
    const struct child_plan probe = {.argv = (const char *[]){program, "--probe", NULL},
                                     .err = CHILD_CAPTURE,
                                     .timeout_ms = PROBE_TIMEOUT_MS};
    AUTO_CHILD struct child child = CHILD_INIT;
    struct error error = {0};
    if (node->capture.layer != EVENT_LAYER_BPF)
        answer(node, "bpf", HEALTH_OK, "BPF is not used, because the plugin has capture=%s",
               capture_layer_name(node->capture.layer));
    else if (!has_helper(node, "crashlog-bpf"))
        answer(node, "bpf", HEALTH_WARNING,
               "this build has no BPF programs, so records have no stack");
    else if (child_run(&child, &probe, &error) == 0)
        answer(node, "bpf", HEALTH_OK, "the BPF programs load and attach");
    else
        answer(node, "bpf", HEALTH_WARNING, "BPF does not work here, so records have no stack: %s",
               child.err.text.length ? strsep(&(char *){child.err.text.data}, "\n") : error.text);
}

static void check_steps(struct node *node)
{
    struct node_facts facts;
    if (!node_facts_read(&facts, &node->capture, node->options->plugstack.slurm_conf))
        return;
    node->answers.lesser_steps = facts.lesser_steps;
    if (facts.lesser_steps)
        answer(node, "steps", HEALTH_WARNING,
               "slurmd has capture=%s, but since its start %" PRIu32 " step%s had less. The latest "
               "was of job %" PRIu32 ", at %s, with capture=%s: %s",
               capture_layer_name(facts.layer), facts.lesser_steps, text_plural(facts.lesser_steps),
               facts.lesser_job_id, timestamp_format(facts.lesser_time).text,
               capture_layer_name(facts.lesser_layer), facts.lesser_reason);
    else
        answer(node, "steps", HEALTH_OK,
               "slurmd has capture=%s, and no step has had less since its start",
               capture_layer_name(facts.layer));
}

static void check_spool(struct node *node)
{
    const struct store_settings *settings = &node->options->settings;
    struct error error;
    struct spool_backlog backlog;
    if (spool_probe(settings, &error) < 0 || spool_inspect(settings, &backlog, &error) < 0) {
        answer(node, "spool", HEALTH_FAILED, "%s", error.text);
        return;
    }
    const int64_t waited = time(NULL) - backlog.oldest_us / MICROSECONDS;
    if (backlog.records && waited > LONG_WAIT_SECONDS)
        answer(node, "spool", HEALTH_WARNING,
               "%s has held %zu record%s for up to %s; run slurm-crashlog flush", settings->spool,
               backlog.records, text_plural(backlog.records), timestamp_duration(waited).text);
    else
        answer(node, "spool", HEALTH_OK, "%s can be written, and holds %zu record%s",
               settings->spool, backlog.records, text_plural(backlog.records));
}

static int probe_store(void *context, struct error *error)
{
    const struct store_settings *settings = context;
    AUTO_STORE struct store store = STORE_INIT;
    if (store_open(&store, settings->dir, settings->owner, STORE_GROUP, error) < 0)
        return -1;
    AUTO_IDENTITY struct file_identity identity = store_act_as_owner(&store);
    struct stat top;
    if (stat(settings->dir, &top) == 0 && ((top.st_mode & (S_IWOTH | S_ISVTX)) == S_IWOTH ||
                                           (top.st_uid != 0 && top.st_uid != store.owner)))
        return error_set(
            error,
            "users can move the records out of %s. Make %s its owner, and set its mode to 755",
            settings->dir, settings->owner);
    return store_probe_directory(store.root, error) < 0 ? error_prefix(error, "%s", settings->dir)
                                                        : 0;
}

static void check_store(struct node *node)
{
    struct store_settings settings = node->options->settings;
    const struct child_plan plan = {.name = "the check of the store",
                                    .function = probe_store,
                                    .context = &settings,
                                    .timeout_ms = STORE_TIMEOUT_MS};
    AUTO_CHILD struct child child = CHILD_INIT;
    struct error error;
    if (child_run(&child, &plan, &error) < 0)
        answer(node, "store", HEALTH_FAILED, "%s", error.text);
    else
        answer(node, "store", HEALTH_OK, "%s can be written as %s", settings.dir, settings.owner);
}

static void check_cores(struct node *node)
{
    const struct core_pattern pattern = core_pattern_read();
    AUTO_STRBUF struct strbuf where = {0};
    core_pattern_describe(&where, &pattern);
    answer(node, "cores", HEALTH_OK, "cores go %s, if the job's core size limit allows",
           where.data);
}

struct node_checks node_checks_run(const struct options *options)
{
    struct node node = {.options = options, .capture = capture_options_default};
    if (check_listed(&node)) {
        check_options(&node);
        node.plugin = find_plugin(&options->plugstack);
        node.helpers = node.capture.helper_dir ? xstrdup(node.capture.helper_dir)
                                               : programs_directory(node.plugin, "crashlog-watch");
        check_release(&node);
        check_helpers(&node);
        check_steps(&node);
        if (geteuid() != 0) {
            answer(&node, "bpf", HEALTH_WARNING,
                   "only root can check BPF, the spool and the store");
        } else {
            check_layer(&node);
            check_spool(&node);
            if (!options->node_only)
                check_store(&node);
        }
    }
    check_cores(&node);
    if (options->self_test)
        VECTOR_PUSH(&node.answers, node_check_with_job(options));
    free(node.plugin);
    free(node.helpers);
    return node.answers;
}

void node_checks_free(struct node_checks *checks)
{
    VECTOR_FOREACH(item, checks)
        free(item->message);
    VECTOR_FREE(checks);
}
