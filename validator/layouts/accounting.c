// SPDX-License-Identifier: GPL-2.0-or-later
// What slurmctld keeps for and from slurmdbd: last_tres, assoc_mgr_state, assoc_usage, qos_usage
// and dbd.messages.
#include "validator/layouts/accounting.h"

#include "validator/layouts/file_layouts.h"
#include "validator/layouts/job_layouts.h"

const struct field layout_last_tres[] = {
    TIME(saved),
    LIST(tres, layout_tres, COUNT32),
    U32(return_code),
    END,
};

// Mirrors slurmdb_pack_accounting_rec().
static const struct field period[] = {
    U64(alloc_secs), GROUP(tres, layout_tres),
    U32(id),         U32(other_id, SINCE(R24_11)),
    TIME(start),     END,
};

// Mirrors slurmdb_pack_assoc_rec().
const struct field layout_association[] = {
    LIST(accounting, period, COUNT32),
    TEXT(account),
    STRING(cluster),
    TEXT(comment, SINCE(R23_02)),
    U32(default_qos_id),
    U16(flags, SINCE(R20_11), THROUGH(R23_11)),
    U32(flags, SINCE(R24_05)),
    U32(shares),
    STRING(grp_tres_mins),
    STRING(grp_tres_run_mins),
    STRING(grp_tres),
    U32(grp_jobs),
    U32(grp_jobs_accrue),
    U32(grp_submit_jobs),
    U32(grp_wall),
    U32(id),
    U16(is_default),
    U32(left, THROUGH(R23_02)),
    TEXT(lineage, SINCE(R23_11)),
    STRING(max_tres_mins_per_job),
    STRING(max_tres_run_mins),
    STRING(max_tres_per_job),
    STRING(max_tres_per_node),
    U32(max_jobs),
    U32(max_jobs_accrue),
    U32(min_priority_threshold),
    U32(max_submit_jobs),
    U32(max_wall_per_job),
    TEXT(parent_account),
    U32(parent_id),
    STRING(partition),
    U32(priority, SINCE(R19_05)),
    LIST(qos, layout_of_string, COUNT32),
    U32(right, THROUGH(R23_02)),
    U32(user_id),
    TEXT(user),
    END,
};

// Mirrors slurmdb_pack_wckey_rec().
static const struct field wckey[] = {
    LIST(accounting, period, COUNT32),
    STRING(cluster),
    U32(flags, SINCE(R20_11)),
    U32(id),
    U16(is_default),
    TEXT(name),
    U32(user_id),
    TEXT(user),
    END,
};

// Mirrors slurmdb_pack_coord_rec().
static const struct field coordinated_account[] = {
    TEXT(name),
    U16(direct),
    END,
};

// Mirrors slurmdb_pack_user_rec().
static const struct field user_fields[] = {
    U16(admin_level),
    LIST(associations, layout_association, COUNT32),
    LIST(coordinates, coordinated_account, COUNT32),
    U32(default_qos_id, SINCE(R25_11)),
    TEXT(default_account),
    TEXT(default_wckey),
    U32(flags, SINCE(R20_11)),
    TEXT(name),
    TEXT(old_name),
    U32(user_id),
    LIST(wckeys, wckey, COUNT32),
    END,
};

static const struct field user[] = {
    INLINE(user_fields, THROUGH(R25_05)),
    INLINE(user_fields, FLAG8, SINCE(R25_11)),
    END,
};

// Mirrors slurmdb_pack_clus_res_rec().
static const struct field cluster_share[] = {
    STRING(cluster),
    U16(allowed, THROUGH(R22_05)),
    U32(allowed, SINCE(R23_02)),
    END,
};

static const struct field own_share[] = {
    U32(present),
    INLINE(cluster_share),
    END,
};

// A licence that slurmdbd shares out among clusters.
// Mirrors slurmdb_pack_res_rec().
static const struct field resource[] = {
    LIST(shares, cluster_share, COUNT32),
    GROUP(own_share, own_share, UNLESS_NO_VAL),
    U32(count),
    TEXT(description),
    U32(flags),
    U32(id),
    STRING(manager),
    STRING(name),
    U16(allocated, THROUGH(R22_05)),
    U32(allocated, SINCE(R23_02)),
    U32(last_consumed, SINCE(R23_02)),
    STRING(server),
    U32(type),
    TIME(last_update, SINCE(R23_02)),
    END,
};

// Mirrors slurmdb_pack_qos_rec().
static const struct field qos[] = {
    TEXT(description),
    U32(id),
    U32(flags),
    U32(grace_time),
    STRING(grp_tres_mins),
    STRING(grp_tres_run_mins),
    STRING(grp_tres),
    U32(grp_jobs),
    U32(grp_jobs_accrue),
    U32(grp_submit_jobs),
    U32(grp_wall),
    STRING(max_tres_mins_per_job),
    STRING(max_tres_run_mins_per_account),
    STRING(max_tres_run_mins_per_user),
    STRING(max_tres_per_account),
    STRING(max_tres_per_job),
    STRING(max_tres_per_node),
    STRING(max_tres_per_user),
    U32(max_jobs_per_account),
    U32(max_jobs_per_user),
    U32(max_jobs_accrue_per_account),
    U32(max_jobs_accrue_per_user),
    U32(min_priority_threshold),
    U32(max_submit_jobs_per_account),
    U32(max_submit_jobs_per_user),
    U32(max_wall_per_job),
    STRING(min_tres_per_job),
    STRING(name),
    BITMAP(preempts),
    LIST(preempt_list, layout_of_string, COUNT32),
    U16(preempt_mode),
    U32(preempt_exempt_time, SINCE(R19_05)),
    U32(priority),
    DOUBLE(usage_factor),
    DOUBLE(usage_threshold),
    DOUBLE(limit_factor, SINCE(R21_08)),
    END,
};

// Mirrors each list that dump_assoc_mgr_state() writes to assoc_mgr_state.
const struct field layout_accounting_cache[] = {
    U16(type, ONE_OF(SAVED_USERS, SAVED_RESOURCES, SAVED_QOS, SAVED_WCKEYS, SAVED_ASSOCIATIONS)),
    LIST(users, user, COUNT32, IF_IS(type, SAVED_USERS)),
    LIST(resources, resource, COUNT32, IF_IS(type, SAVED_RESOURCES)),
    LIST(qos, qos, COUNT32, IF_IS(type, SAVED_QOS)),
    LIST(wckeys, wckey, COUNT32, IF_IS(type, SAVED_WCKEYS)),
    LIST(associations, layout_association, COUNT32, IF_IS(type, SAVED_ASSOCIATIONS)),
    U32(return_code),
    END,
};

// Of one association or QOS. The amounts are long doubles, written in decimal.
// Mirrors the loops of dump_assoc_mgr_state() that write assoc_usage and qos_usage.
const struct field layout_usage[] = {
    U32(id), STRING(usage), STRING(tres_usage), U32(used_wall), END,
};

// Each record of dbd.messages ends with 0xdead3219, in the controller's byte order.
#define END_OF_MESSAGE U32(magic, ONE_OF(0xdead3219, 0x1932adde))

// The first record is "VER" and the protocol number of the others.
// Mirrors _save_dbd_state().
const struct field layout_dbd_header[] = {
    U32(length),
    STRING(version),
    END_OF_MESSAGE,
    END,
};

// Mirrors _save_dbd_rec().
const struct field layout_dbd_message[] = {
    BYTES(message, HOST_COUNT),
    END_OF_MESSAGE,
    END,
};
