// SPDX-License-Identifier: GPL-2.0-or-later
// The changes of steps.c that a constant cannot express.
#pragma once

#include "validator/convert/steps.h"

value_rule rule_signal_was_exit_code;
value_rule rule_respell_gres;
value_rule rule_respell_gres_without_cpus;
value_rule rule_replace_cons_res;
value_rule rule_select_plugin;
value_rule rule_move_linear_bit;
value_rule rule_plane_size_of_multi_core;
value_rule rule_start_received;
value_rule rule_index_only_if_received;
value_rule rule_sluid_is_db_index;
value_rule rule_total_cores;
value_rule rule_cpus_per_task_as_submitted;
value_rule rule_max_cpus_as_submitted;
value_rule rule_min_cpus_as_submitted;
value_rule rule_node_cpus_as_submitted;
value_rule rule_memory_as_submitted;
value_rule rule_bitmap_of_nodes;
value_rule rule_is_cyclic;
value_rule rule_first_partition;
value_rule rule_allocated_partition_first;
value_rule rule_allow_overcommit;
value_rule rule_protocol_of_job;
value_rule rule_no_newer_protocol;
value_rule rule_drop_waiting_step;
value_rule rule_drop_step_switch_data;
value_rule rule_drop_job_plugin_data;
value_rule rule_is_lost_if_dynamic;
value_rule rule_is_lost_if_list;
value_rule rule_is_lost_if_licenses_are_complex;
