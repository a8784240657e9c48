// SPDX-License-Identifier: GPL-2.0-or-later
// Where things are in a store. docs/crash-store.md gives the reasons.
//
//   DIR/v1/DAY/BUCKET/FAMILY.JOB.USER.TIME.HASH.json   a record
//   DIR/v1/DAY/BUCKET/FAMILY.SHARD/...                 those of a very wide job or array
//   DIR/v1/DAY/BUCKET/.JOB.in.FAMILY                   empty: JOB is filed under FAMILY that day
//   DIR/v1/DAY/BUCKET/.JOB.USER.claimed                empty: a node has taken on its AdminComment
//
// DAY is the crash's date in UTC. FAMILY is record_family_id(), and BUCKET its last byte.
#pragma once

#include <inttypes.h>
#include <stdbool.h>

#include "lib/timestamp.h"

#define STORE_ROOT "v1"
#define STORE_BUCKET_FORMAT "%02" PRIx32
#define STORE_ALIAS_FORMAT ".%" PRIu32 ".in.%" PRIu32
#define STORE_CLAIM_SUFFIX ".claimed"

enum {
    STORE_BUCKETS = 256,
    STORE_SHARD_WIDTH = 256, // ranks or array tasks
};

// What the name of a record's file says, so that most searches need not open it.
struct filename_key {
    uint32_t family_id;
    uint32_t job_id;
    uint32_t user_id;
    int64_t time_us;
};

struct filename {
    char text[80];
};

struct filename filename_of_record(const struct filename_key *key, uint64_t hash);
struct filename filename_of_day(int64_t seconds);

// Each of these says whether `name` is of its kind, and reads it if so.
bool filename_parse_record(const char *name, struct filename_key *key);
bool filename_parse_day(const char *name, int64_t *start_seconds);
bool filename_parse_bucket(const char *name, uint32_t *bucket);
bool filename_parse_shard(const char *name, uint32_t *family_id);
bool filename_parse_alias(const char *name, uint32_t *job_id, uint32_t *family_id);
