// SPDX-License-Identifier: GPL-2.0-or-later
// Finds the latest core of slurmctld.
#pragma once

#include "lib/debug/core_load.h"
#include "validator/checks/subject.h"

struct found_core {
    int fd; // or -1
    char *name;
    int64_t time;
};

#define FOUND_CORE_INIT ((struct found_core){.fd = -1})

// Appends the places in which it has looked to `places`. `log_path` may be null.
void core_find(struct found_core *found, const struct subject *subject, const char *log_path,
               struct strbuf *places);

int core_open(struct found_core *found, const char *path, struct error *error);
void found_core_free(struct found_core *found);

bool core_is_of_slurmctld(const struct loaded_core *core);
