// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/site/conf_build.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "lib/number.h"
#include "lib/slurm/conf_syntax.h"
#include "lib/slurm/hostlist.h"

enum {
    DEFAULT_MAX_JOB_COUNT = 10000,
    HIGHEST_JOB_ID = 0x03ffffff,
    DEFAULT_PORT = 6817,
    DEFAULT_TIMEOUT = 120,
};

static const char *const geometry_keys[CONF_GEOMETRY_COUNT] = {
    [CONF_BOARDS] = "Boards",
    [CONF_SOCKETS] = "Sockets",
    [CONF_SOCKETS_PER_BOARD] = "SocketsPerBoard",
    [CONF_CORES_PER_SOCKET] = "CoresPerSocket",
    [CONF_THREADS_PER_CORE] = "ThreadsPerCore",
    [CONF_CPUS] = "CPUs",
    [CONF_PROCS] = "Procs",
};

void *conf_own(struct conf *conf, void *allocation)
{
    VECTOR_PUSH(&conf->allocations, allocation);
    return allocation;
}

static char *keep(struct conf *conf, const char *text)
{
    return conf_own(conf, xstrdup(text));
}

int conf_compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static enum conf_node_state state_named(const char *name)
{
    if (!strcasecmp(name, "DOWN"))
        return CONF_STATE_DOWN;
    const bool is_open = !strcasecmp(name, "UNKNOWN") || !strncasecmp(name, "DRAIN", 5) ||
                         !strncasecmp(name, "CLOUD", 5);
    return is_open ? CONF_STATE_OPEN : CONF_STATE_OTHER;
}

static int read_hardware(struct conf *conf, char *rest, struct conf_hardware *hardware,
                         struct error *error)
{
    struct conf_pair pair;
    int found;
    while ((found = conf_next_pair(&rest, &pair, error)) > 0) {
        if (!strcasecmp(pair.key, "Gres"))
            hardware->gres = keep(conf, pair.value);
        if (!strcasecmp(pair.key, "State"))
            hardware->state = state_named(pair.value);
        for (size_t i = 0; i < CONF_GEOMETRY_COUNT; i++) {
            uint32_t number;
            if (strcasecmp(pair.key, geometry_keys[i]) != 0)
                continue;
            if (conf_number(&pair, UINT16_MAX, &number, error) < 0)
                return -1;
            hardware->geometry[i] = (uint16_t)MAX(number, 1); // slurmctld turns 0 into 1
        }
    }
    return found;
}

struct node_line {
    struct conf *conf;
    const struct conf_hardware *hardware;
};

static bool add_node(const char *name, void *context)
{
    const struct node_line *line = context;
    const struct conf_node node = {keep(line->conf, name), line->hardware, line->hardware->state,
                                   &line->hardware->place};
    VECTOR_PUSH(&line->conf->nodes, node);
    return line->conf->nodes.count <= HOSTLIST_MAX_HOSTS;
}

static int read_nodes(struct conf_builder *builder, const char *names, char *rest,
                      struct error *error)
{
    struct conf *conf = builder->conf;
    if (!strcasecmp(names, "DEFAULT"))
        return read_hardware(conf, rest, &builder->default_hardware, error);

    struct conf_hardware *hardware = conf_own(conf, xcalloc(1, sizeof(*hardware)));
    *hardware = builder->default_hardware;
    hardware->place = builder->place;
    if (read_hardware(conf, rest, hardware, error) < 0)
        return -1;
    if (hostlist_each(names, add_node, &(struct node_line){conf, hardware}, error) < 0)
        return error_prefix(error, "NodeName");
    if (conf->nodes.count > HOSTLIST_MAX_HOSTS)
        return error_set(error, "more than %d nodes are defined", HOSTLIST_MAX_HOSTS);
    return 0;
}

// Reads the rest of a line for its Nodes= alone.
static int read_members(struct conf *conf, char *rest, const char **nodes, struct error *error)
{
    struct conf_pair pair;
    int found;
    while ((found = conf_next_pair(&rest, &pair, error)) > 0) {
        size_t count;
        if (strcasecmp(pair.key, "Nodes") != 0)
            continue;
        if (hostlist_count(pair.value, &count, error) < 0)
            return error_prefix(error, "Nodes");
        *nodes = keep(conf, pair.value);
    }
    return found;
}

static int read_partition(struct conf_builder *builder, const char *name, char *rest,
                          struct error *error)
{
    struct conf *conf = builder->conf;
    if (!strcasecmp(name, "DEFAULT"))
        return read_members(conf, rest, &builder->default_partition_nodes, error);

    struct conf_group group = {keep(conf, name), builder->default_partition_nodes, builder->place};
    if (read_members(conf, rest, &group.nodes, error) < 0)
        return -1;
    VECTOR_PUSH(&conf->partitions, group);
    return 0;
}

static int read_node_set(struct conf_builder *builder, const char *name, char *rest,
                         struct error *error)
{
    struct conf *conf = builder->conf;
    struct conf_group group = {keep(conf, name), NULL, builder->place};
    if (read_members(conf, rest, &group.nodes, error) < 0)
        return -1;
    VECTOR_PUSH(&conf->node_sets, group);
    return 0;
}

static int read_down_nodes(struct conf_builder *builder, const char *names, char *rest,
                           struct error *error)
{
    const char *state = "DOWN";
    struct conf_pair pair;
    int found;
    while ((found = conf_next_pair(&rest, &pair, error)) > 0)
        if (!strcasecmp(pair.key, "State"))
            state = pair.value;
    const struct conf_down_line line = {keep(builder->conf, names), state_named(state),
                                        builder->place};
    if (strcasecmp(state, "UNKNOWN") != 0) // which leaves the nodes as they are
        VECTOR_PUSH(&builder->conf->down_lines, line);
    return found;
}

static int skip_pairs(struct conf_builder *builder, const char *name, char *rest,
                      struct error *error)
{
    (void)name;
    const char *nodes;
    return read_members(builder->conf, rest, &nodes, error);
}

// The only lines that may hold more than one pair.
static const struct {
    const char *key;
    int (*read)(struct conf_builder *builder, const char *name, char *rest, struct error *error);
} compound_lines[] = {
    {"NodeName", read_nodes},       {"PartitionName", read_partition}, {"NodeSet", read_node_set},
    {"DownNodes", read_down_nodes}, {"FrontendName", skip_pairs},      {"PowerAction", skip_pairs},
};

// "host" or "host(address)".
static int add_controller(struct conf *conf, const char *value, struct error *error)
{
    char *host = keep(conf, value);
    char *open = strchr(host, '(');
    char *close = strchr(host, ')');
    if (!open != !close || (close && close[1]))
        return error_set(error, "SlurmctldHost=%s is not HOST or HOST(ADDRESS)", value);
    if (open)
        *open = *close = '\0';
    VECTOR_PUSH(&conf->controllers, (struct conf_controller){host, open ? open + 1 : host});
    return 0;
}

int conf_build_line(struct conf_builder *builder, char *line, struct error *error)
{
    struct conf *conf = builder->conf;
    struct conf_pair pair, extra;
    int found = conf_next_pair(&line, &pair, error);
    if (found <= 0)
        return found;
    for (size_t i = 0; i < ARRAY_SIZE(compound_lines); i++)
        if (!strcasecmp(pair.key, compound_lines[i].key))
            return compound_lines[i].read(builder, pair.value, line, error);

    found = conf_next_pair(&line, &extra, error);
    if (found < 0)
        return error_prefix(error, "after %s=%s", pair.key, pair.value);
    if (found)
        return error_set(error, "%s may not share a line with %s", extra.key, pair.key);
    const struct conf_setting setting = {keep(conf, pair.key), keep(conf, pair.value),
                                         builder->place};
    VECTOR_PUSH(&conf->settings, setting);
    return strcasecmp(pair.key, "SlurmctldHost") ? 0 : add_controller(conf, pair.value, error);
}

static const char *cluster_name(struct conf *conf)
{
    char *name = keep(conf, conf_value(conf, "ClusterName", NULL));
    for (char *c = name; c && *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return name;
}

// Leaves *number as it is if the key is not set.
static int read_number(const struct conf *conf, const char *key, uint32_t most, uint32_t *number,
                       struct error *error)
{
    const struct conf_setting *setting = conf_setting(conf, key);
    if (setting && conf_number(&(struct conf_pair){key, setting->value}, most, number, error) < 0)
        return error_prefix(error, "%s:%u", setting->place.file, setting->place.line);
    return 0;
}

static int read_numbers(struct conf *conf, struct error *error)
{
    uint32_t first_job_id = 1;
    conf->max_job_count = DEFAULT_MAX_JOB_COUNT;
    conf->max_job_id = DEFAULT_MAX_JOB_ID;
    conf->slurmctld_timeout = DEFAULT_TIMEOUT;
    if (read_number(conf, "FirstJobId", UINT32_MAX, &first_job_id, error) < 0 ||
        read_number(conf, "MaxJobCount", UINT32_MAX, &conf->max_job_count, error) < 0 ||
        read_number(conf, "MaxJobId", UINT32_MAX, &conf->max_job_id, error) < 0 ||
        read_number(conf, "MaxNodeCount", UINT32_MAX, &conf->max_node_count, error) < 0 ||
        read_number(conf, "SlurmctldTimeout", UINT16_MAX, &conf->slurmctld_timeout, error) < 0)
        return -1;
    conf->max_job_id = MIN(conf->max_job_id, HIGHEST_JOB_ID);
    if (first_job_id <= conf->max_job_id)
        conf->max_job_count = MIN(conf->max_job_count, conf->max_job_id - first_job_id + 1);

    uint64_t port = DEFAULT_PORT;
    const char *ports = conf_value(conf, "SlurmctldPort", "");
    number_scan(&ports, UINT16_MAX, &port);
    conf->slurmctld_port = (uint32_t)port;
    return 0;
}

static void add_legacy_controller(struct conf *conf, const char *host_key, const char *address_key)
{
    const char *host = conf_value(conf, host_key, NULL);
    const struct conf_controller controller = {host, conf_value(conf, address_key, host)};
    if (host)
        VECTOR_PUSH(&conf->controllers, controller);
}

struct down_walk {
    struct conf *conf;
    const struct conf_down_line *line;
};

static bool set_state(const char *name, void *context)
{
    const struct down_walk *walk = context;
    struct conf_node *node = VECTOR_SEARCH(&walk->conf->nodes, &name, conf_compare_names);
    if (node) {
        node->state = walk->line->state;
        node->state_place = &walk->line->place;
    }
    return true;
}

int conf_build_finish(struct conf *conf, struct error *error)
{
    conf->cluster_name = cluster_name(conf);
    conf->state_save_location = conf_value(conf, "StateSaveLocation", "/var/spool");
    conf->pid_file = conf_value(conf, "SlurmctldPidFile", "/var/run/slurmctld.pid");
    conf->slurm_user = conf_value(conf, "SlurmUser", "root");
    if (!conf->controllers.count) {
        add_legacy_controller(conf, "ControlMachine", "ControlAddr");
        add_legacy_controller(conf, "BackupController", "BackupAddr");
    }
    VECTOR_SORT(&conf->nodes, conf_compare_names);
    VECTOR_FOREACH(line, &conf->down_lines) // slurmctld passes over one that it cannot read
        hostlist_each(line->nodes, set_state, &(struct down_walk){conf, line}, NULL);
    VECTOR_SORT(&conf->partitions, conf_compare_names);
    VECTOR_SORT(&conf->node_sets, conf_compare_names);
    return read_numbers(conf, error);
}
