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

struct builder {
    struct conf *conf;
    struct conf_hardware default_hardware;
    struct conf_group default_partition;
};

static void *own(struct conf *conf, void *allocation)
{
    VECTOR_PUSH(&conf->allocations, allocation);
    return allocation;
}

static char *keep(struct conf *conf, const char *text)
{
    return own(conf, xstrdup(text));
}

static const char *line_name(const struct conf_line *line)
{
    return line->pairs.items[0].value;
}

static bool is_default_line(const struct conf_line *line)
{
    return !strcasecmp(line_name(line), "DEFAULT");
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

// A bad number is passed over, as old releases pass it over. check_conf_lines() reports it.
static void read_hardware(const struct conf_line *line, struct conf_hardware *hardware)
{
    VECTOR_FOREACH(pair, &line->pairs) {
        if (!strcasecmp(pair->key, "Gres"))
            hardware->gres = pair->value;
        if (!strcasecmp(pair->key, "Feature") || !strcasecmp(pair->key, "Features"))
            hardware->features = pair->value;
        if (!strcasecmp(pair->key, "RealMemory"))
            conf_number(pair, UINT64_MAX, &hardware->memory, NULL);
        if (!strcasecmp(pair->key, "State")) {
            hardware->state = state_named(pair->value);
            hardware->is_cloud = !strncasecmp(pair->value, "CLOUD", strlen("CLOUD"));
            hardware->is_future = !strncasecmp(pair->value, "FUTURE", strlen("FUTURE"));
        }
        for (size_t i = 0; i < CONF_GEOMETRY_COUNT; i++) {
            uint64_t number;
            if (!strcasecmp(pair->key, geometry_keys[i]) &&
                conf_number(pair, UINT16_MAX, &number, NULL) == 0)
                hardware->geometry[i] = (uint16_t)MAX(number, 1); // slurmctld turns 0 into 1
        }
    }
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

static int read_nodes(struct builder *builder, const struct conf_line *line, struct error *error)
{
    struct conf *conf = builder->conf;
    if (is_default_line(line)) {
        read_hardware(line, &builder->default_hardware);
        return 0;
    }
    struct conf_hardware *hardware = own(conf, xcalloc(1, sizeof(*hardware)));
    *hardware = builder->default_hardware;
    hardware->place = line->place;
    read_hardware(line, hardware);
    struct node_line nodes = {conf, hardware};
    const char *names = line_name(line);
    if (!strchr(names, '[') != !strchr(names, ']'))
        add_node(names, &nodes); // Slurm may make one odd name of it; see check_conf_lines()
    else if (hostlist_each(names, add_node, &nodes, error) < 0)
        return error_prefix(error, "NodeName");
    if (conf->nodes.count > HOSTLIST_MAX_HOSTS)
        return error_set(error, "more than %d nodes are defined", HOSTLIST_MAX_HOSTS);
    return 0;
}

static int read_partition(struct builder *builder, const struct conf_line *line,
                          struct error *error)
{
    struct conf_group group = builder->default_partition;
    group.name = line_name(line);
    group.place = line->place;
    VECTOR_FOREACH(pair, &line->pairs) {
        if (!strcasecmp(pair->key, "Nodes"))
            group.nodes = pair->value;
        else if (!strcasecmp(pair->key, "MaxTime"))
            conf_minutes(pair->value, &group.max_minutes);
        else if (!strcasecmp(pair->key, "MaxMemPerNode"))
            conf_number(pair, UINT64_MAX, &group.max_node_memory, NULL);
        else if (!strcasecmp(pair->key, "MaxMemPerCPU"))
            conf_number(pair, UINT64_MAX, &group.max_cpu_memory, NULL);
    }
    if (is_default_line(line)) {
        builder->default_partition = group;
        return 0;
    }
    size_t count;
    if (hostlist_count(group.nodes, &count, error) < 0)
        return error_prefix(error, "Nodes");
    VECTOR_PUSH(&builder->conf->partitions, group);
    return 0;
}

static void read_node_set(struct conf *conf, const struct conf_line *line)
{
    const struct conf_group group = {.name = line_name(line),
                                     .nodes = conf_line_value(line, "Nodes"),
                                     .feature = conf_line_value(line, "Feature"),
                                     .place = line->place};
    VECTOR_PUSH(&conf->node_sets, group);
}

static void read_down_nodes(struct conf *conf, const struct conf_line *line)
{
    const char *state = conf_line_value(line, "State");
    const struct conf_down_line down = {line_name(line), state_named(state ? state : "DOWN"),
                                        line->place};
    if (!state || strcasecmp(state, "UNKNOWN") != 0) // which leaves the nodes as they are
        VECTOR_PUSH(&conf->down_lines, down);
}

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

static int read_line(struct builder *builder, const struct conf_line *line, struct error *error)
{
    struct conf *conf = builder->conf;
    const struct conf_pair *first = &line->pairs.items[0];
    if (conf_line_starts_with(line, "NodeName"))
        return read_nodes(builder, line, error);
    if (conf_line_starts_with(line, "PartitionName"))
        return read_partition(builder, line, error);
    if (conf_line_starts_with(line, "NodeSet"))
        read_node_set(conf, line);
    else if (conf_line_starts_with(line, "DownNodes"))
        read_down_nodes(conf, line);
    else
        VECTOR_PUSH(&conf->settings, (struct conf_setting){first->key, first->value, line->place});
    return conf_line_starts_with(line, "SlurmctldHost") ? add_controller(conf, first->value, error)
                                                        : 0;
}

static const char *cluster_name(struct conf *conf)
{
    char *name = keep(conf, conf_value(conf, "ClusterName", NULL));
    for (char *c = name; c && *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return name;
}

static uint32_t number_or(const struct conf *conf, const char *key, uint32_t most,
                          uint64_t fallback)
{
    const struct conf_setting *setting = conf_setting(conf, key);
    if (setting)
        conf_number(&(struct conf_pair){key, setting->value}, most, &fallback, NULL);
    return (uint32_t)fallback;
}

static void read_numbers(struct conf *conf)
{
    const uint32_t first_job_id = number_or(conf, "FirstJobId", UINT32_MAX, 1);
    conf->max_job_count = number_or(conf, "MaxJobCount", UINT32_MAX, DEFAULT_MAX_JOB_COUNT);
    conf->max_job_id = number_or(conf, "MaxJobId", UINT32_MAX, DEFAULT_MAX_JOB_ID);
    conf->max_node_count = number_or(conf, "MaxNodeCount", UINT32_MAX, 0);
    conf->slurmctld_timeout = number_or(conf, "SlurmctldTimeout", UINT16_MAX, DEFAULT_TIMEOUT);
    conf->max_job_id = MIN(conf->max_job_id, HIGHEST_JOB_ID);
    if (first_job_id <= conf->max_job_id)
        conf->max_job_count = MIN(conf->max_job_count, conf->max_job_id - first_job_id + 1);

    uint64_t port = DEFAULT_PORT;
    const char *ports = conf_value(conf, "SlurmctldPort", "");
    number_scan(&ports, UINT16_MAX, &port);
    conf->slurmctld_port = (uint32_t)port;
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

static void read_lines(struct conf *conf)
{
    struct builder builder = {conf, {.memory = 1}, {.max_minutes = UINT32_MAX}};
    struct error error;
    VECTOR_FOREACH(line, &conf->file.lines)
        if (line->pairs.count && read_line(&builder, line, &error) < 0 && !line->fault)
            line->fault = xstrdup(error.text);
    conf->faulty_line = conf_file_fault(&conf->file);
}

void conf_build(struct conf *conf)
{
    read_lines(conf);
    conf->cluster_name = cluster_name(conf);
    conf->state_save_location = conf_value(conf, "StateSaveLocation", "/var/spool");
    conf->has_resources_yaml = conf_has_file_beside(conf, "resources.yaml");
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
    read_numbers(conf);
}
