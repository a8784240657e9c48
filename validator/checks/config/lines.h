// SPDX-License-Identifier: GPL-2.0-or-later
// The configuration files by themselves: their syntax, and the names in them.
#pragma once

#include "validator/checks/check.h"

// Reports a finding whose message starts with the file and the line.
void check_report_line(struct check *check, enum finding_id id, enum circumstances circumstances,
                       const struct conf_place *place, const char *format, ...) PRINTF_LIKE(5);

// Judges each line's syntax, keys and values. `circumstances` has WITH_NODES_ONLY, or nothing.
// Returns whether it found no fault.
bool check_conf_lines(struct check *check, const struct conf_file *file,
                      enum circumstances circumstances);

// Reads the file `name` beside slurm.conf, and judges its lines. Returns false if it is absent,
// cannot be read or has a fault. Always call conf_file_free().
bool check_conf_beside(struct check *check, const char *name, enum name_set keys,
                       enum circumstances circumstances, struct conf_file *file);

void check_conf_plugins(struct check *check);
void check_conf_topology(struct check *check);
void check_conf_gres(struct check *check);

// Whether the target takes its topology from topology.yaml.
bool conf_uses_topology_yaml(const struct check *check);
