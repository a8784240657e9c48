// SPDX-License-Identifier: GPL-2.0-or-later
// The kinds of file in a state directory.
#pragma once

#include "validator/codec/layout.h"
#include "validator/layouts/facts.h"
#include "validator/layouts/release.h"

// How a file says which release wrote it.
enum preamble {
    PREAMBLE_NAMED,  // the string "PROTOCOL_VERSION", then u16 protocol
    PREAMBLE_NUMBER, // u16 protocol
    PREAMBLE_NONE,
};

struct state_kind {
    const char *name;
    enum preamble preamble;
    const struct field *header; // follows the preamble; a field named "saved" dates the file
    const struct field *record; // repeated to the end of the file; null if the header is all
    const char *records_name;   // "jobs"
    const char *fallback;       // what slurmctld reads through 24.11 if the file is absent; or null
    bool may_be_empty;          // then it opens with no header and no records
};

extern const struct state_kind kind_job_state;
extern const struct state_kind kind_node_state;
extern const struct state_kind kind_part_state;
extern const struct state_kind kind_resv_state;
extern const struct state_kind kind_trigger_state;
extern const struct state_kind kind_last_config_lite;
extern const struct state_kind kind_last_tres;
extern const struct state_kind kind_assoc_mgr_state;
extern const struct state_kind kind_assoc_usage;
extern const struct state_kind kind_qos_usage;
extern const struct state_kind kind_fed_mgr_state;
extern const struct state_kind kind_last_decay;
extern const struct state_kind kind_dbd_messages;
extern const struct state_kind kind_clustername;
extern const struct state_kind kind_heartbeat;
extern const struct state_kind kind_burst_buffers;
extern const struct state_kind kind_slingshot;

// Whether a slurmctld of `target` reads kind->fallback when the file is absent.
static inline bool state_kind_falls_back(const struct state_kind *kind, enum release target)
{
    return kind->fallback && target <= READS_OLD_COPY_THROUGH;
}

// Every kind, ended by null.
extern const struct state_kind *const state_kinds[];

// The kind whose name is within a file's own, as in "ticket.job_state.bak". Null if none is.
const struct state_kind *state_kind_from_name(const char *path);
