// SPDX-License-Identifier: GPL-2.0-or-later
// Builds a `struct conf` from lines. Private to the reader.
#pragma once

#include "validator/site/conf.h"

struct conf_builder {
    struct conf *conf;
    struct conf_place place; // of the line being read
    struct conf_hardware default_hardware;
    const char *default_partition_nodes;
};

// Hands `allocation` to the configuration, to be freed with it, and returns it.
void *conf_own(struct conf *conf, void *allocation);

// Adds what a logical line says, unless it is blank. The line is changed.
int conf_build_line(struct conf_builder *builder, char *line, struct error *error);

// Applies the defaults and sorts the names, after the last line.
int conf_build_finish(struct conf *conf, struct error *error);

// Orders nodes, partitions or NodeSets, each of which starts with its name.
int conf_compare_names(const void *a, const void *b);
