// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/store/filename.h"

#include <fcntl.h>
#include <string.h>
#include <time.h>

#include "lib/cleanup.h"
#include "lib/number.h"

static const char HEX_DIGITS[] = "0123456789abcdef";

struct layout_name layout_record_name(const struct layout_key *key, uint64_t hash)
{
    struct layout_name name;
    snprintf(name.text, sizeof name.text,
             "%" PRIu32 ".%" PRIu32 ".%" PRIu32 ".%" PRId64 ".%016" PRIx64 ".json", key->family_id,
             key->job_id, key->user_id, key->time_us, hash);
    return name;
}

struct layout_name layout_day_name(int64_t seconds)
{
    struct layout_name name = {""};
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

bool layout_parse_record(const char *name, struct layout_key *key)
{
    uint64_t time_us;
    if (!scan_id(&name, ".", &key->family_id) || !scan_id(&name, ".", &key->job_id) ||
        !scan_id(&name, ".", &key->user_id) || !number_scan(&name, INT64_MAX, &time_us))
        return false;
    key->time_us = (int64_t)time_us;
    return name[0] == '.' && strspn(name + 1, HEX_DIGITS) == 16 && strcmp(name + 17, ".json") == 0;
}

bool layout_parse_day(const char *name, int64_t *start_seconds)
{
    struct tm parts = {0};
    if (!strptime(name, "%F", &parts))
        return false;
    *start_seconds = timegm(&parts);
    return strcmp(layout_day_name(*start_seconds).text, name) == 0;
}

bool layout_parse_bucket(const char *name, uint32_t *bucket)
{
    *bucket = (uint32_t)strtoul(name, NULL, 16);
    return strspn(name, HEX_DIGITS) == 2 && !name[2];
}

bool layout_parse_shard(const char *name, uint32_t *family_id)
{
    uint32_t shard;
    return scan_id(&name, ".", family_id) && scan_id(&name, "", &shard) && !*name;
}

bool layout_parse_alias(const char *name, uint32_t *job_id, uint32_t *family_id)
{
    return *name++ == '.' && scan_id(&name, ".in.", job_id) && scan_id(&name, "", family_id) &&
           !*name;
}

int layout_check_trust(const struct stat *status, uid_t owner, struct error *error)
{
    if (status->st_uid != owner)
        return error_set(error, "it belongs to uid %u, and only uid %u is trusted here",
                         status->st_uid, owner);
    if (status->st_mode & (S_IWGRP | S_IWOTH))
        return error_set(error, "others than its owner can write to it");
    return 0;
}

int layout_open_directory(int parent, const char *name, uid_t owner, struct error *error)
{
    struct stat status;
    AUTO_CLOSE int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &status) < 0)
        return error_sys(error, "cannot open it");
    return layout_check_trust(&status, owner, error) < 0 ? -1 : TAKE(fd, -1);
}

int layout_open_root(int store, uid_t *owner, struct error *error)
{
    struct stat top;
    struct stat root;
    if (fstat(store, &top) < 0 || fstatat(store, LAYOUT_ROOT, &root, AT_SYMLINK_NOFOLLOW) < 0)
        return error_sys(error, "cannot open it");
    // In a directory like /tmp, any user could have been the first to make the root.
    *owner = root.st_uid == 0 ? 0 : top.st_uid;
    return layout_open_directory(store, LAYOUT_ROOT, *owner, error);
}
