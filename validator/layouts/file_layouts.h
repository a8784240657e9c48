// SPDX-License-Identifier: GPL-2.0-or-later
// The layouts of every state file but job_state.
#pragma once

#include "validator/codec/layout.h"
#include "validator/layouts/release.h"

extern const struct field layout_date_header[]; // for a file that has no header of its own
extern const struct field layout_node_header[];
extern const struct field layout_node[];
extern const struct field layout_partition[];
extern const struct field layout_reservation_header[];
extern const struct field layout_reservation[];
extern const struct field layout_trigger[];

extern const struct field layout_last_tres[];
extern const struct field layout_accounting_cache[];
extern const struct field layout_association[];
extern const struct field layout_usage[];
extern const struct field layout_dbd_header[];
extern const struct field layout_dbd_message[];

extern const struct field layout_federation_header[];
extern const struct field layout_federation_work[];

extern const struct field layout_last_config[];
extern const struct field layout_last_decay[];
extern const struct field layout_cluster_name[];
extern const struct field layout_burst_buffers[];
extern const struct field layout_slingshot_state[];
extern const struct field layout_heartbeat[];
