// SPDX-License-Identifier: GPL-2.0-or-later
// Triggers, reservations and nodes that parse, against the nodes, partitions and jobs that they
// name. A fault in the file itself just ends these checks: files.c reports it.
#include <inttypes.h>
#include <string.h>

#include "lib/slurm/hostlist.h"
#include "validator/checks/files/files.h"
#include "validator/layouts/facts.h"
#include "validator/layouts/fields.h"
#include "validator/site/licenses.h"
#include "validator/state/trigger.h"

enum {
    RESERVATION_MAINTENANCE = 1 << 0,
    RESERVATION_STATIC = 1 << 10,
    RESERVATION_OF_PARTITION = 1 << 12,
    RESERVATION_OF_NAMED_NODES = 1 << 15,
    RESERVATION_OF_ALL_NODES = 1 << 19,
};

struct reservation {
    uint64_t flags;
    const char *name;
    const char *nodes;
    const char *partition;
    const char *nodes_of_cores;
    const char *licenses;
};

static const struct binding reservation_bindings[] = {
    BIND(struct reservation, flags, FIELD(reservation, flags)),
    BIND(struct reservation, name, FIELD(reservation, name)),
    BIND(struct reservation, nodes, FIELD(reservation, nodes)),
    BIND(struct reservation, partition, FIELD(reservation, partition)),
    BIND(struct reservation, licenses, FIELD(reservation, licenses)),
    BIND(struct reservation, nodes_of_cores, FIELD(reservation, cores_nodes)),
    BIND_END,
};
static const struct view reservation_view = {sizeof(struct reservation), reservation_bindings};

// How many of a list's nodes the target will have.
struct census {
    const struct files_pass *pass;
    size_t known;
    size_t unknown;
    char first_unknown[HOSTLIST_MAX_NAME + 1];
};

static bool count_node(const char *name, void *context)
{
    struct census *census = context;
    const struct conf *conf = census->pass->check->subject->conf;
    const struct saved_node *saved = inventory_node(&census->pass->inventory, name);
    if (conf_node(conf, name) || conf_node_set(conf, name) ||
        (saved && saved_node_is_dynamic(saved)))
        census->known++;
    else if (census->unknown++ == 0)
        snprintf(census->first_unknown, sizeof census->first_unknown, "%s", name);
    return true;
}

static struct census take_census(const struct files_pass *pass, const char *nodes)
{
    struct census census = {.pass = pass};
    if (pass->check->subject->conf)
        hostlist_each(nodes, count_node, &census, NULL);
    return census;
}

static void check_node_triggers(const struct files_pass *pass)
{
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    if (files_open(pass->check, &kind_trigger_state, &file) != OPEN_OK)
        return;
    AUTO(record_reader_close)
    struct record_reader reader = record_reader_open(&file, &trigger_view);
    for (struct trigger trigger; record_reader_next(&reader, &trigger);) {
        if (!trigger_names_nodes(&trigger))
            continue;
        const struct census census = take_census(pass, trigger.resource);
        if (census.unknown)
            check_report(pass->check, FINDING_TRIGGER_UNLOADABLE, 0, file.name,
                         reader.record.offset,
                         "Trigger %" PRIu32 " watches node %s, which slurm.conf does not define.",
                         trigger.id, census.first_unknown);
    }
}

// What keeps a trigger from being tied to its job again, or null.
static const char *fault_of_watched_job(struct job_pass *pass, const struct trigger *trigger)
{
    const bool is_strict = pass->check->target.release <= STRICT_JOB_TRIGGERS_THROUGH;
    const bool is_spent = trigger->progress == TRIGGER_COMPLETED;
    if (pass->check->target.release >= TRIGGERS_FIND_SLUID_SINCE &&
        job_pass_has_sluid(pass, trigger_sluid(trigger)))
        return NULL;
    const struct job_entry *entry =
        job_index_find(&pass->index, (uint32_t)strtoul(trigger->resource, NULL, 10));
    if (!entry)
        return is_strict || !is_spent ? "is not in job_state" : NULL;
    const struct job *job = is_strict && !is_spent ? job_pass_reread(pass, entry->offset) : NULL;
    return job && job_has_ended(job) ? "has ended" : NULL;
}

void check_job_triggers(struct job_pass *pass)
{
    struct check *check = pass->check;
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    // A running controller saves the two files apart, and clears such a trigger within seconds.
    if (check->subject->controller.running || pass->has_gaps ||
        files_open(check, &kind_trigger_state, &file) != OPEN_OK)
        return;
    AUTO(record_reader_close)
    struct record_reader reader = record_reader_open(&file, &trigger_view);
    for (struct trigger trigger; record_reader_next(&reader, &trigger);) {
        if (trigger.resource_type != TRIGGER_ON_JOB || !trigger.resource)
            continue;
        const char *fault = fault_of_watched_job(pass, &trigger);
        if (fault)
            check_report(check, FINDING_TRIGGER_JOB_GONE, 0, file.name, reader.record.offset,
                         "Trigger %" PRIu32 " watches job %s, which %s.", trigger.id,
                         trigger.resource, fault);
    }
}

static bool has_partition(const struct files_pass *pass, const char *name)
{
    const struct subject *subject = pass->check->subject;
    return !subject->conf || conf_partition(subject->conf, name) ||
           (files_keep_saved_partitions(pass->check) &&
            inventory_partition(&pass->inventory, name));
}

// What the reservation holds and slurm.conf lacks, for the caller to free; or null.
static char *undefined_part(const struct files_pass *pass, const struct reservation *reservation)
{
    if (reservation->partition && !has_partition(pass, reservation->partition))
        return xasprintf("partition %s", reservation->partition);
    const struct census cores = take_census(pass, reservation->nodes_of_cores);
    if (cores.unknown)
        return xasprintf("cores of node %s", cores.first_unknown);
    if (reservation->flags & (RESERVATION_OF_PARTITION | RESERVATION_OF_ALL_NODES))
        return NULL;
    const struct census nodes = take_census(pass, reservation->nodes);
    const bool needs_every_node = pass->check->target.first < RESERVATION_OUTLIVES_NODE_SINCE;
    return nodes.unknown && (!nodes.known || needs_every_node)
               ? xasprintf("node %s", nodes.first_unknown)
               : NULL;
}

// Whether the target deletes the reservation. Then `held` is given what the reservation cannot
// keep.
static bool is_dropped(const struct files_pass *pass, const struct reservation *reservation,
                       struct strbuf *held)
{
    const struct conf *conf = pass->check->subject->conf;
    AUTO_FREE char *part = undefined_part(pass, reservation);
    if (part)
        strbuf_printf(held, "%s, which slurm.conf does not define", part);
    return part || (conf && licenses_compare(conf, reservation->licenses, held) != LICENSES_ENOUGH);
}

// Whether slurmctld will look for other nodes when one of these fails.
static bool replaces_nodes(const struct reservation *reservation)
{
    return reservation->nodes && *reservation->nodes &&
           !(reservation->flags & (RESERVATION_MAINTENANCE | RESERVATION_STATIC |
                                   RESERVATION_OF_NAMED_NODES | RESERVATION_OF_ALL_NODES));
}

static void check_reservations(const struct files_pass *pass)
{
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    if (files_open(pass->check, &kind_resv_state, &file) != OPEN_OK)
        return;
    AUTO(record_reader_close)
    struct record_reader reader = record_reader_open(&file, &reservation_view);
    for (struct reservation reservation; record_reader_next(&reader, &reservation);) {
        const char *name = reservation.name ? reservation.name : "";
        AUTO_STRBUF struct strbuf held = {0};
        if (is_dropped(pass, &reservation, &held))
            check_report(pass->check, FINDING_RESERVATION_DROPPED, 0, file.name,
                         reader.record.offset, "Reservation %s holds %s.", name, held.data);
        else if (!reservation.partition && replaces_nodes(&reservation))
            check_report(pass->check, FINDING_RESERVATION_WITHOUT_PARTITION, 0, file.name,
                         reader.record.offset, "Reservation %s holds %s, but has no partition.",
                         name, reservation.nodes);
    }
}

static void check_node_names(const struct files_pass *pass)
{
    VECTOR_FOREACH(node, &pass->inventory.nodes) {
        const struct conf_group *set = conf_node_set(pass->check->subject->conf, node->name);
        if (set)
            check_report(pass->check, FINDING_NODE_NAMED_LIKE_NODESET, 0, kind_node_state.name,
                         NO_OFFSET, "Node %s has the name of the NodeSet in %s, line %u.",
                         node->name, set->place.file, set->place.line);
    }
}

static bool has_references_to_judge(const struct subject *subject)
{
    return subject->options.recovery != RECOVER_NOTHING &&
           !(subject->conf && subject->conf->faulty_line);
}

typedef VECTOR(char *) reservation_names;

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void find_dropped_reservations(struct check *check, reservation_names *names)
{
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    if (files_open(check, &kind_resv_state, &file) != OPEN_OK ||
        file.records_start == file.window.file_size)
        return;
    struct files_pass pass = {.check = check};
    inventory_read(&pass.inventory, check->subject->directory, check->target.release);
    AUTO(record_reader_close)
    struct record_reader reader = record_reader_open(&file, &reservation_view);
    for (struct reservation reservation; record_reader_next(&reader, &reservation);) {
        AUTO_STRBUF struct strbuf held = {0};
        if (reservation.name && is_dropped(&pass, &reservation, &held))
            VECTOR_PUSH(names, xstrdup(reservation.name));
    }
    inventory_free(&pass.inventory);
    VECTOR_SORT(names, compare_names);
}

void check_job_reservations(struct job_pass *pass)
{
    const struct subject *subject = pass->check->subject;
    if (!subject->conf || subject->lone_kind || !has_references_to_judge(subject))
        return;
    reservation_names dropped = {0};
    find_dropped_reservations(pass->check, &dropped);
    VECTOR_FOREACH(entry, &pass->index.entries) {
        if (!dropped.count || entry->base_state != JOB_PENDING)
            continue;
        const struct job *job = job_pass_reread(pass, entry->offset);
        if (job && job->reservation && VECTOR_SEARCH(&dropped, &job->reservation, compare_names))
            check_report_job(pass->check, FINDING_JOB_RESERVATION_DROPPED, 0, job,
                             "The job waits for reservation %s, which the start deletes.",
                             job->reservation);
    }
    VECTOR_FOREACH(name, &dropped)
        free(*name);
    VECTOR_FREE(&dropped);
}

void check_file_references(const struct files_pass *pass)
{
    if (!has_references_to_judge(pass->check->subject))
        return;
    check_node_names(pass);
    check_node_triggers(pass);
    check_reservations(pass);
}
