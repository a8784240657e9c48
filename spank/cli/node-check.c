// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/cli/node-check.h"

#include <glob.h>
#include <string.h>
#include <time.h>

#include "lib/child.h"
#include "lib/debug/core_pattern.h"
#include "lib/text.h"
#include "lib/timestamp.h"
#include "spank/cli/site/programs.h"
#include "spank/cli/site/release.h"
#include "spank/protocol/options.h"
#include "spank/store/spool.h"
#include "spank/store/store.h"

enum {
    PROBE_TIMEOUT_MS = 10000,
    STORE_TIMEOUT_MS = 10000,
    LONG_WAIT_SECONDS = 3600,
};

struct patient {
    const struct options *options;
    struct capture_options capture;
    char *plugin;
    char *helpers;
    struct checkup answers;
};

PRINTF_LIKE(4)
static void answer(struct patient *patient, const char *check, enum health health,
                   const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = xvasprintf(format, arguments);
    va_end(arguments);
    VECTOR_PUSH(&patient->answers, (struct checkup_answer){check, health, message});
}

static bool check_listed(struct patient *patient)
{
    const struct plugstack *plugstack = &patient->options->plugstack;
    if (!plugstack->slurm_conf)
        answer(patient, "listed", HEALTH_FAILED, "cannot find slurm.conf; set SLURM_CONF");
    else if (!plugstack->plugin)
        answer(patient, "listed", HEALTH_FAILED,
               "%s does not list " PLUGIN_FILE "; see crashlog(8)", plugstack->path);
    else if (plugstack->required)
        answer(patient, "listed", HEALTH_WARNING,
               "%s has the plugin as required, which stops slurmd if it cannot be loaded; make it "
               "optional",
               plugstack->path);
    else
        answer(patient, "listed", HEALTH_OK, "in %s", plugstack->path);
    return plugstack->plugin;
}

static void check_options(struct patient *patient)
{
    VECTOR_FOREACH(word, &patient->options->plugstack.words) {
        struct store_settings settings;
        struct error error;
        int applied = capture_options_apply(&patient->capture, *word, &error);
        if (applied == 0)
            applied = settings_apply(&settings, *word, &error);
        if (applied == 0)
            error_set(&error, "%s: no such option", *word);
        if (applied <= 0)
            answer(patient, "options", HEALTH_WARNING, "the plugin ignores %s", error.text);
    }
    if (capture_is_switched_off(&patient->capture))
        answer(patient, "switch", HEALTH_WARNING, "capture is off while %s exists",
               patient->capture.off_file);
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

static void check_release(struct patient *patient)
{
    struct error error;
    struct slurm_release built;
    struct slurm_release slurm;
    const char *loaded = patient->options->plugstack.slurmd.loaded_plugin;
    const bool is_running = loaded && release_of_plugin(loaded, &slurm, NULL) == 0;
    const char *which = is_running ? "running" : "installed";
    if (text_ends_with(patient->plugin, "\r"))
        answer(patient, "plugin", HEALTH_FAILED,
               "its line in plugstack.conf ends with CRLF, so Slurm does not find the plugin");
    else if (release_of_plugin(patient->plugin, &built, &error) < 0)
        answer(patient, "plugin", HEALTH_FAILED, "%s", error.text);
    else if (!is_running && release_of_slurmd(&slurm, &error) < 0)
        answer(patient, "plugin", HEALTH_WARNING, "built for Slurm %u.%02u, but %s", built.year,
               built.month, error.text);
    else if (built.year != slurm.year || built.month != slurm.month)
        answer(patient, "plugin", HEALTH_FAILED,
               "%s is built for Slurm %u.%02u, and the %s slurmd %u.%02u will not load it; build "
               "it again",
               patient->plugin, built.year, built.month, which, slurm.year, slurm.month);
    else
        answer(patient, "plugin", HEALTH_OK, "%s is built for the %s Slurm, %u.%02u",
               patient->plugin, which, built.year, built.month);
}

static bool has_helper(const struct patient *patient, const char *name)
{
    AUTO_FREE char *path = xasprintf("%s/%s", patient->helpers, name);
    return access(path, X_OK) == 0;
}

static void check_helpers(struct patient *patient)
{
    if (!has_helper(patient, "crashlog-watch") || !has_helper(patient, "crashlog-record"))
        answer(patient, "helpers", HEALTH_FAILED,
               "crashlog-watch or crashlog-record is missing from %s", patient->helpers);
    else if (!has_helper(patient, "crashlog-analyze"))
        answer(patient, "helpers", HEALTH_WARNING,
               "without crashlog-analyze in %s, records have no cause, stack or core",
               patient->helpers);
    else
        answer(patient, "helpers", HEALTH_OK, "in %s", patient->helpers);
}

static void check_layer(struct patient *patient)
{
    AUTO_FREE char *program = xasprintf("%s/crashlog-bpf", patient->helpers);
    const struct child_plan probe = {.argv = (const char *[]){program, "--probe", NULL},
                                     .err = CHILD_CAPTURE,
                                     .timeout_ms = PROBE_TIMEOUT_MS};
    AUTO_CHILD struct child child = CHILD_INIT;
    struct error error = {0};
    if (patient->capture.layer != SNAPSHOT_LAYER_BPF)
        answer(patient, "bpf", HEALTH_OK, "not wanted: capture=%s",
               capture_layer_name(patient->capture.layer));
    else if (!has_helper(patient, "crashlog-bpf"))
        answer(patient, "bpf", HEALTH_WARNING,
               "this build has no BPF programs, so records have no stack");
    else if (child_run(&child, &probe, &error) == 0)
        answer(patient, "bpf", HEALTH_OK, "the programs load and attach");
    else
        answer(patient, "bpf", HEALTH_WARNING,
               "BPF does not work here, so records have no stack: %s",
               child.err.text.length ? strsep(&(char *){child.err.text.data}, "\n") : error.text);
}

static void check_spool(struct patient *patient)
{
    const struct store_settings *settings = &patient->options->settings;
    struct error error;
    struct spool_backlog backlog;
    if (spool_probe(settings, &error) < 0 || spool_inspect(settings, &backlog, &error) < 0) {
        answer(patient, "spool", HEALTH_FAILED, "%s", error.text);
        return;
    }
    const int64_t waited = time(NULL) - backlog.oldest_us / MICROSECONDS;
    if (backlog.records && waited > LONG_WAIT_SECONDS)
        answer(patient, "spool", HEALTH_WARNING,
               "%s has held %zu record%s for up to %s; run slurm-crashlog flush", settings->spool,
               backlog.records, text_plural(backlog.records), timestamp_duration(waited).text);
    else
        answer(patient, "spool", HEALTH_OK, "%s can be written, and holds %zu record%s",
               settings->spool, backlog.records, text_plural(backlog.records));
}

static int probe_store(void *context, struct error *error)
{
    const struct store_settings *settings = context;
    AUTO_STORE struct store store = STORE_INIT;
    if (store_open(&store, settings->dir, settings->owner, STORE_GROUP, error) < 0)
        return -1;
    AUTO_DISGUISE struct disguise disguise = store_disguise(&store);
    struct stat top;
    if (stat(settings->dir, &top) == 0 && ((top.st_mode & (S_IWOTH | S_ISVTX)) == S_IWOTH ||
                                           (top.st_uid != 0 && top.st_uid != store.owner)))
        return error_set(error,
                         "users can move the records out of %s; give it to %s, with mode 755",
                         settings->dir, settings->owner);
    return store_probe_directory(store.root, error) < 0 ? error_prefix(error, "%s", settings->dir)
                                                        : 0;
}

static void check_store(struct patient *patient)
{
    struct store_settings settings = patient->options->settings;
    const struct child_plan plan = {.name = "the check of the store",
                                    .function = probe_store,
                                    .context = &settings,
                                    .timeout_ms = STORE_TIMEOUT_MS};
    AUTO_CHILD struct child child = CHILD_INIT;
    struct error error;
    if (child_run(&child, &plan, &error) < 0)
        answer(patient, "store", HEALTH_FAILED, "%s", error.text);
    else
        answer(patient, "store", HEALTH_OK, "%s can be written as %s", settings.dir,
               settings.owner);
}

static void check_cores(struct patient *patient)
{
    const struct core_pattern pattern = core_pattern_read();
    AUTO_STRBUF struct strbuf where = {0};
    core_pattern_describe(&where, &pattern);
    answer(patient, "cores", HEALTH_OK, "they go %s, if the job's core size limit allows",
           where.data);
}

struct checkup checkup_run(const struct options *options)
{
    struct patient patient = {.options = options, .capture = capture_options_default};
    if (check_listed(&patient)) {
        check_options(&patient);
        patient.plugin = find_plugin(&options->plugstack);
        patient.helpers = patient.capture.helper_dir
                              ? xstrdup(patient.capture.helper_dir)
                              : helpers_directory(patient.plugin, "crashlog-watch");
        check_release(&patient);
        check_helpers(&patient);
        if (geteuid() != 0) {
            answer(&patient, "bpf", HEALTH_WARNING,
                   "only root can check BPF, the spool and the store");
        } else {
            check_layer(&patient);
            check_spool(&patient);
            if (!options->node_only)
                check_store(&patient);
        }
    }
    check_cores(&patient);
    free(patient.plugin);
    free(patient.helpers);
    return patient.answers;
}

void checkup_free(struct checkup *checkup)
{
    VECTOR_FOREACH(item, checkup)
        free(item->message);
    VECTOR_FREE(checkup);
}
