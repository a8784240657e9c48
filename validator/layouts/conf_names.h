// SPDX-License-Identifier: GPL-2.0-or-later
// The names that each version of Slurm accepts in its configuration files: keys, the words of some
// values, and plugins. contrib/slurm-names takes them from Slurm's source into conf_names.def.
#pragma once

#include <stddef.h>

#include "validator/layouts/release.h"

// From here _handle_keyvalue_match() passes on a failure. Before, a bad value was only logged.
#define BAD_VALUE_REFUSED_SINCE R21_08
// _hostlist_create_bracketed() then refuses "n[1-4", and later it accepts "n[1-4]b".
#define OPEN_BRACKET_REFUSED_SINCE R23_02
#define TEXT_AFTER_RANGE_SINCE R23_11
// read_slurm_conf(), _build_all_partitionline_info()
#define NODE_AND_PARTITION_REQUIRED_THROUGH SLURM_VERSION(R23_02, 5)
// _parse_switches() and switch_record_validate() of topology/tree
#define SWITCH_NEEDS_CHILDREN_THROUGH R24_11
#define SWITCH_REQUIRED_SINCE R25_11
// gres_g_node_config_load() then drops a GPU that has no File.
#define GPU_NEEDS_FILE_SINCE R20_02
// topology_g_init() then ignores TopologyPlugin and topology.conf, if topology.yaml exists.
#define TOPOLOGY_YAML_SINCE R25_05
// _validate_and_set_defaults() then takes "none" to mean that no plugin is loaded.
#define NONE_IS_NO_PLUGIN_SINCE R23_11

// Where a name may stand.
enum name_set {
    NAMES_NONE,
    NAMES_SLURM_CONF,
    NAMES_NODE_LINE,
    NAMES_PARTITION_LINE,
    NAMES_NODE_SET_LINE,
    NAMES_DOWN_NODES_LINE,
    NAMES_FRONTEND_LINE,
    NAMES_POWER_ACTION_LINE,
    NAMES_CGROUP_CONF,
    NAMES_GRES_CONF,
    NAMES_GRES_LINE,
    NAMES_TREE_CONF,
    NAMES_SWITCH_LINE,
    NAMES_BLOCK_CONF,
    NAMES_BLOCK_LINE,
    NAMES_RING_CONF,
    NAMES_RING_LINE,
    LAST_SET_OF_KEYS = NAMES_RING_LINE,

    NAMES_ENFORCE_WORDS,
    NAMES_DEBUG_FLAG_WORDS,
    NAMES_PROLOG_FLAG_WORDS,
    NAMES_SELECT_WORDS,
    NAMES_PREEMPT_WORDS,
    NAMES_PART_LIMIT_WORDS,
    NAMES_LOG_LEVEL_WORDS,
    NAMES_PLUGINS, // as "kind/name"
};

enum value_type {
    VALUE_TEXT,
    VALUE_U16,
    VALUE_U32,
    VALUE_U64,
    VALUE_FLOAT,
    VALUE_BOOLEAN,
};

// A name has one row for each run of versions in which its type stayed the same.
struct conf_name {
    const char *name;
    enum name_set set;
    enum value_type type;
    slurm_version first; // 0 for no lower bound
    slurm_version last;  // 0 for no upper bound
};

// A name that a later version refuses, and what to do instead.
struct retired_name {
    const char *name;
    const char *advice;
    enum name_set set;
    slurm_version refused_since; // for one that is still parsed, only to be refused; else 0
    enum {
        REFUSED_ALWAYS,
        REFUSED_UNLESS_ONE,
        REFUSED_IF_TRUE,
    } when;
};

// A key of slurm.conf that names plugins without which slurmctld does not start.
struct plugin_key {
    const char *key;
    const char *kind;
    enum release since;
    enum release may_omit_kind_since; // RELEASE_NONE for never
    bool is_list;
    bool may_be_none; // from NONE_IS_NO_PLUGIN_SINCE
    // Names that slurmctld translates, with a space on each side; or null.
    const char *other_names;
    enum release other_names_since;
};

// The last row of each has no name.
extern const struct conf_name conf_names[];
extern const struct plugin_key plugin_keys[];

// Keys and words match in any letter case. Plugins do not, since they are files.
bool conf_name_matches(const struct conf_name *row, enum name_set set, const char *name);

// Whether any version of the target has the row.
bool conf_name_is_in(const struct conf_name *row, const struct target *target);

// The row that the target has, or null. With a null target, the newest row of any version.
const struct conf_name *conf_name_find(enum name_set set, const char *name,
                                       const struct target *target);

// Whether the target has any name of the set. If not, it does not judge such names.
bool conf_names_exist(enum name_set set, const struct target *target);

// Whether the table was made from this version. A later one may have gained names.
bool conf_names_cover(const struct target *target);

// Null if nothing more is known than the table says.
const struct retired_name *conf_name_retired(enum name_set set, const char *name);

// The keys that may follow `key` on its line, or NAMES_NONE.
enum name_set conf_names_after(enum name_set set, const char *key);

// The words that make up the value of `key`, or NAMES_NONE if they are not judged.
enum name_set conf_names_of_value(enum name_set set, const char *key);

// What the value of `key` must start with, in any letter case, as "A, B, C"; or null.
const char *conf_names_choices(enum name_set set, const char *key);

// Where a set of keys may stand, such as "in cgroup.conf" or "on a NodeName line".
const char *conf_names_place(enum name_set set);
