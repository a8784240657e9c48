// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// What a rule may depend on, besides the version.
enum circumstance {
    // Of the start. The check adds these to every finding.
    WITH_IGNORE = 1 << 0, // slurmctld -i
    WITH_GANG = 1 << 1,   // PreemptMode has GANG

    // Of the job. check_report_job() adds these.
    WITH_RUNNING = 1 << 4,
    WITH_SUSPENDED = 1 << 5,
    WITH_COMPLETING = 1 << 6,
    WITH_ENDED = 1 << 7,   // finished, and not completing
    WITH_REQUEUE = 1 << 8, // a running or suspended batch job that may be requeued
    WITH_WAITING = 1 << 9, // a pending batch job that may be requeued

    // From here up, each family of checks gives the bits its own meanings.
    FIRST_OWN_CIRCUMSTANCE = 1 << 12,
};

// Of job records and job files.
enum {
    WITH_NODES = FIRST_OWN_CIRCUMSTANCE,
    WITH_STEP = FIRST_OWN_CIRCUMSTANCE << 1,          // a started step with a layout
    WITH_ORDINARY_STEP = FIRST_OWN_CIRCUMSTANCE << 2, // of those, one that srun started
    WITH_NO_KILL = FIRST_OWN_CIRCUMSTANCE << 3,  // on several nodes, and outlives their failure
    WITH_FALLBACK = FIRST_OWN_CIRCUMSTANCE << 4, // job_state.old can be opened
    WITH_NO_LAYOUT = FIRST_OWN_CIRCUMSTANCE << 5,
    WITH_NO_LEADER = FIRST_OWN_CIRCUMSTANCE << 6,
    WITH_BATCH = FIRST_OWN_CIRCUMSTANCE << 7,
    WITH_PENDING = FIRST_OWN_CIRCUMSTANCE << 8,
    WITH_SIDE_LIST = FIRST_OWN_CIRCUMSTANCE << 9, // a list of nodes, but not the job's own
    WITH_REQUIRED_LIST = FIRST_OWN_CIRCUMSTANCE << 10,
    WITH_UNKNOWN_NODE = FIRST_OWN_CIRCUMSTANCE << 11,
    WITH_WILDCARD = FIRST_OWN_CIRCUMSTANCE << 12,         // a step number that matches every step
    WITH_NO_TIME_SLICE = FIRST_OWN_CIRCUMSTANCE << 13,    // the gang scheduler passes the job over
    WITH_FAILED_COMPONENT = FIRST_OWN_CIRCUMSTANCE << 14, // of a heterogeneous job, as NODE_FAIL
};

// Of the state against slurm.conf.
enum {
    WITH_SECOND_CHANCE = FIRST_OWN_CIRCUMSTANCE, // from 22.05, the job would be requeued
    WITH_STEP_ON_LOST_NODE = FIRST_OWN_CIRCUMSTANCE << 1,
    WITH_OTHER_PARTITION = FIRST_OWN_CIRCUMSTANCE << 2, // that the job can go on with
    WITH_CONS_RES_TO_TRES = FIRST_OWN_CIRCUMSTANCE << 3,
    WITH_NODES_TO_GO_ON = FIRST_OWN_CIRCUMSTANCE << 4, // under --no-kill
};

// Of the other state files.
enum file_circumstance {
    // Exactly one of these three holds.
    WITH_FILE_READ = FIRST_OWN_CIRCUMSTANCE,
    WITH_FILE_READ_OFFLINE = FIRST_OWN_CIRCUMSTANCE << 1, // only if slurmdbd does not answer
    WITH_FILE_UNREAD = FIRST_OWN_CIRCUMSTANCE << 2,

    WITH_FILE_REQUIRED = FIRST_OWN_CIRCUMSTANCE << 3, // the target insists on having it
    WITH_OLD_LOADED = FIRST_OWN_CIRCUMSTANCE << 4,
    WITH_FAULT_SURVIVED = FIRST_OWN_CIRCUMSTANCE << 5,
    WITH_FAULT_IN_GRES = FIRST_OWN_CIRCUMSTANCE << 6,
    WITH_JOB_STATE = FIRST_OWN_CIRCUMSTANCE << 7, // is among the files of the wrong release
    WITH_FAULT_CRASHING = FIRST_OWN_CIRCUMSTANCE << 8,
};

// Of the surroundings.
enum {
    WITH_READABLE_OLD = FIRST_OWN_CIRCUMSTANCE,
    WITH_MUNGE_ERROR = FIRST_OWN_CIRCUMSTANCE << 1, // rather than silence, which may pass
};
