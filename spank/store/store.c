// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/store/store.h"

#include <grp.h>
#include <pwd.h>
#include <string.h>
#include <sys/fsuid.h>

#include "lib/file.h"
#include "lib/hash.h"
#include "lib/user.h"

enum {
    TOP_MODE = 0755,
    FILE_MODE = 0640,
};

struct file_identity store_act_as_owner(const struct store *store)
{
    const gid_t group = (gid_t)setfsgid(store->group);
    const uid_t user = (uid_t)setfsuid(store->owner);
    return (struct file_identity){.user = user, .group = group, .umask = umask(022)};
}

void store_restore_identity(const struct file_identity *before)
{
    setfsuid(before->user);
    setfsgid(before->group);
    umask(before->umask);
}

// Root can make the directory on a local disk, and only the owner can where root is squashed.
static int make_top(const struct store *store, struct error *error)
{
    const struct store caller = {.owner = geteuid(), .group = getegid()};
    {
        AUTO_IDENTITY struct file_identity identity = store_act_as_owner(&caller);
        if (file_make_directories(store->dir, TOP_MODE, error) == 0) {
            if (lchown(store->dir, store->owner, (gid_t)-1) == 0)
                return 0;
            rmdir(store->dir);
        }
    }
    return file_make_directories(store->dir, TOP_MODE, error);
}

// The root starts closed, since it may inherit the group of a project whose members would read all.
static int admit_readers(const struct store *store, struct error *error)
{
    if (fchown(store->root, (uid_t)-1, store->group) < 0 ||
        fchmod(store->root, STORE_DIRECTORY_MODE) < 0)
        return error_sys(error, "cannot give %s/" STORE_ROOT " to gid %u", store->dir,
                         store->group);
    return 0;
}

static int open_root(struct store *store, bool has_readers, struct error *error)
{
    AUTO_IDENTITY struct file_identity identity = store_act_as_owner(store);
    if (faccessat(AT_FDCWD, store->dir, F_OK, 0) < 0 && errno == ENOENT &&
        make_top(store, error) < 0)
        return -1;
    AUTO_CLOSE int top = open(store->dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (top < 0)
        return error_sys(error, "cannot open %s", store->dir);
    const bool is_new = mkdirat(top, STORE_ROOT, 0700) == 0;
    if (!is_new && errno != EEXIST)
        return error_sys(error, "cannot create %s/" STORE_ROOT, store->dir);
    uid_t owner;
    store->root = trust_open_root(top, &owner, error);
    if (store->root < 0)
        return error_prefix(error, "%s/" STORE_ROOT, store->dir);
    if (owner != store->owner)
        return error_set(error, "%s belongs to uid %u, but owner= names uid %u", store->dir, owner,
                         store->owner);
    return is_new && has_readers ? admit_readers(store, error) : 0;
}

int store_open(struct store *store, const char *dir, const char *owner, const char *group,
               struct error *error)
{
    *store = (struct store){.dir = dir, .root = -1};
    if (user_parse(owner, &store->owner, error) < 0)
        return error_prefix(error, "the store's owner");
    if (geteuid() != 0 && geteuid() != store->owner)
        return error_set(error, "only root and %s can write to %s", owner, dir);
    const struct group *readers = getgrnam(group);
    const struct passwd *account = readers ? NULL : getpwuid(store->owner);
    store->group = readers ? readers->gr_gid : account ? account->pw_gid : getegid();
    return open_root(store, readers != NULL, error);
}

void store_close(struct store *store)
{
    cleanup_close(&store->root);
}

struct filename_key store_key(const struct record *record)
{
    return (struct filename_key){
        .family_id = (uint32_t)record_family_id(record),
        .job_id = (uint32_t)record->job_id,
        .user_id = (uint32_t)record->user_id,
        .time_us = record->time_us,
    };
}

static char *bucket_path(const struct filename_key *key, uint32_t id)
{
    return xasprintf("%s/" STORE_BUCKET_FORMAT, filename_of_day(key->time_us / MICROSECONDS).text,
                     id % STORE_BUCKETS);
}

// Makes the directories that lead to `path`. They inherit the root's group.
static int make_parents(const struct store *store, const char *path, struct error *error)
{
    for (const char *end = path; (end = strchr(end, '/')); end++) {
        AUTO_FREE char *parent = xstrndup(path, (size_t)(end - path));
        if (mkdirat(store->root, parent, STORE_DIRECTORY_MODE) < 0 && errno != EEXIST)
            return error_sys(error, "cannot create %s", parent);
    }
    return 0;
}

// Returns 1 if this call made the file, and 0 if it was there.
static int make_marker(const struct store *store, const char *path, struct error *error)
{
    if (make_parents(store, path, error) < 0)
        return -1;
    AUTO_CLOSE int fd =
        openat(store->root, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);
    if (fd < 0 && errno != EEXIST)
        return error_sys(error, "cannot create %s", path);
    return fd >= 0;
}

static int put_alias(const struct store *store, const struct filename_key *key, struct error *error)
{
    if (key->job_id == key->family_id)
        return 0;
    AUTO_FREE char *bucket = bucket_path(key, key->job_id);
    AUTO_FREE char *path = xasprintf("%s/" STORE_ALIAS_FORMAT, bucket, key->job_id, key->family_id);
    return make_marker(store, path, error);
}

static char *record_path(const struct record *record, const char *text)
{
    const struct filename_key key = store_key(record);
    const struct filename name = filename_of_record(&key, hash_text(text));
    AUTO_FREE char *bucket = bucket_path(&key, key.family_id);
    // The rank is the user's word, and may be anything.
    const int64_t shard = MAX(record->array_task_id, 0) / STORE_SHARD_WIDTH +
                          MAX(record->rank, 0) / STORE_SHARD_WIDTH % UINT16_MAX;
    if (shard == 0)
        return xasprintf("%s/%s", bucket, name.text);
    return xasprintf("%s/%" PRIu32 ".%" PRId64 "/%s", bucket, key.family_id, shard, name.text);
}

int store_put(const struct store *store, const struct record *record, const char *text,
              bool durable, struct error *error)
{
    AUTO_IDENTITY struct file_identity identity = store_act_as_owner(store);
    const struct filename_key key = store_key(record);
    AUTO_FREE char *path = record_path(record, text);
    if (put_alias(store, &key, error) < 0 || make_parents(store, path, error) < 0 ||
        file_replace(store->root, path, text, strlen(text), FILE_MODE, durable, error) < 0)
        return error_prefix(error, "%s", store->dir);
    return 0;
}

bool store_claim_job(const struct store *store, const struct record *record)
{
    AUTO_IDENTITY struct file_identity identity = store_act_as_owner(store);
    const struct filename_key key = store_key(record);
    AUTO_FREE char *bucket = bucket_path(&key, key.job_id);
    AUTO_FREE char *path =
        xasprintf("%s/.%" PRIu32 ".%" PRIu32 STORE_CLAIM_SUFFIX, bucket, key.job_id, key.user_id);
    return make_marker(store, path, NULL) == 1;
}

int store_probe_directory(int directory, struct error *error)
{
    static const char block[4096] = {1};
    AUTO(file_draft_close) struct file_draft draft = FILE_DRAFT_INIT;
    if (file_draft_open(&draft, directory, "probe", 0600, NULL) < 0 ||
        file_write_all(draft.fd, block, sizeof block) < 0 || close(TAKE(draft.fd, -1)) < 0)
        return error_sys(error, "cannot write there");
    return 0;
}
