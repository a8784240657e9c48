// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/convert/rules.h"

#include "lib/slurm/hostlist.h"
#include "lib/text.h"
#include "validator/codec/rewrite.h"
#include "validator/layouts/facts.h"
#include "validator/layouts/fields.h"
#include "validator/layouts/job_constants.h"

// Few rules need the passage.
#define RULE(name) \
    bool name(__attribute__((unused)) const struct passage *passage, struct passing_value *value)

static uint64_t sibling_number(const struct passing_value *value, const struct field_path *path)
{
    return node_number(value->parent, path, 0);
}

static const char *sibling_text(const struct passing_value *value, const struct field_path *path)
{
    return tree_string(value->tree, node_find(value->parent, path));
}

static bool holds_nodes(const struct passing_value *value)
{
    const uint64_t state = sibling_number(value, FIELD(job, job_state)) & JOB_BASE_STATE_MASK;
    return state == JOB_RUNNING || state == JOB_SUSPENDED;
}

// Values that are spelt or numbered differently.

RULE(rule_signal_was_exit_code)
{
    if (value->number == REASON_SIGNAL_SINCE_23_02)
        value->number = REASON_EXIT_CODE;
    return false;
}

// "gres:gpu:2" became "gres/gpu:2", and later "gres/gpu=2".
static bool respell(const struct passage *passage, struct passing_value *value, bool keeps_cpus)
{
    if (!value->node || !value->node->number)
        return false;
    const bool is_up = passage->to > passage->from;
    AUTO_FREE char *list = xstrdup(tree_string(value->tree, value->node));
    AUTO_STRBUF struct strbuf result = {0};
    for (char *rest = list, *item; (item = strsep(&rest, ","));) {
        if (text_starts_with(item, is_up ? "gres:" : "gres/"))
            item[strlen("gres")] = is_up ? '/' : ':';
        char *equals = is_up ? NULL : strchr(item, '=');
        if (equals)
            *equals = ':';
        if (keeps_cpus || !text_starts_with(item, "cpu:")) {
            strbuf_separate(&result, ",");
            strbuf_puts(&result, item);
        }
    }
    rewrite_put_string(value->encoded, result.data);
    return false;
}

RULE(rule_respell_gres)
{
    return respell(passage, value, true);
}

// The newer list repeats --cpus-per-task, which has a field of its own.
RULE(rule_respell_gres_without_cpus)
{
    return respell(passage, value, false);
}

RULE(rule_replace_cons_res)
{
    if (value->number == SELECT_CONS_RES)
        value->number = SELECT_CONS_TRES;
    return false;
}

RULE(rule_move_linear_bit)
{
    const bool is_up = passage->to > passage->from;
    const uint64_t bit = is_up ? CR_LINEAR_THROUGH_25_05 : CR_LINEAR_SINCE_25_11;
    if (value->number & bit && !(value->number & CR_PARTS_OF_NODES))
        value->number ^= CR_LINEAR_THROUGH_25_05 | CR_LINEAR_SINCE_25_11;
    return false;
}

// Accounting. Once slurmdbd's reply gave a job its index. Now a flag says that slurmdbd has the
// job.

static bool has_db_index(const struct passing_value *value)
{
    const uint64_t index = sibling_number(value, FIELD(job, db_index));
    return index && index != NO_VAL64;
}

RULE(rule_start_received)
{
    value->number &= ~(uint64_t)DB_FLAG_START_RECEIVED;
    if (passage->to > passage->from && has_db_index(value))
        value->number |= DB_FLAG_START_RECEIVED;
    return false;
}

RULE(rule_index_only_if_received)
{
    if (!(sibling_number(value, FIELD(job, db_flags)) & DB_FLAG_START_RECEIVED))
        value->number = 0;
    return false;
}

// Values that follow from others.

#define COPYING_RULE(name, path)                     \
    RULE(name)                                       \
    {                                                \
        value->number = sibling_number(value, path); \
        return false;                                \
    }

COPYING_RULE(rule_sluid_is_db_index, FIELD(job, db_index))
COPYING_RULE(rule_plane_size_of_multi_core, FIELD(details, multi_core_plane_size))
COPYING_RULE(rule_max_cpus_as_submitted, FIELD(details, orig_max_cpus))
COPYING_RULE(rule_min_cpus_as_submitted, FIELD(details, orig_min_cpus))
COPYING_RULE(rule_node_cpus_as_submitted, FIELD(details, orig_pn_min_cpus))
COPYING_RULE(rule_memory_as_submitted, FIELD(details, orig_pn_min_memory))

RULE(rule_cpus_per_task_as_submitted)
{
    const uint64_t submitted = sibling_number(value, FIELD(details, orig_cpus_per_task));
    value->number = submitted == NO_VAL16 ? 1 : submitted;
    return false;
}

RULE(rule_select_plugin)
{
    value->number = passage->select_plugin;
    return false;
}

RULE(rule_total_cores)
{
    value->number = sibling_number(value, FIELD(node, sockets)) *
                    sibling_number(value, FIELD(node, cores_per_socket));
    return false;
}

RULE(rule_is_cyclic)
{
    value->number = (sibling_number(value, FIELD(step, layout_task_dist)) &
                     DISTRIBUTION_OF_NODES) == DISTRIBUTION_CYCLIC;
    return false;
}

struct node_bits {
    const struct inventory *nodes;
    uint8_t *digits; // the lowest first
};

static bool set_node_bit(const char *name, void *context)
{
    struct node_bits *bits = context;
    const struct saved_node *node = inventory_node(bits->nodes, name);
    if (node)
        bits->digits[node->position / 4] |= (uint8_t)(1 << node->position % 4);
    return true;
}

// slurmctld makes it anew for each job that has not ended. Dynamic nodes leave holes in its table,
// so then their places are not known.
RULE(rule_bitmap_of_nodes)
{
    const char *nodes = sibling_text(value, FIELD(job, nodes));
    const size_t size = passage->nodes->nodes.count;
    if (!nodes || !size || passage->nodes->has_dynamic_nodes)
        return false;
    const size_t count = (size + 3) / 4;
    AUTO_FREE uint8_t *digits = xcalloc(count, 1);
    hostlist_each(nodes, set_node_bit, &(struct node_bits){passage->nodes, digits}, NULL);
    AUTO_FREE char *text = xcalloc(count + sizeof "0x", 1);
    char *end = stpcpy(text, "0x");
    for (size_t i = count; i-- > 0;)
        *end++ = "0123456789ABCDEF"[digits[i]];
    rewrite_put_integer(value->encoded, size, sizeof(uint32_t));
    rewrite_put_string(value->encoded, text);
    return false;
}

// The older releases know a job's partition by its being the first of the list.
RULE(rule_first_partition)
{
    const char *list = sibling_text(value, FIELD(job, partition));
    if (list &&
        (sibling_number(value, FIELD(job, job_state)) & JOB_BASE_STATE_MASK) != JOB_PENDING) {
        AUTO_FREE char *first = xasprintf("%.*s", (int)strcspn(list, ","), list);
        rewrite_put_string(value->encoded, first);
    }
    return false;
}

RULE(rule_allocated_partition_first)
{
    const char *first = sibling_text(value, FIELD(job, alloc_partition));
    if (!first)
        return false;
    AUTO_FREE char *list = xstrdup(tree_string(value->tree, value->node));
    AUTO_STRBUF struct strbuf result = {0};
    strbuf_puts(&result, first);
    for (char *rest = list, *name; (name = strsep(&rest, ","));)
        if (strcmp(name, first) != 0)
            strbuf_printf(&result, ",%s", name);
    rewrite_put_string(value->encoded, result.data);
    return false;
}

// Mirrors job_record_set_flags().
RULE(rule_allow_overcommit)
{
    const char *per_task = sibling_text(value, FIELD(job, tres_per_task));
    const bool is_only_cpus =
        !per_task || !*per_task || (text_starts_with(per_task, "cpu") && !strchr(per_task, ','));
    if (sibling_number(value, FIELD(job, details_overcommit)) && is_only_cpus)
        value->number |= JOB_ALLOWS_OVERCOMMIT_SINCE_26_11;
    return false;
}

// slurmctld speaks to each peer in the protocol that it has saved for it.

RULE(rule_no_newer_protocol)
{
    if (value->number < NO_VAL16)
        value->number = MIN(value->number, release_protocol(passage->to));
    return false;
}

// A job with --distribution=arbitrary from before 23.11 does not list a node for each task. The
// newest releases accept that only with an older protocol.
RULE(rule_protocol_of_job)
{
    const enum release release = release_from_protocol(value->number);
    const bool is_arbitrary = (sibling_number(value, FIELD(job, details_task_dist)) &
                               DISTRIBUTION_MASK) == DISTRIBUTION_ARBITRARY;
    if (!release_loads(passage->to, release))
        value->number = release_protocol(is_arbitrary && release < passage->to
                                             ? release_oldest_loaded(passage->to)
                                             : passage->to);
    return false;
}

// Parts that cannot be carried.

RULE(rule_drop_waiting_step)
{
    if (!value->node || node_number(value->node, FIELD(step, step_state), 0) != JOB_PENDING)
        return false;
    value->node = NULL;
    return true;
}

RULE(rule_drop_step_switch_data)
{
    const struct node *data = TAKE(value->node, NULL);
    const bool is_lost = data && data->number &&
                         (passage->from <= UNSIZED_SWITCH_DATA_THROUGH
                              ? sibling_number(value, FIELD(step, switch_plugin_id)) != SWITCH_NONE
                              : sibling_number(value, FIELD(step, switch_data)) != 0);
    if (!is_lost && passage->to <= SWITCH_NONE_IS_A_PLUGIN_THROUGH &&
        sibling_number(value, FIELD(step, step_number)) < FIRST_SPECIAL_STEP) {
        rewrite_put_integer(value->encoded, true, sizeof(uint8_t));
        rewrite_put_integer(value->encoded, SWITCH_NONE, sizeof(uint32_t));
    }
    return is_lost;
}

// It begins with the plugin's id, and describes the job's allocation.
RULE(rule_drop_job_plugin_data)
{
    const struct node *data = TAKE(value->node, NULL);
    return data && data->number > sizeof(uint32_t) && holds_nodes(value);
}

// Whether a value matters that the older release lacks, or would not understand.

// Other nodes have it from slurm.conf.
RULE(rule_is_lost_if_dynamic)
{
    const struct saved_node node = {.node_state =
                                        (uint32_t)sibling_number(value, FIELD(node, node_state))};
    return saved_node_is_dynamic(&node) && value->number && value->number != NO_VAL;
}

RULE(rule_is_lost_if_list)
{
    const char *text = tree_string(value->tree, value->node);
    return text && strchr(text, ',');
}

RULE(rule_is_lost_if_licenses_are_complex)
{
    const char *text = tree_string(value->tree, value->node);
    return text && strpbrk(text, "|(");
}
