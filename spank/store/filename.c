// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/store/filename.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "lib/number.h"

static const char HEX_DIGITS[] = "0123456789abcdef";

struct filename filename_of_record(const struct filename_key *key, uint64_t hash)
{
    struct filename name;
    snprintf(name.text, sizeof name.text,
             "%" PRIu32 ".%" PRIu32 ".%" PRIu32 ".%" PRId64 ".%016" PRIx64 ".json", key->family_id,
             key->job_id, key->user_id, key->time_us, hash);
    return name;
}

struct filename filename_of_day(int64_t seconds)
{
    struct filename name = {""};
    struct tm parts;
    if (gmtime_r(&(time_t){(time_t)seconds}, &parts))
        strftime(name.text, sizeof name.text, "%F", &parts);
    return name;
}

// Reads an id and the text that must follow it.
static bool scan_id(const char **cursor, const char *following, uint32_t *id)
{
    uint64_t value;
    if (!number_scan(cursor, UINT32_MAX, &value) ||
        strncmp(*cursor, following, strlen(following)) != 0)
        return false;
    *cursor += strlen(following);
    *id = (uint32_t)value;
    return true;
}

bool filename_parse_record(const char *name, struct filename_key *key)
{
    uint64_t time_us;
    if (!scan_id(&name, ".", &key->family_id) || !scan_id(&name, ".", &key->job_id) ||
        !scan_id(&name, ".", &key->user_id) || !number_scan(&name, INT64_MAX, &time_us))
        return false;
    key->time_us = (int64_t)time_us;
    return name[0] == '.' && strspn(name + 1, HEX_DIGITS) == 16 && strcmp(name + 17, ".json") == 0;
}

bool filename_parse_day(const char *name, int64_t *start_seconds)
{
    struct tm parts = {0};
    if (!strptime(name, "%F", &parts))
        return false;
    *start_seconds = timegm(&parts);
    return strcmp(filename_of_day(*start_seconds).text, name) == 0;
}

bool filename_parse_bucket(const char *name, uint32_t *bucket)
{
    *bucket = (uint32_t)strtoul(name, NULL, 16);
    return strspn(name, HEX_DIGITS) == 2 && !name[2];
}

bool filename_parse_shard(const char *name, uint32_t *family_id)
{
    uint32_t shard;
    return scan_id(&name, ".", family_id) && scan_id(&name, "", &shard) && !*name;
}

bool filename_parse_alias(const char *name, uint32_t *job_id, uint32_t *family_id)
{
    return *name++ == '.' && scan_id(&name, ".in.", job_id) && scan_id(&name, "", family_id) &&
           !*name;
}
