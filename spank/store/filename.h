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
#include <sys/stat.h>

#include "lib/error.h"

#define LAYOUT_ROOT "v1"
#define LAYOUT_BUCKET_FORMAT "%02" PRIx32
#define LAYOUT_ALIAS_FORMAT ".%" PRIu32 ".in.%" PRIu32
#define LAYOUT_CLAIM_SUFFIX ".claimed"
#define MICROSECONDS INT64_C(1000000)
#define DAY_SECONDS INT64_C(86400)

enum {
    LAYOUT_BUCKETS = 256,
    LAYOUT_SHARD_WIDTH = 256, // ranks or array tasks
};

// What the name of a record's file says, so that most searches need not open it.
struct layout_key {
    uint32_t family_id;
    uint32_t job_id;
    uint32_t user_id;
    int64_t time_us;
};

struct layout_name {
    char text[80];
};

struct layout_name layout_record_name(const struct layout_key *key, uint64_t hash);
struct layout_name layout_day_name(int64_t seconds);

// Each of these says whether `name` is of its kind, and reads it if so.
bool layout_parse_record(const char *name, struct layout_key *key);
bool layout_parse_day(const char *name, int64_t *start_seconds);
bool layout_parse_bucket(const char *name, uint32_t *bucket);
bool layout_parse_shard(const char *name, uint32_t *family_id);
bool layout_parse_alias(const char *name, uint32_t *job_id, uint32_t *family_id);

// Fails if anyone except `owner` could have written the file or directory.
int layout_check_trust(const struct stat *status, uid_t owner, struct error *error);

// Opens a directory, not through a symbolic link, and checks that it can be trusted.
int layout_open_directory(int parent, const char *name, uid_t owner, struct error *error);

// Opens LAYOUT_ROOT in the store's directory, and tells who owns it. The owner is set even if
// permission is denied.
int layout_open_root(int store, uid_t *owner, struct error *error);
