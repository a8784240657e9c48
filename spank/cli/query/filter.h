// SPDX-License-Identifier: GPL-2.0-or-later
// Which records a command is about. A record must match one item of every list that is not empty.
#pragma once

#include "spank/record/record.h"

// JOB[_TASK|_[TASKS]|+OFFSET][.STEP]. Numbers that were not given are RECORD_UNKNOWN.
struct job_choice {
    uint32_t id;
    int64_t first_task;
    int64_t last_task;
    int64_t het_offset;
    char *step;
};

struct filter {
    VECTOR(struct job_choice) jobs;
    VECTOR(int64_t) users;
    VECTOR(int64_t) ranks;
    struct record_strings nodes;
    struct record_strings clusters;
    struct record_strings signals;
    struct record_strings causes;
    struct record_strings signatures;
    unsigned kinds; // a bit for each enum record_kind; with none, only crashes
    int64_t since;  // seconds, inclusive, or RECORD_UNKNOWN
    int64_t until;
};

#define FILTER_ALL_KINDS ((1u << KIND_COUNT) - 1)

#define FILTER_INIT ((struct filter){.since = RECORD_UNKNOWN, .until = RECORD_UNKNOWN})

// Each of these takes a list with commas, and adds to what the filter has.
int filter_add_jobs(struct filter *filter, const char *list, struct error *error);
int filter_add_users(struct filter *filter, const char *list, struct error *error);
int filter_add_ranks(struct filter *filter, const char *list, struct error *error);
int filter_add_nodes(struct filter *filter, const char *list, struct error *error);
int filter_add_clusters(struct filter *filter, const char *list, struct error *error);
int filter_add_signals(struct filter *filter, const char *list, struct error *error);
int filter_add_causes(struct filter *filter, const char *list, struct error *error);
int filter_add_kinds(struct filter *filter, const char *list, struct error *error);
int filter_add_signatures(struct filter *filter, const char *list, struct error *error);

// Needs only the members that record_parse_head() reads.
bool filter_matches(const struct filter *filter, const struct record *record);

void filter_free(struct filter *filter);
