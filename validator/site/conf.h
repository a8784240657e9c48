// SPDX-License-Identifier: GPL-2.0-or-later
// slurm.conf, read as slurmctld reads it. The model holds what the file says; where the meaning
// depends on the release, a function takes the release. Unknown keys are kept, and not judged here.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "lib/cleanup.h"
#include "lib/error.h"
#include "lib/slurm/conf_reader.h"
#include "lib/vector.h"
#include "validator/layouts/release.h"
#include "validator/site/conf_file.h"

struct conf_setting {
    const char *key;
    const char *value;
    struct conf_place place;
};

enum conf_geometry {
    CONF_BOARDS,
    CONF_SOCKETS,
    CONF_SOCKETS_PER_BOARD,
    CONF_CORES_PER_SOCKET,
    CONF_THREADS_PER_CORE,
    CONF_CPUS,
    CONF_PROCS,
    CONF_GEOMETRY_COUNT
};

// What a State= says, as far as it decides whether the node starts out DOWN.
enum conf_node_state {
    CONF_STATE_OPEN, // none, UNKNOWN, DRAIN or CLOUD: node_state decides
    CONF_STATE_DOWN,
    CONF_STATE_OTHER,
};

// What the nodes of one NodeName line share, DEFAULT lines applied.
struct conf_hardware {
    uint16_t geometry[CONF_GEOMETRY_COUNT]; // 0 where not given
    const char *gres;                       // or null
    const char *features;                   // or null
    uint64_t memory;                        // in MiB
    enum conf_node_state state;
    bool is_cloud;
    bool is_future;
    struct conf_place place;
};

struct conf_node {
    const char *name;
    const struct conf_hardware *hardware;
    enum conf_node_state state; // from its own line, or the last DownNodes line that names it
    const struct conf_place *state_place;
};

struct conf_down_line {
    const char *nodes;
    enum conf_node_state state;
    struct conf_place place;
};

// A partition or a NodeSet.
struct conf_group {
    const char *name;
    const char *nodes;    // as written: a host list, NodeSet names or ALL; or null
    const char *feature;  // by which a NodeSet takes more nodes, or null
    uint32_t max_minutes; // a partition's MaxTime; UINT32_MAX for no limit
    // A partition's own limits, or 0.
    uint64_t max_node_memory, max_cpu_memory;
    struct conf_place place;
};

enum {
    DEFAULT_MAX_JOB_ID = 0x03ff0000
};

struct conf_controller {
    const char *host;
    const char *address;
};

// The defaults are applied. Every pointer lasts until conf_free().
struct conf {
    char *path;
    struct conf_file file;
    const struct conf_line *faulty_line; // the first; if there is one, what follows has gaps

    const char *cluster_name; // in lower case; null if not given
    const char *state_save_location;
    const char *pid_file;
    const char *slurm_user;
    uint32_t max_job_count; // lowered to the number of job ids, as slurmctld lowers it
    uint32_t max_job_id;
    uint32_t max_node_count; // 0 if not given
    uint32_t slurmctld_port; // the first of a range
    uint32_t slurmctld_timeout;
    bool has_resources_yaml;                    // beside slurm.conf; it defines more licenses
    VECTOR(struct conf_controller) controllers; // the primary first
    VECTOR(struct conf_setting) settings;       // in the file's order
    VECTOR(struct conf_down_line) down_lines;   // likewise

    // Each sorted by name. A name that is defined twice appears twice.
    VECTOR(struct conf_node) nodes;
    VECTOR(struct conf_group) partitions;
    VECTOR(struct conf_group) node_sets;

    VECTOR(void *) allocations;
};

#define AUTO_CONF AUTO(conf_free)

// Reads the file and all that it includes, for the slurmctld of `release`. With RELEASE_NONE,
// an Include may follow any release's rule. On failure returns null, and names the file and line.
struct conf *conf_read(const char *path, enum release release, struct error *error);

// The same, but a line that Slurm cannot read only sets faulty_line.
struct conf *conf_read_with_faults(const char *path, enum release release, struct error *error);

// Frees *conf, which may be null, and makes it null.
void conf_free(struct conf **conf);

// The last setting of `key`, in any letter case, or null.
const struct conf_setting *conf_setting(const struct conf *conf, const char *key);

// That setting's value, or `fallback`.
const char *conf_value(const struct conf *conf, const char *key, const char *fallback);

// Whether the comma-separated value of `key` has `word`, in any letter case.
bool conf_has_word(const struct conf *conf, const char *key, const char *word);

// The plugin that `key` names, without its kind: "munge" for AuthType=auth/munge.
const char *conf_plugin(const struct conf *conf, const char *key, const char *fallback);

// "linear", "cons_res", "cons_tres" and so on.
const char *conf_select_plugin(const struct conf *conf, enum release release);

// The MaxMemPerNode that holds in a partition, or 0.
uint64_t conf_max_node_memory(const struct conf *conf, const char *partition);

// Whether there is a file `name` beside slurm.conf, or may be one that the caller cannot see.
bool conf_has_file_beside(const struct conf *conf, const char *name);

// These match letter case, as slurmctld does, and return null for an unknown name.
const struct conf_node *conf_node(const struct conf *conf, const char *name);
const struct conf_group *conf_partition(const struct conf *conf, const char *name);
const struct conf_group *conf_node_set(const struct conf *conf, const char *name);
