// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/layouts/conf_names.h"

#include <string.h>
#include <strings.h>

#include "lib/macros.h"

#define ADDED(release, patch) .first = SLURM_VERSION(release, patch)
#define UNTIL(release, patch) .last = SLURM_VERSION(release, patch)

const struct conf_name conf_names[] = {
#define LAST_KNOWN(release, patch)
#define NAME(its_set, its_name, ...) \
    {.name = (its_name), .set = NAMES_##its_set, .type = VALUE_##__VA_ARGS__},
#include "validator/layouts/conf_names.def"
#undef NAME
#undef LAST_KNOWN
    {.name = NULL},
};

static const uint8_t last_known_patch[RELEASE_NEWEST + 1] = {
#define LAST_KNOWN(release, patch) [release] = (patch),
#define NAME(...)
#include "validator/layouts/conf_names.def"
#undef NAME
#undef LAST_KNOWN
};

// clang-format off
#define RETIRED(its_set, its_name, ...) {.name = (its_name), .set = NAMES_##its_set, .advice = __VA_ARGS__}
#define REFUSED(release, patch) .refused_since = SLURM_VERSION(release, patch)

// The refusals are in _validate_and_set_defaults() and _read_slurm_cgroup_conf().
static const struct retired_name retired_names[] = {
    RETIRED(SLURM_CONF, "AccountingStorageLoc", "Remove the line.", REFUSED(R20_11, 0)),
    RETIRED(SLURM_CONF, "AccountingStoreJobComment",
            "Use AccountingStoreFlags=job_comment to keep comments, or remove the line.", REFUSED(R21_08, 0)),
    RETIRED(SLURM_CONF, "DefaultStorageHost", "Use AccountingStorageHost or JobCompHost."),
    RETIRED(SLURM_CONF, "DefaultStorageLoc", "Use JobCompLoc."),
    RETIRED(SLURM_CONF, "DefaultStoragePass", "Use AccountingStoragePass or JobCompPass."),
    RETIRED(SLURM_CONF, "DefaultStoragePort", "Use AccountingStoragePort or JobCompPort."),
    RETIRED(SLURM_CONF, "DefaultStorageType", "Use AccountingStorageType or JobCompType."),
    RETIRED(SLURM_CONF, "DefaultStorageUser", "Use JobCompUser."),
    RETIRED(SLURM_CONF, "FastSchedule",
            "Remove the line. SlurmdParameters=config_overrides replaces FastSchedule=2.",
            REFUSED(R20_02, 0), .when = REFUSED_UNLESS_ONE),
    RETIRED(SLURM_CONF, "MemLimitEnforce", "Use JobAcctGatherParams=OverMemoryKill, or remove the line.",
            REFUSED(R20_02, 0)),
    RETIRED(SLURM_CONF, "SallocDefaultCommand",
            "Use LaunchParameters=use_interactive_step and InteractiveStepOptions.", REFUSED(R20_11, 0)),
    RETIRED(CGROUP_CONF, "CgroupReleaseAgentDir", "Remove the line.", REFUSED(R22_05, 0)),
    RETIRED(CGROUP_CONF, "TaskAffinity", "Remove the line, and add task/affinity to TaskPlugin in slurm.conf.",
            REFUSED(R21_08, 2), .when = REFUSED_IF_TRUE),
    RETIRED(BLOCK_CONF, "BlockLevels", "Use BlockSizes."),
    RETIRED(PLUGINS, "accounting_storage/filetxt",
            "Use accounting_storage/slurmdbd, or JobCompType=jobcomp/filetxt."),
    RETIRED(PLUGINS, "accounting_storage/mysql",
            "Use accounting_storage/slurmdbd. Only slurmdbd may use the database.", REFUSED(R18_08, 0)),
    RETIRED(PLUGINS, "acct_gather_energy/cray_aries", "Use acct_gather_energy/pm_counters."),
    RETIRED(PLUGINS, "acct_gather_energy/rsmi", "Use acct_gather_energy/gpu."),
    RETIRED(PLUGINS, "burst_buffer/cray", "Use burst_buffer/datawarp."),
    RETIRED(PLUGINS, "select/cons_res", "Use select/cons_tres, which takes over its jobs."),
    RETIRED(PLUGINS, "select/cray", "Use select/cray_aries."),
    RETIRED(PLUGINS, "select/serial", "Use select/cons_tres."),
};

// slurmctld's main() and read_slurm_conf() load these. The plugins of the nodes are left out.
const struct plugin_key plugin_keys[] = {
    {"AccountingStorageType", "accounting_storage", R18_08, .may_be_none = true},
    {"AcctGatherEnergyType", "acct_gather_energy", R22_05, .is_list = true, .may_omit_kind_since = R18_08, .may_be_none = true},
    {"AcctGatherFilesystemType", "acct_gather_filesystem", R22_05, .may_be_none = true},
    {"AcctGatherInterconnectType", "acct_gather_interconnect", R22_05, .is_list = true, .may_omit_kind_since = R18_08, .may_be_none = true},
    {"AcctGatherProfileType", "acct_gather_profile", R22_05, .may_be_none = true},
    {"AuthAltTypes", "auth", R19_05, .is_list = true, .may_omit_kind_since = R23_11},
    {"AuthType", "auth", R19_05, .may_omit_kind_since = R23_11},
    {"BurstBufferType", "burst_buffer", R18_08, .is_list = true, .may_omit_kind_since = R18_08},
    {"CertmgrType", "certmgr", R24_11, .may_be_none = false},
    {"CredType", "cred", R22_05, .may_omit_kind_since = R23_11,
     .other_names = " auth/munge auth/none auth/slurm cred/slurm slurm ", .other_names_since = R23_11},
    {"HashPlugin", "hash", R24_05, .is_list = true, .may_omit_kind_since = R18_08},
    {"JobAcctGatherType", "jobacct_gather", R18_08, .may_be_none = true},
    {"JobCompType", "jobcomp", R23_02, .may_be_none = true},
    {"JobSubmitPlugins", "job_submit", R18_08, .is_list = true, .may_omit_kind_since = R18_08},
    {"MCSPlugin", "mcs", R18_08, .may_be_none = true},
    {"MetricsType", "metrics", R25_11, .may_be_none = false},
    {"NodeFeaturesPlugins", "node_features", R18_08, .is_list = true, .may_omit_kind_since = R18_08},
    {"PreemptType", "preempt", R18_08, .other_names = " preempt/none "},
    {"PrEpPlugins", "prep", R20_02, .is_list = true, .may_omit_kind_since = R18_08},
    {"PrioritySiteFactorPlugin", "site_factor", R23_02, .may_be_none = true},
    {"PriorityType", "priority", R18_08, .may_be_none = false},
    {"SchedulerType", "sched", R18_08, .may_be_none = false},
    {"SelectType", "select", R18_08, .may_be_none = false},
    {"SwitchType", "switch", R18_08, .may_be_none = true},
    {"TLSType", "tls", R24_05, .is_list = true, .may_omit_kind_since = R18_08},
    {"TopologyPlugin", "topology", R18_08, .may_be_none = true,
     .other_names = " default topology/default ", .other_names_since = R25_05},
    {.key = NULL},
};
// clang-format on

struct nested_set {
    enum name_set outer;
    const char *key;
    enum name_set inner;
};

static const struct nested_set lines[] = {
    {NAMES_SLURM_CONF, "NodeName", NAMES_NODE_LINE},
    {NAMES_SLURM_CONF, "PartitionName", NAMES_PARTITION_LINE},
    {NAMES_SLURM_CONF, "NodeSet", NAMES_NODE_SET_LINE},
    {NAMES_SLURM_CONF, "DownNodes", NAMES_DOWN_NODES_LINE},
    {NAMES_SLURM_CONF, "FrontendName", NAMES_FRONTEND_LINE},
    {NAMES_SLURM_CONF, "PowerAction", NAMES_POWER_ACTION_LINE},
    {NAMES_GRES_CONF, "Name", NAMES_GRES_LINE},
    {NAMES_GRES_CONF, "NodeName", NAMES_GRES_LINE},
    {NAMES_TREE_CONF, "SwitchName", NAMES_SWITCH_LINE},
    {NAMES_BLOCK_CONF, "BlockName", NAMES_BLOCK_LINE},
    {NAMES_RING_CONF, "RingName", NAMES_RING_LINE},
};

// ReconfigFlags is not here: slurmctld logs a wrong word in it, and starts.
static const struct nested_set values[] = {
    {NAMES_SLURM_CONF, "AccountingStorageEnforce", NAMES_ENFORCE_WORDS},
    {NAMES_SLURM_CONF, "DebugFlags", NAMES_DEBUG_FLAG_WORDS},
    {NAMES_SLURM_CONF, "EnforcePartLimits", NAMES_PART_LIMIT_WORDS},
    {NAMES_SLURM_CONF, "PreemptMode", NAMES_PREEMPT_WORDS},
    {NAMES_SLURM_CONF, "PrologFlags", NAMES_PROLOG_FLAG_WORDS},
    {NAMES_SLURM_CONF, "SelectTypeParameters", NAMES_SELECT_WORDS},
    {NAMES_SLURM_CONF, "SlurmctldDebug", NAMES_LOG_LEVEL_WORDS},
    {NAMES_SLURM_CONF, "SlurmctldSyslogDebug", NAMES_LOG_LEVEL_WORDS},
    {NAMES_SLURM_CONF, "SlurmdDebug", NAMES_LOG_LEVEL_WORDS},
    {NAMES_SLURM_CONF, "SlurmdSyslogDebug", NAMES_LOG_LEVEL_WORDS},
    {NAMES_PARTITION_LINE, "PreemptMode", NAMES_PREEMPT_WORDS},
};

// These are of state_str2int() and _parse_partitionname(), in any release.
static const struct {
    enum name_set set;
    const char *key;
    const char *choices;
} choices[] = {
    {NAMES_NODE_LINE, "State",
     "UNKNOWN, IDLE, DOWN, DRAIN, FAIL, FUTURE, CLOUD, EXTERNAL, ALLOCATED, MIXED, ERROR"},
    {NAMES_PARTITION_LINE, "OverSubscribe", "NO, YES, FORCE, EXCLUSIVE"},
    {NAMES_PARTITION_LINE, "State", "UP, DOWN, DRAIN, INACTIVE"},
};

static const char *const places[LAST_SET_OF_KEYS + 1] = {
    [NAMES_SLURM_CONF] = "on a line of its own in slurm.conf",
    [NAMES_NODE_LINE] = "on a NodeName line of slurm.conf",
    [NAMES_PARTITION_LINE] = "on a PartitionName line",
    [NAMES_NODE_SET_LINE] = "on a NodeSet line",
    [NAMES_DOWN_NODES_LINE] = "on a DownNodes line",
    [NAMES_FRONTEND_LINE] = "on a FrontendName line",
    [NAMES_POWER_ACTION_LINE] = "on a PowerAction line",
    [NAMES_CGROUP_CONF] = "in cgroup.conf",
    [NAMES_GRES_CONF] = "at the start of a line of gres.conf",
    [NAMES_GRES_LINE] = "after Name or NodeName in gres.conf",
    [NAMES_TREE_CONF] = "at the start of a line of topology.conf for topology/tree",
    [NAMES_SWITCH_LINE] = "on a SwitchName line",
    [NAMES_BLOCK_CONF] = "at the start of a line of topology.conf for topology/block",
    [NAMES_BLOCK_LINE] = "on a BlockName line",
    [NAMES_RING_CONF] = "at the start of a line of topology.conf for topology/ring",
    [NAMES_RING_LINE] = "on a RingName line",
};

bool conf_name_matches(const struct conf_name *row, enum name_set set, const char *name)
{
    return row->set == set && !(set == NAMES_PLUGINS ? strcmp : strcasecmp)(row->name, name);
}

bool conf_name_is_in(const struct conf_name *row, const struct target *target)
{
    return row->first <= target->last && (!row->last || row->last >= target->first);
}

const struct conf_name *conf_name_find(enum name_set set, const char *name,
                                       const struct target *target)
{
    const struct conf_name *found = NULL;
    for (const struct conf_name *row = conf_names; row->name && row->set <= set; row++)
        if (conf_name_matches(row, set, name) && (!target || conf_name_is_in(row, target)))
            found = row;
    return found;
}

bool conf_names_exist(enum name_set set, const struct target *target)
{
    for (const struct conf_name *row = conf_names; row->name; row++)
        if (row->set == set && row->first <= target->first && conf_name_is_in(row, target))
            return true;
    return false;
}

bool conf_names_cover(const struct target *target)
{
    const enum release release = target->release;
    return release_has_layouts(release) &&
           target->first <= SLURM_VERSION(release, last_known_patch[release]);
}

const struct retired_name *conf_name_retired(enum name_set set, const char *name)
{
    for (size_t i = 0; i < ARRAY_SIZE(retired_names); i++)
        if (retired_names[i].set == set && !strcasecmp(retired_names[i].name, name))
            return &retired_names[i];
    return NULL;
}

static enum name_set find_inner(const struct nested_set *table, size_t count, enum name_set set,
                                const char *key)
{
    for (size_t i = 0; i < count; i++)
        if (table[i].outer == set && !strcasecmp(table[i].key, key))
            return table[i].inner;
    return NAMES_NONE;
}

enum name_set conf_names_after(enum name_set set, const char *key)
{
    return find_inner(lines, ARRAY_SIZE(lines), set, key);
}

enum name_set conf_names_of_value(enum name_set set, const char *key)
{
    return find_inner(values, ARRAY_SIZE(values), set, key);
}

const char *conf_names_choices(enum name_set set, const char *key)
{
    for (size_t i = 0; i < ARRAY_SIZE(choices); i++)
        if (choices[i].set == set && !strcasecmp(choices[i].key, key))
            return choices[i].choices;
    return NULL;
}

const char *conf_names_place(enum name_set set)
{
    return places[set];
}
