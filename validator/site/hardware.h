// SPDX-License-Identifier: GPL-2.0-or-later
// What slurmctld makes of a node's description: its cores, and its generic resources (GRES).
#pragma once

#include "validator/site/conf.h"

// Sockets times cores, with what the NodeName line leaves out inferred as `release` infers it.
uint32_t hardware_cores(const struct conf_hardware *hardware, enum release release);

// State files refer to a GRES by a hash of its name. Returns the name in a GresTypes= value that
// has this hash, for the caller to free, or null.
char *hardware_gres_name(const char *types, uint32_t id);

// For a Gres= value such as "gpu:a100:2,gpu:t4:1,nic", which may be null: the total of a name, and
// whether some of it is of `type`.
uint64_t hardware_gres_count(const char *gres, const char *name);
bool hardware_gres_has_type(const char *gres, const char *name, const char *type);

// Whether a line of gres.conf with this Type, which may be null, counts towards that value.
bool hardware_gres_accepts_type(const char *gres, const char *name, const char *type);
