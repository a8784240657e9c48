// SPDX-License-Identifier: GPL-2.0-or-later
// topology.conf, which slurmctld reads only for the plugins that need it.
#include <string.h>

#include "lib/slurm/hostlist.h"
#include "validator/checks/config/lines.h"

bool conf_uses_topology_yaml(const struct check *check)
{
    return check->target.release >= TOPOLOGY_YAML_SINCE &&
           conf_has_file_beside(check->subject->conf, "topology.yaml");
}

struct switch_line {
    const char *name;
    const struct conf_line *line;
};

struct tree_pass {
    struct check *check;
    VECTOR(struct switch_line) switches; // sorted by name
    const struct conf_line *line;
};

static int compare_switches(const void *left, const void *right)
{
    return strcmp(((const struct switch_line *)left)->name,
                  ((const struct switch_line *)right)->name);
}

static bool check_child(const char *name, void *context)
{
    const struct tree_pass *pass = context;
    if (VECTOR_SEARCH(&pass->switches, &(struct switch_line){.name = name}, compare_switches))
        return true;
    check_report_line(pass->check, FINDING_CONF_REFUSED, 0, &pass->line->place,
                      "Switches names %s, which no SwitchName line defines.", name);
    return false;
}

// Returns false for a line that defines no switch.
static bool check_children(struct check *check, const struct conf_line *line)
{
    const enum release release = check->target.release;
    const bool has_nodes = conf_line_value(line, "Nodes");
    const bool has_switches = conf_line_value(line, "Switches");
    if (has_nodes != has_switches || (!has_nodes && release > SWITCH_NEEDS_CHILDREN_THROUGH))
        return true;
    if (release >= BAD_VALUE_REFUSED_SINCE)
        check_report_line(check, FINDING_CONF_REFUSED, 0, &line->place,
                          "Switch %s needs either Nodes or Switches, but it has %s.",
                          line->pairs.items[0].value, has_nodes ? "both" : "neither");
    return false;
}

// It mirrors _parse_switches() and switch_record_validate().
static void check_tree(struct check *check, const struct conf_file *file)
{
    struct tree_pass pass = {.check = check};
    VECTOR_FOREACH(line, &file->lines)
        if (check_children(check, line))
            VECTOR_PUSH(&pass.switches, (struct switch_line){line->pairs.items[0].value, line});
    VECTOR_SORT(&pass.switches, compare_switches);
    VECTOR_FOREACH(entry, &pass.switches) {
        pass.line = entry->line;
        if (entry > pass.switches.items && !compare_switches(entry - 1, entry))
            check_report_line(check, FINDING_CONF_REFUSED, 0, &pass.line->place,
                              "Switch %s is also defined at %s:%u.", entry->name,
                              entry[-1].line->place.file, entry[-1].line->place.line);
        hostlist_each(conf_line_value(pass.line, "Switches"), check_child, &pass, NULL);
    }
    VECTOR_FREE(&pass.switches);
}

static enum name_set keys_for(const struct target *target, const char *plugin)
{
    if (!conf_name_find(NAMES_PLUGINS, plugin, target))
        return NAMES_NONE;
    if (!strcmp(plugin, "topology/tree"))
        return NAMES_TREE_CONF;
    if (!strcmp(plugin, "topology/block"))
        return NAMES_BLOCK_CONF;
    return strcmp(plugin, "topology/ring") ? NAMES_NONE : NAMES_RING_CONF;
}

void check_conf_topology(struct check *check)
{
    static const char name[] = "topology.conf";
    const struct conf *conf = check->subject->conf;
    if (conf_uses_topology_yaml(check)) {
        check_skip(check, "topology.yaml");
        return;
    }
    const struct conf_setting *plugin = conf_setting(conf, "TopologyPlugin");
    const enum name_set keys = plugin ? keys_for(&check->target, plugin->value) : NAMES_NONE;
    if (!keys)
        return;
    if (!conf_has_file_beside(conf, name)) {
        if (check->subject->is_live)
            check_report_line(check, FINDING_CONF_REFUSED, 0, &plugin->place,
                              "%s needs the file %s beside %s, and there is none.", plugin->value,
                              name, conf->path);
        else
            check_skip(check, "%s, which was not copied with %s", name, conf->path);
        return;
    }
    AUTO_CONF_FILE struct conf_file file;
    if (!check_conf_beside(check, name, keys, 0, &file) || keys != NAMES_TREE_CONF ||
        conf_file_fault(&file))
        return;
    if (!file.lines.count && check->target.release >= SWITCH_REQUIRED_SINCE)
        check_report_line(check, FINDING_CONF_REFUSED, 0, &plugin->place,
                          "%s needs a SwitchName line in %s, and there is none.", plugin->value,
                          name);
    check_tree(check, &file);
}
