// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/store/walk.h"

#include <string.h>
#include <sys/fsuid.h>

#include "lib/cleanup.h"
#include "lib/file.h"
#include "lib/vector.h"
#include "spank/record/record.h"

struct entry {
    struct filename_key key;
    char *path;
};

// The search of one day.
struct search {
    const struct walk *walk;
    const struct walk_query *query;
    VECTOR(uint32_t) families; // the ids asked for, then the families that hold any of them
    VECTOR(struct entry) entries;
};

typedef void name_handler(struct search *search, const char *directory, const char *name);

static void skip_foreign(const struct search *search, const char *directory, const char *name)
{
    // Hidden files are drafts and markers.
    if (name[0] == '.')
        return;
    AUTO_FREE char *path = xasprintf("%s/%s", directory, name);
    search->walk->skipped(search->walk, path, "it is not part of the store");
}

static void each_name(struct search *search, const char *path, name_handler *handle)
{
    const struct walk *walk = search->walk;
    struct error error;
    const int fd = trust_open_directory(walk->root, path, walk->owner, &error);
    if (fd < 0) {
        if (error.errnum != ENOENT)
            walk->skipped(walk, path, error.text);
        return;
    }
    AUTO_CLOSEDIR DIR *directory = fdopendir(fd);
    if (!directory)
        xalloc_die();
    for (const struct dirent *entry; errno = 0, (entry = readdir(directory));)
        handle(search, path, entry->d_name);
    if (errno)
        walk->skipped(walk, path, strerror(errno));
}

static bool has_id(const uint32_t *ids, size_t count, uint32_t id)
{
    for (size_t i = 0; i < count; i++)
        if (ids[i] == id)
            return true;
    return false;
}

static bool matches(const struct walk_query *query, const struct filename_key *key)
{
    return key->time_us >= query->since_us && key->time_us <= query->until_us &&
           (query->user_id == WALK_ANY_USER || query->user_id == key->user_id) &&
           (!query->job_count || has_id(query->job_ids, query->job_count, key->job_id) ||
            has_id(query->job_ids, query->job_count, key->family_id));
}

static void handle_record(struct search *search, const char *directory, const char *name)
{
    struct filename_key key;
    if (!filename_parse_record(name, &key))
        skip_foreign(search, directory, name);
    else if (matches(search->query, &key))
        VECTOR_PUSH(&search->entries, (struct entry){key, xasprintf("%s/%s", directory, name)});
}

static bool wants_family(const struct search *search, uint32_t family_id)
{
    return !search->query->job_count ||
           has_id(search->families.items, search->families.count, family_id);
}

static void handle_in_bucket(struct search *search, const char *bucket, const char *name)
{
    const struct walk_query *query = search->query;
    uint32_t job_id;
    uint32_t family_id;
    if (filename_parse_alias(name, &job_id, &family_id)) {
        if (has_id(query->job_ids, query->job_count, job_id) && !wants_family(search, family_id))
            VECTOR_PUSH(&search->families, family_id);
    } else if (!filename_parse_shard(name, &family_id)) {
        handle_record(search, bucket, name);
    } else if (wants_family(search, family_id)) {
        AUTO_FREE char *shard = xasprintf("%s/%s", bucket, name);
        each_name(search, shard, handle_record);
    }
}

static void handle_in_day(struct search *search, const char *day, const char *name)
{
    uint32_t number;
    if (!filename_parse_bucket(name, &number)) {
        skip_foreign(search, day, name);
        return;
    }
    AUTO_FREE char *bucket = xasprintf("%s/%s", day, name);
    each_name(search, bucket, handle_in_bucket);
}

static void forget_entries(struct search *search)
{
    VECTOR_FOREACH(entry, &search->entries)
        free(entry->path);
    search->entries.count = 0;
}

// Goes once through the bucket of each family that is known when it is called.
static void search_buckets(struct search *search, const char *day)
{
    bool wanted[STORE_BUCKETS] = {false};
    VECTOR_FOREACH(id, &search->families)
        wanted[*id % STORE_BUCKETS] = true;
    for (uint32_t number = 0; number < STORE_BUCKETS; number++) {
        if (!wanted[number])
            continue;
        AUTO_FREE char *bucket = xasprintf("%s/" STORE_BUCKET_FORMAT, day, number);
        each_name(search, bucket, handle_in_bucket);
    }
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    return a->key.time_us != b->key.time_us ? COMPARE(a->key.time_us, b->key.time_us)
                                            : strcmp(a->path, b->path);
}

static void search_day(struct search *search, const char *day)
{
    const struct walk_query *query = search->query;
    search->families.count = 0;
    for (size_t i = 0; i < query->job_count; i++)
        VECTOR_PUSH(&search->families, query->job_ids[i]);
    if (query->job_count)
        search_buckets(search, day);
    else
        each_name(search, day, handle_in_day);
    // An alias led to another family, which is rare enough to start again for.
    if (search->families.count > query->job_count) {
        forget_entries(search);
        search_buckets(search, day);
    }
    VECTOR_SORT(&search->entries, compare_entries);
    VECTOR_FOREACH(entry, &search->entries)
        search->walk->found(search->walk, entry->path, &entry->key);
    forget_entries(search);
}

static void handle_in_root(struct search *search, const char *root, const char *name)
{
    int64_t start;
    if (!filename_parse_day(name, &start))
        skip_foreign(search, root, name);
    else if ((start + DAY_SECONDS) * MICROSECONDS > search->query->since_us &&
             start * MICROSECONDS <= search->query->until_us)
        VECTOR_PUSH(&search->entries, (struct entry){.path = xstrdup(name)});
}

int walk_open(struct walk *walk, const char *dir, struct error *error)
{
    AUTO_CLOSE int store = open(dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (store < 0)
        return error_sys(error, "cannot open the store %s", dir);
    walk->root = trust_open_root(store, &walk->owner, error);
    if (geteuid() == 0 && (walk->root >= 0 || error->errnum == EACCES)) {
        setfsuid(walk->owner);
        cleanup_close(&walk->root);
        walk->root = trust_open_root(store, &walk->owner, error);
    }
    if (walk->root < 0 && error->errnum != ENOENT)
        return error_prefix(error, "%s/" STORE_ROOT, dir);
    return 0;
}

void walk_store(const struct walk *walk, const struct walk_query *query)
{
    struct search days = {.walk = walk, .query = query};
    each_name(&days, ".", handle_in_root);
    VECTOR_SORT(&days.entries, compare_entries);
    struct search search = {.walk = walk, .query = query};
    VECTOR_FOREACH(day, &days.entries) {
        search_day(&search, day->path);
        free(day->path);
    }
    VECTOR_FREE(&days.entries);
    VECTOR_FREE(&search.entries);
    VECTOR_FREE(&search.families);
}

static char *read_trusted(const struct walk *walk, const char *path, size_t *length,
                          struct error *error)
{
    struct stat status;
    AUTO_CLOSE int fd = file_open_regular(walk->root, path, O_NOFOLLOW, &status, error);
    if (fd < 0 || trust_check(&status, walk->owner, error) < 0)
        return NULL;
    // One byte too many is enough for the parser to refuse it.
    const size_t size = (size_t)MIN(status.st_size, RECORD_MAX_BYTES + 1);
    AUTO_FREE char *bytes = xcalloc(size + 1, 1);
    const ssize_t count = file_pread_all(fd, bytes, size, 0);
    if (count < 0) {
        error_sys(error, "cannot read it");
        return NULL;
    }
    *length = (size_t)count;
    return TAKE(bytes, NULL);
}

char *walk_read(const struct walk *walk, const char *path, size_t *length)
{
    struct error error;
    char *bytes = read_trusted(walk, path, length, &error);
    if (!bytes && error.errnum != ENOENT)
        walk->skipped(walk, path, error.text);
    return bytes;
}
