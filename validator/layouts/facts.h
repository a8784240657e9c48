// SPDX-License-Identifier: GPL-2.0-or-later
// What changed between versions of Slurm, each fact under one name. No C file outside layouts/ and
// findings/ names a release, so a new release means only reading these again.
//
// A fact is a release, or a SLURM_VERSION() if it changed at a patch level.
#pragma once

#include "validator/layouts/release.h"

// --- What the files hold. Compare these with the release that saved the file.

// job_state's sequence is the last id given out. Later it is the next one.
#define SEQUENCE_IS_LAST_ID_THROUGH R20_11

// One list holds the GRES that a job asked for and those that it got.
#define ONE_GRES_LIST_THROUGH R20_11

// A step's id has a heterogeneous component, the special steps have new numbers, and NO_VAL matches
// any step.
#define STEP_IDS_HAVE_PARTS_SINCE R20_11

// `scontrol update` takes NodeName=ALL.
#define UPDATES_ALL_NODES_SINCE R22_05

// slurmctld has the option -s.
#define WORK_DIRECTORY_OPTION_SINCE R21_08

// The batch and extern steps have a task layout too.
#define SPECIAL_STEPS_HAVE_LAYOUT_SINCE R20_02

// JOB_BIT_CRON marks a job of scrontab.
#define CRON_JOBS_SINCE R20_11

// A step with STEP_FLAG_OVERLAPS_ALL takes none of its job's CPUs.
#define OVERLAPPING_STEPS_SINCE R22_05

// STEP_FLAG_EXTERNAL_LAUNCHER exists.
#define LAUNCHER_STEPS_SINCE R23_11

// A step saves its CPUs on each node, and only steps that use the job's CPUs are charged.
#define STEP_CPU_COUNTS_SINCE R23_11

// A job saves how much of each device it holds, and slurmctld needs that for mps and shard.
#define GRES_SHARES_SINCE R23_11

// A node saves the devices of its GRES. slurmctld needs them to load a job's shares.
#define NODE_DEVICES_SINCE R23_02
// slurmctld makes a job's db_index itself, from the cluster's id and the time.
#define DB_INDEX_IS_SLUID_SINCE R24_11

// A step has its number while it waits.
#define WAITING_STEPS_HAVE_NUMBERS_SINCE R26_05

// Having no switch plugin is a plugin too, whose id each ordinary step saves.
#define SWITCH_NONE_IS_A_PLUGIN_THROUGH R23_02
// convert/steps.c has the changes since this release.
#define CONVERTS_SINCE R22_05

// --- What the loaders do. Compare these with the target.

// If a state file is absent, slurmctld reads NAME.old.
#define READS_OLD_COPY_THROUGH R24_11

// An empty priority_last_decay_ran is read, and so is damaged.
#define READS_EMPTY_LAST_DECAY_THROUGH R18_08

// bb_open_state_file() turns to the .old copy of a burst_buffer_lua_state of under four bytes.
#define SKIPS_SHORT_BURST_BUFFERS_THROUGH R24_11

// The clustername file may end with "|" and the id that slurmdbd gave the cluster.
#define CLUSTER_ID_SINCE R24_11

// slurmdbd's _register_ctld() adds a cluster that it lacks under the id that slurmctld sends.
#define REGISTERS_CLUSTER_ID_SINCE R25_11

// last_tres is read even if slurmdbd answers.
#define ALWAYS_READS_LAST_TRES_THROUGH R19_05

// Having no accounting is taken for a slurmdbd that is down.
#define NO_ACCOUNTING_USES_CACHE_SINCE R23_11
#define NO_ACCOUNTING_USES_CACHE_THROUGH R24_05

// A cluster that has an id from slurmdbd refuses to start without some of its files.
#define REQUIRES_STATE_FILES_SINCE R25_05

// A trigger is refused if its job has ended, and even a spent one if its job is gone.
#define STRICT_JOB_TRIGGERS_THROUGH R20_11

// A trigger may name its job by SLUID.
#define TRIGGERS_FIND_SLUID_SINCE R26_05

// A reservation is kept while any of its nodes exists.
#define RESERVATION_OUTLIVES_NODE_SINCE SLURM_VERSION(R18_08, 4)

// The loader refuses a record if the field is out of range.
#define CHECKS_STEP_NO_KILL_THROUGH R20_02
#define CHECKS_BATCH_FLAG_THROUGH R22_05
#define CHECKS_CYCLIC_ALLOC_THROUGH R25_11
#define CHECKS_NEXT_STEP_ID_SINCE R24_05

// With --distribution=arbitrary, the listed nodes must match the node count, and later the task
// count.
#define CHECKS_ARBITRARY_NODES_SINCE R23_11
#define CHECKS_ARBITRARY_TASKS_SINCE R25_11

// A job's GRES with devices must have a count for each node.
#define NEEDS_GRES_NODE_COUNTS_SINCE R20_02

// The CPUs of a step from before STEP_CPU_COUNTS_SINCE are worked out without the counts.
#define DERIVES_OLD_STEP_CPUS_THROUGH R24_11

// The gang scheduler passes over heterogeneous jobs.
#define GANG_SKIPS_HET_JOBS_SINCE R20_11

// A batch job that the start ends is requeued, if it may be.
#define REQUEUES_AT_LOAD_SINCE R22_05

// The loader gives a job its own protocol, but not the job's steps.
#define RENEWS_JOB_PROTOCOL_SINCE SLURM_VERSION(R23_11, 5)

// select/cons_res is gone. Its id is read as cons_tres's, but only in the files of older releases
// and not by the first patch level.
#define CONS_RES_REMOVED_SINCE R23_11

// Later loaders ignore the id of a job's select plugin.
#define READS_SELECT_ID_THROUGH R24_11

// A step's switch data has no length, so only its own plugin can pass over it.
#define UNSIZED_SWITCH_DATA_THROUGH R24_05

// The loader drops the jobs past MaxJobCount. At first it also dropped the last one within it.
#define ENFORCES_MAX_JOB_COUNT_SINCE R24_05
#define LOADS_FULL_MAX_JOB_COUNT_SINCE SLURM_VERSION(R25_05, 3)

// A missing node is overlooked unless it is the last of its list.
#define SEES_ONLY_LAST_MISSING_NODE_SINCE R24_11
#define SEES_ONLY_LAST_MISSING_NODE_THROUGH SLURM_VERSION(R25_05, 3)

// A job is ended for one missing partition, even if it has another.
#define ENDS_JOB_WITH_LOST_PARTITION_THROUGH R25_05

// A running job's devices are compared with its nodes' GRES, and later by type too.
#define COMPARES_JOB_GRES_SINCE R19_05
#define COMPARES_GRES_TYPE_SINCE R23_11

// --- How slurm.conf is read. Compare these with the target.

// With FastSchedule=0, the saved cores of a node count.
#define FAST_SCHEDULE_THROUGH R19_05

// A node with only CPUs and Sockets gets a socket for each CPU.
#define CPUS_OVERRIDE_SOCKETS_THROUGH R19_05

// Two lines for one partition stop the start.
#define REFUSES_REPEATED_PARTITION_SINCE R20_02

// Sockets counts those of all boards.
#define SOCKETS_ARE_TOTAL_SINCE R20_11

// With -R, the saved cores of a node count.
#define RESTORES_NODE_CORES_SINCE R22_05

// MaxNodeCount leaves room for nodes that only node_state has.
#define DYNAMIC_NODES_SINCE R22_05

// A relative Include starts from slurm.conf's directory, and not from the including file's.
#define INCLUDES_FROM_FIRST_FILE_SINCE R23_02

// read_slurm_conf() sorts the nodes after it has loaded node_state.
#define SORTS_DYNAMIC_NODES_SINCE SLURM_VERSION(R23_02, 2)
#define SORTS_DYNAMIC_NODES_BEFORE SLURM_VERSION(R23_11, 2)

// The defaults were select/linear and priority/basic.
#define DEFAULT_CONS_TRES_SINCE R23_11
#define DEFAULT_MULTIFACTOR_SINCE R23_11

// ReconfigFlags applies to a start too.
#define RECONFIG_FLAGS_AT_START_SINCE SLURM_VERSION(R23_11, 5)
