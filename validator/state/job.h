// SPDX-License-Identifier: GPL-2.0-or-later
// A job's record, as far as checks, reports and repairs read it. Strings may be null.
#pragma once

#include "validator/codec/binding.h"
#include "validator/codec/wire.h"
#include "validator/layouts/job_constants.h"
#include "validator/layouts/release.h"

struct gres {
    uint32_t plugin_id;
    uint32_t node_cnt;
    uint16_t cpus_per_gres;
    uint64_t gres_per_job;
    uint64_t gres_per_node;
    uint64_t gres_per_socket;
    uint64_t gres_per_task;
    uint64_t mem_per_gres;
    const char *type_name;
    struct wire_array node_counts;
    struct wire_bitmap nodes_in_use; // of a step
    // Each of these has one element for each node, or none.
    LIST_OF(struct wire_bitmap) devices;
    LIST_OF(struct wire_array) device_counts; // of a shared GRES: how much of each device
    LIST_OF(struct wire_bitmap) step_devices; // of a job: what its steps have taken
    LIST_OF(struct wire_array) step_device_counts;
};

// A step's maxima, minima and totals, each with one entry for each TRES.
enum {
    STEP_USAGE_ARRAYS = 14
};

struct step {
    uint32_t step_number;
    uint32_t step_het_comp;
    uint32_t srun_pid;
    uint32_t flags;
    uint16_t step_state;
    uint16_t start_protocol_ver;
    uint16_t cyclic_alloc;
    uint16_t resv_port_cnt;
    uint8_t no_kill;
    const char *name;
    const char *resv_ports;
    struct wire_array cpu_alloc_reps;
    struct wire_array cpu_alloc_values;
    struct wire_array memory_allocated;
    struct wire_bitmap core_bitmap;
    uint32_t select_plugin;
    uint32_t switch_plugin;
    LIST_OF(struct gres) gres_requested; // through 20.11, empty
    LIST_OF(struct gres) gres_allocated;
    struct wire_array tres_ids;
    struct wire_array usage[STEP_USAGE_ARRAYS];
    struct {
        bool present;
        uint32_t node_cnt;
        const char *node_list;
        const char *net_credential;
        struct wire_array cpus_per_task_values;
        struct wire_array cpus_per_task_reps;
    } layout;
};

struct job_resources {
    bool present;
    uint32_t nhosts;
    const char *nodes;
    struct wire_array cpu_array_reps;
    struct wire_array cpu_array_value;
    struct wire_array cpus;
    struct wire_array cpus_used;
    struct wire_array memory_allocated;
    struct wire_array memory_used;
    struct wire_array sockets_per_node;
    struct wire_array cores_per_socket;
    struct wire_array sock_core_rep_count;
    struct wire_array node_ranks;
    struct wire_bitmap core_bitmap;
    struct wire_bitmap core_bitmap_used;
};

enum cron_field {
    CRON_MINUTE,
    CRON_HOUR,
    CRON_DAY_OF_MONTH,
    CRON_MONTH,
    CRON_DAY_OF_WEEK,
    CRON_FIELD_COUNT
};

// When a job of scrontab's runs.
struct job_schedule {
    bool present;
    uint32_t flags; // from bit 1, which fields are *
    struct wire_bitmap fields[CRON_FIELD_COUNT];
};

struct job_details {
    bool present;
    bool has_multi_core;
    uint8_t overcommit;
    uint8_t prolog_running;
    uint16_t contiguous;
    uint16_t requeue;
    uint16_t orig_cpus_per_task; // as submitted; NO_VAL16 if the job did not say
    uint32_t min_nodes;
    uint32_t num_tasks;
    uint32_t task_dist;
    int64_t submit_time;
    uint64_t memory; // as submitted, in MiB: for each node, unless it has MEMORY_IS_PER_CPU
    const char *constraint;
    const char *req_nodes;
    const char *exc_nodes;
    const char *qos_req;     // one name, or several with commas
    LIST_OF(char *) env_sup; // what slurmctld adds to the job's environment
    struct job_schedule cron;
};

struct job {
    const char *file;     // the name of the file that it came from
    enum release release; // that wrote it
    uint64_t offset;
    size_t length;

    uint64_t sluid;
    uint64_t bit_flags;
    uint32_t job_id;
    uint32_t user_id;
    uint32_t alloc_sid; // the session from which it was submitted
    uint32_t job_state;
    uint32_t state_reason;
    uint32_t next_step_id;
    uint32_t select_plugin;
    uint32_t time_limit; // in minutes
    uint32_t time_min;
    uint16_t time_set_by;
    uint16_t batch_flag;
    uint16_t restart_cnt;
    uint16_t kill_on_node_fail;
    uint16_t start_protocol_ver;
    uint16_t resv_port_cnt;
    int64_t start_time;
    const char *name;
    const char *user_name;
    const char *resv_ports;
    const char *partition;
    const char *alloc_partition; // the one that it got, in the releases that save it
    const char *licenses;
    const char *reservation;
    const char *container;
    const char *nodes;
    const char *nodes_completing;
    const char *nodes_in_prolog;
    const char *nodes_resizing;

    uint64_t db_index;
    uint32_t assoc_id;
    uint32_t qos_id;
    uint16_t has_admin_qos; // an administrator set the QOS
    const char *account;

    uint32_t array_job_id; // 0 outside an array
    uint32_t array_task_id;
    struct { // the array's head record has this
        bool present;
        uint32_t task_id_size;
        uint32_t max_run_tasks;
        const char *task_ids;
    } array;

    uint32_t het_job_id; // 0 outside a heterogeneous job
    uint32_t het_job_offset;
    const char *het_job_id_set;

    struct { // of its user, where the controller cannot look that up
        uint32_t uid;
        uint32_t gid;
        struct wire_array gids;
        LIST_OF(char *) group_names;
    } identity;

    struct job_resources resources;
    struct job_details details;
    // Through 20.11 one list holds both, and both members have it.
    LIST_OF(struct gres) gres_requested;
    LIST_OF(struct gres) gres_allocated;
    LIST_OF(struct step) steps;
};

extern const struct view job_view;

// Call after decoding through job_view, to fill in what the record's bytes do not say.
void job_complete(struct job *job, const char *file, enum release release, uint64_t offset,
                  size_t length);

static inline enum job_base_state job_base_state(const struct job *job)
{
    return (enum job_base_state)(job->job_state & JOB_BASE_STATE_MASK);
}

// Whether jobs share its devices.
static inline bool gres_is_shared(const struct gres *gres)
{
    return gres->plugin_id == GRES_MPS || gres->plugin_id == GRES_SHARD;
}

static inline bool job_is_completing(const struct job *job)
{
    return job->job_state & JOB_FLAG_COMPLETING;
}

static inline bool job_is_finished(const struct job *job)
{
    return job_base_state(job) > JOB_SUSPENDED;
}

// Finished, and off its nodes.
static inline bool job_has_ended(const struct job *job)
{
    return job_is_finished(job) && !job_is_completing(job);
}

// Running or suspended.
static inline bool job_is_active(const struct job *job)
{
    return job_base_state(job) == JOB_RUNNING || job_base_state(job) == JOB_SUSPENDED;
}

// A job that slurmctld was about to forget. Its loader skips such a record.
static inline bool job_is_unlinked(const struct job *job)
{
    return job->job_id == NO_VAL;
}

// How many ports a resv_ports field names; 0 if it is no list of ports.
size_t job_count_ports(const char *resv_ports);

// The array tasks that wait in this record; no bitmap if it stands for one job.
struct wire_bitmap job_waiting_tasks(const struct job *job);

enum step_kind {
    STEP_ORDINARY,
    STEP_BATCH,
    STEP_EXTERN,
    STEP_INTERACTIVE,
    STEP_PENDING,
};

enum step_kind step_kind(const struct step *step, enum release release);

// From 24.11, steps that wait for resources are saved too. They have no layout.
bool step_has_started(const struct step *step, enum release release);

// Whether the step takes CPUs from its job's allocation, as those of srun do.
bool step_uses_job_cpus(const struct step *step, enum release release);

// Whether slurmctld gives CPUs and memory back to the job when the step ends.
bool step_is_charged(const struct step *step, enum release release);
