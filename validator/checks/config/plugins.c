// SPDX-License-Identifier: GPL-2.0-or-later
// The plugins that slurmctld loads as it starts. Where the target is installed, its files decide.
// Elsewhere the table does, and a name that could be a site's own plugin is left unjudged.
#include <string.h>

#include "lib/text.h"
#include "validator/checks/config/lines.h"
#include "validator/checks/config/names.h"
#include "validator/site/plugin_dir.h"

struct plugin_pass {
    struct check *check;
    const char *directories; // of this machine's Slurm; null if they cannot be searched
    bool is_installed;       // that Slurm is of the target's release
    const struct plugin_key *key;
    const struct conf_setting *setting;
};

static bool is_installed(const struct check *check)
{
    const char *version = check->subject->startup.version;
    struct target installed;
    return version && target_parse(version, &installed, NULL) == 0 &&
           installed.release == check->target.release;
}

static bool stands_for_another(const struct plugin_pass *pass, const char *name)
{
    AUTO_FREE char *word = xasprintf(" %s ", name);
    const struct plugin_key *key = pass->key;
    const enum release release = pass->check->target.release;
    return (key->other_names && release >= key->other_names_since &&
            strcasestr(key->other_names, word)) ||
           (key->may_be_none && release >= NONE_IS_NO_PLUGIN_SINCE && strcasestr(name, "none"));
}

// The name as "kind/name", for the caller to free. Slurm also finds a file for "kind_name".
static char *full_name(const struct plugin_key *key, enum release release, const char *name)
{
    const bool may_omit_kind = key->may_omit_kind_since && release >= key->may_omit_kind_since;
    const size_t length = strlen(key->kind);
    if (text_starts_with(name, key->kind) &&
        (name[length] == '/' || (name[length] == '_' && !may_omit_kind)))
        return xasprintf("%s/%s", key->kind, name + length + 1);
    return may_omit_kind ? xasprintf("%s/%s", key->kind, name) : xstrdup(name);
}

static void report(const struct plugin_pass *pass, const char *why)
{
    // The select plugin had this code before the others were judged.
    const enum finding_id id =
        strcmp(pass->key->kind, "select") ? FINDING_CONF_PLUGIN_UNKNOWN : FINDING_CONF_REFUSED;
    check_report_line(pass->check, id, 0, &pass->setting->place, "In %s, %s", pass->key->key, why);
}

static void check_plugin(const struct plugin_pass *pass, const char *name)
{
    const struct target *target = &pass->check->target;
    const char *kind = pass->key->kind;
    AUTO_STRBUF struct strbuf why = {0};
    if (strcspn(name, "/") != strlen(kind) || !text_starts_with(name, kind)) {
        const char *slash = strrchr(name, '/');
        strbuf_printf(&why, "the name %s must start with \"%s/\". Did you mean %s/%s?", name, kind,
                      kind, slash ? slash + 1 : name);
        report(pass, why.data);
        return;
    }
    const enum name_verdict verdict = names_judge(target, NAMES_PLUGINS, name, "", &why);
    const bool is_slurms = conf_name_find(NAMES_PLUGINS, name, NULL);
    const bool is_here = pass->directories && plugin_dir_has(pass->directories, name);
    const bool files_decide = pass->directories && pass->is_installed;
    // Its file exists, but slurmctld may not use it.
    const bool is_forbidden =
        verdict == NAME_RETIRED && conf_name_find(NAMES_PLUGINS, name, target);
    if (verdict == NAME_ACCEPTED) {
        if (files_decide && !is_here && pass->check->subject->is_live) {
            strbuf_printf(&why, "%s is not installed in %s. Install its package, or build it.",
                          name, pass->directories);
            report(pass, why.data);
        }
    } else if (files_decide && !is_forbidden) {
        if (verdict == NAME_UNHEARD_OF)
            strbuf_printf(&why, " There is no such plugin in %s.", pass->directories);
        if (!is_here)
            report(pass, why.data);
    } else if (!is_forbidden && (verdict == NAME_UNHEARD_OF || (is_here && !is_slurms) ||
                                 names_may_be_added(target, verdict))) {
        check_skip(pass->check, "the plugin %s, which must be built for Slurm %s", name,
                   target_name(target).text);
    } else {
        report(pass, why.data);
    }
}

static void check_setting(const struct plugin_pass *pass)
{
    if (stands_for_another(pass, pass->setting->value))
        return;
    AUTO_FREE char *list = xstrdup(pass->setting->value);
    for (char *rest = list, *name; (name = strsep(&rest, pass->key->is_list ? "," : ""));) {
        AUTO_FREE char *full = full_name(pass->key, pass->check->target.release, name);
        if (*name)
            check_plugin(pass, full);
    }
}

void check_conf_plugins(struct check *check)
{
    const struct subject *subject = check->subject;
    const bool is_unpacked = subject->startup.is_binary_given; // its plugins may be anywhere
    const struct conf_setting *given = conf_setting(subject->conf, "PluginDir");
    AUTO_FREE char *directories =
        given ? xstrdup(given->value) : plugin_dir_default(subject->startup.binary);
    struct error error = {0};
    struct plugin_pass pass = {.check = check, .is_installed = !is_unpacked && is_installed(check)};
    if (directories && plugin_dir_verify(directories, &error) == 0)
        pass.directories = directories;
    else if (given && subject->is_live && pass.is_installed && error.errnum != EACCES)
        check_report_line(check, FINDING_CONF_PLUGIN_UNKNOWN, 0, &given->place, "In PluginDir, %s.",
                          error.text);

    for (pass.key = plugin_keys; pass.key->key; pass.key++) {
        pass.setting = conf_setting(subject->conf, pass.key->key);
        if (pass.setting && check->target.release >= pass.key->since &&
            !(!strcmp(pass.key->kind, "topology") && conf_uses_topology_yaml(check)))
            check_setting(&pass);
    }
}
