// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/layouts/state_kind.h"

#include "validator/layouts/file_layouts.h"
#include "validator/layouts/job_layouts.h"

const struct state_kind kind_job_state = {
    .name = "job_state",
    .preamble = PREAMBLE_NAMED,
    .header = layout_job_header,
    .record = layout_job,
    .records_name = "jobs",
    .fallback = "job_state.old",
};

const struct state_kind kind_node_state = {
    .name = "node_state",
    .preamble = PREAMBLE_NAMED,
    .header = layout_node_header,
    .record = layout_node,
    .records_name = "nodes",
    .fallback = "node_state.old",
};

const struct state_kind kind_part_state = {
    .name = "part_state",
    .preamble = PREAMBLE_NAMED,
    .header = layout_date_header,
    .record = layout_partition,
    .records_name = "partitions",
    .fallback = "part_state.old",
};

const struct state_kind kind_resv_state = {
    .name = "resv_state",
    .preamble = PREAMBLE_NAMED,
    .header = layout_reservation_header,
    .record = layout_reservation,
    .records_name = "reservations",
    .fallback = "resv_state.old",
};

const struct state_kind kind_trigger_state = {
    .name = "trigger_state",
    .preamble = PREAMBLE_NAMED,
    .header = layout_date_header,
    .record = layout_trigger,
    .records_name = "triggers",
    .fallback = "trigger_state.old",
};

const struct state_kind kind_last_config_lite = {
    .name = "last_config_lite",
    .preamble = PREAMBLE_NUMBER,
    .header = layout_last_config,
};

const struct state_kind kind_last_tres = {
    .name = "last_tres",
    .preamble = PREAMBLE_NUMBER,
    .header = layout_last_tres,
};

const struct state_kind kind_assoc_mgr_state = {
    .name = "assoc_mgr_state",
    .preamble = PREAMBLE_NUMBER,
    .header = layout_date_header,
    .record = layout_accounting_cache,
    .records_name = "lists",
};

const struct state_kind kind_assoc_usage = {
    .name = "assoc_usage",
    .preamble = PREAMBLE_NUMBER,
    .header = layout_date_header,
    .record = layout_usage,
    .records_name = "associations",
};

const struct state_kind kind_qos_usage = {
    .name = "qos_usage",
    .preamble = PREAMBLE_NUMBER,
    .header = layout_date_header,
    .record = layout_usage,
    .records_name = "qos",
};

const struct state_kind kind_fed_mgr_state = {
    .name = "fed_mgr_state",
    .preamble = PREAMBLE_NUMBER,
    .header = layout_federation_header,
    .record = layout_federation_work,
    .records_name = "work",
};

const struct state_kind kind_last_decay = {
    .name = "priority_last_decay_ran",
    .preamble = PREAMBLE_NONE,
    .header = layout_last_decay,
};

const struct state_kind kind_dbd_messages = {
    .name = "dbd.messages",
    .preamble = PREAMBLE_NONE,
    .header = layout_dbd_header,
    .record = layout_dbd_message,
    .records_name = "messages",
    .may_be_empty = true,
};

const struct state_kind kind_clustername = {
    .name = "clustername",
    .preamble = PREAMBLE_NONE,
    .header = layout_cluster_name,
};

const struct state_kind kind_heartbeat = {
    .name = "heartbeat",
    .preamble = PREAMBLE_NONE,
    .header = layout_heartbeat,
};

const struct state_kind kind_burst_buffers = {
    .name = "burst_buffer_lua_state",
    .preamble = PREAMBLE_NUMBER,
    .header = layout_burst_buffers,
    .fallback = "burst_buffer_lua_state.old",
};

const struct state_kind kind_slingshot = {
    .name = "slingshot_state",
    .preamble = PREAMBLE_NONE,
    .header = layout_slingshot_state,
};

const struct state_kind *const state_kinds[] = {
    &kind_job_state,     &kind_node_state,      &kind_part_state,
    &kind_resv_state,    &kind_trigger_state,   &kind_last_config_lite,
    &kind_last_tres,     &kind_assoc_mgr_state, &kind_assoc_usage,
    &kind_qos_usage,     &kind_fed_mgr_state,   &kind_last_decay,
    &kind_dbd_messages,  &kind_clustername,     &kind_heartbeat,
    &kind_burst_buffers, &kind_slingshot,       NULL,
};

const struct state_kind *state_kind_from_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    for (const struct state_kind *const *kind = state_kinds; *kind; kind++)
        if (strstr(name, (*kind)->name))
            return *kind;
    return NULL;
}
