// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/store/spool.h"

#include <string.h>
#include <sys/file.h>
#include <time.h>

#include "lib/file.h"
#include "lib/hash.h"
#include "lib/text.h"
#include "lib/timestamp.h"
#include "spank/store/comment.h"
#include "spank/store/store.h"

#define QUEUE_PREFIX "queue-"

enum {
    MOST_FOR_USER = 1024,
    MOST_FOR_NODE = 16 * MOST_FOR_USER,
    PART_FOR_OTHER_KINDS = 4, // so that most of the room is kept for crashes
    // A younger record has not reached the spool's disk either, and its step may be waiting.
    FRESH_SECONDS = 30,
    LOCK_POLL_MS = 5,
};

struct waiting {
    struct filename_key key;
    struct filename name;
};

struct queue {
    int fd;
    VECTOR(struct waiting) records;
};

#define QUEUE_INIT ((struct queue){.fd = -1})

static void queue_close(struct queue *queue)
{
    cleanup_close(&queue->fd);
    VECTOR_FREE(&queue->records);
}

static int queue_open_path(struct queue *queue, const char *path, struct error *error)
{
    queue->fd = trust_open_directory(AT_FDCWD, path, geteuid(), error);
    return queue->fd < 0 ? error_prefix(error, "%s", path) : 0;
}

static int queue_open(struct queue *queue, const struct store_settings *settings,
                      struct error *error)
{
    // Each store has its own, so that clusters which share a host do not get each other's records.
    AUTO_FREE char *dir = xstrdup(settings->dir);
    while (text_ends_with(dir, "/"))
        dir[strlen(dir) - 1] = '\0';
    AUTO_FREE char *path =
        xasprintf("%s/" QUEUE_PREFIX "%016" PRIx64, settings->spool, hash_text(dir));
    return file_make_directories(path, 0700, error) < 0 ? -1 : queue_open_path(queue, path, error);
}

static int compare_waiting(const void *left, const void *right)
{
    return COMPARE(((const struct waiting *)left)->key.time_us,
                   ((const struct waiting *)right)->key.time_us);
}

// Lists the queue's records, oldest first.
static int queue_scan(struct queue *queue, struct error *error)
{
    AUTO_CLOSEDIR DIR *directory = file_list(openat(queue->fd, ".", O_RDONLY | O_CLOEXEC));
    if (!directory)
        return error_sys(error, "cannot read the spool");
    for (const struct dirent *entry; (entry = readdir(directory));) {
        struct waiting waiting;
        snprintf(waiting.name.text, sizeof waiting.name.text, "%s", entry->d_name);
        if (filename_parse_record(waiting.name.text, &waiting.key))
            VECTOR_PUSH(&queue->records, waiting);
    }
    VECTOR_SORT(&queue->records, compare_waiting);
    return 0;
}

// Whoever holds this lock is the one process of the node that may touch the store.
static int take_turn(int directory, int wait_ms, struct error *error)
{
    const int64_t deadline = timestamp_monotonic_ms() + wait_ms;
    while (flock(directory, LOCK_EX | LOCK_NB) < 0) {
        if (errno != EWOULDBLOCK)
            return error_sys(error, "cannot lock the spool");
        if (timestamp_monotonic_ms() >= deadline) {
            error_set(error, "an earlier delivery has not ended; the store may be hung");
            error->errnum = EWOULDBLOCK;
            return -1;
        }
        timestamp_sleep_ms(LOCK_POLL_MS);
    }
    return 0;
}

static bool queue_has_room(const struct queue *queue, uint32_t user_id, enum record_kind kind)
{
    const size_t part = kind == KIND_CRASH ? 1 : PART_FOR_OTHER_KINDS;
    size_t users_share = 0;
    VECTOR_FOREACH(waiting, &queue->records)
        users_share += waiting->key.user_id == user_id;
    return users_share < MOST_FOR_USER / part && queue->records.count < MOST_FOR_NODE / part;
}

static int queue_add(struct queue *queue, const struct record *record, struct error *error)
{
    if (record_check_identity(record, error) < 0)
        return -1;
    struct waiting waiting = {.key = store_key(record)};
    if (!queue_has_room(queue, waiting.key.user_id, record->kind))
        return error_set(error, "the spool has no room for more records of uid %" PRIu32,
                         waiting.key.user_id);
    AUTO_FREE char *text = record_to_text(record);
    waiting.name = filename_of_record(&waiting.key, hash_text(text));
    if (file_replace(queue->fd, waiting.name.text, text, strlen(text), 0600, false, error) < 0)
        return error_prefix(error, "the spool");
    VECTOR_PUSH(&queue->records, waiting);
    return 0;
}

int spool_add(const struct store_settings *settings, const struct record *records, size_t count,
              struct error *error)
{
    AUTO(queue_close) struct queue queue = QUEUE_INIT;
    if (queue_open(&queue, settings, error) < 0 || queue_scan(&queue, error) < 0)
        return -1;
    int result = 0;
    for (size_t i = 0; i < count; i++)
        if (queue_add(&queue, &records[i], error) < 0)
            result = -1;
    return result;
}

struct delivery {
    const struct store_settings *settings;
    struct queue queue;
    struct store store;
    struct record to_comment; // the first fresh record whose job this node has claimed
};

static void delivery_close(struct delivery *delivery)
{
    queue_close(&delivery->queue);
    store_close(&delivery->store);
    record_free(&delivery->to_comment);
}

// Hides a file that a power cut has damaged, so that it holds up nothing.
static int set_aside(const struct queue *queue, const char *name, struct error *error)
{
    AUTO_FREE char *hidden = xasprintf(".damaged.%s", name);
    if (renameat(queue->fd, name, queue->fd, hidden) < 0)
        return error_sys(error, "cannot rename the damaged file %s in the spool", name);
    return 0;
}

// Returns the number of records delivered: 1, or 0 for a damaged one.
static int deliver_one(struct delivery *delivery, const char *name, struct error *error)
{
    size_t length;
    AUTO_FREE char *text = file_read(delivery->queue.fd, name, RECORD_MAX_BYTES, &length, error);
    if (!text && error->errnum)
        return -1;
    AUTO_RECORD struct record record = record_init();
    if (!text || record_parse(&record, text, length, NULL) < 0 ||
        record_check_identity(&record, NULL) < 0)
        return set_aside(&delivery->queue, name, error);

    struct stat status;
    const bool fresh = fstatat(delivery->queue.fd, name, &status, 0) == 0 &&
                       time(NULL) - status.st_mtime < FRESH_SECONDS;
    if (store_put(&delivery->store, &record, text, !fresh, error) < 0)
        return -1;
    if (unlinkat(delivery->queue.fd, name, 0) < 0)
        return error_sys(error, "cannot remove %s from the spool", name);
    if (fresh && !delivery->to_comment.node &&
        comment_claim(delivery->settings, delivery->queue.fd, &delivery->store, &record))
        delivery->to_comment = TAKE(record, record_init());
    return 1;
}

static int deliver_waiting(const struct store_settings *settings, int wait_ms, struct error *error)
{
    AUTO(delivery_close)
    struct delivery delivery = {settings, QUEUE_INIT, STORE_INIT, record_init()};
    struct queue *queue = &delivery.queue;
    if (queue_open(queue, settings, error) < 0 || take_turn(queue->fd, wait_ms, error) < 0 ||
        queue_scan(queue, error) < 0 ||
        store_open(&delivery.store, settings->dir, settings->owner, STORE_GROUP, error) < 0)
        return -1;
    int delivered = 0;
    VECTOR_FOREACH(waiting, &queue->records) {
        struct error failure;
        const int count = deliver_one(&delivery, waiting->name.text, &failure);
        if (count < 0)
            return error_set(error, "%s", failure.text);
        delivered += count;
    }
    // A slow controller must not hold up the next delivery.
    flock(queue->fd, LOCK_UN);
    if (delivery.to_comment.node)
        comment_post(settings, &delivery.to_comment);
    return delivered;
}

int spool_deliver(const struct store_settings *settings, int wait_ms, struct error *error)
{
    int delivered = deliver_waiting(settings, wait_ms, error);
    // Records that came meanwhile were left by processes that gave up waiting for this one.
    struct spool_backlog backlog;
    while (delivered >= 0 && spool_inspect(settings, &backlog, NULL) == 0 && backlog.records) {
        const int more = deliver_waiting(settings, 0, error);
        if (more < 0)
            return error->errnum == EWOULDBLOCK ? delivered : -1;
        delivered += more;
    }
    return delivered;
}

int spool_bypass(const struct store_settings *settings, const struct record *records, size_t count,
                 const char *spare_directory, int wait_ms, struct error *error)
{
    AUTO(queue_close) struct queue turn = QUEUE_INIT;
    if (queue_open(&turn, settings, NULL) < 0 && spare_directory)
        turn.fd = open(spare_directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (turn.fd >= 0 && take_turn(turn.fd, wait_ms, error) < 0)
        return -1;
    AUTO_STORE struct store store = STORE_INIT;
    if (store_open(&store, settings->dir, settings->owner, STORE_GROUP, error) < 0)
        return -1;
    for (size_t i = 0; i < count; i++) {
        AUTO_FREE char *text = record_to_text(&records[i]);
        if (record_check_identity(&records[i], error) < 0 ||
            store_put(&store, &records[i], text, false, error) < 0)
            return -1;
    }
    return 0;
}

static int adopt(const struct queue *ours, const char *path, struct error *error)
{
    AUTO(queue_close) struct queue other = QUEUE_INIT;
    if (queue_open_path(&other, path, error) < 0 || queue_scan(&other, error) < 0)
        return -1;
    VECTOR_FOREACH(waiting, &other.records)
        if (renameat(other.fd, waiting->name.text, ours->fd, waiting->name.text) < 0 &&
            errno != ENOENT)
            return error_sys(error, "cannot move %s/%s", path, waiting->name.text);
    return 0;
}

int spool_adopt_all(const struct store_settings *settings, struct error *error)
{
    AUTO(queue_close) struct queue ours = QUEUE_INIT;
    if (queue_open(&ours, settings, error) < 0)
        return -1;
    AUTO_CLOSEDIR DIR *spool = opendir(settings->spool);
    if (!spool)
        return error_sys(error, "cannot read %s", settings->spool);
    for (const struct dirent *entry; (entry = readdir(spool));) {
        AUTO_FREE char *path = xasprintf("%s/%s", settings->spool, entry->d_name);
        if (text_starts_with(entry->d_name, QUEUE_PREFIX) && adopt(&ours, path, error) < 0)
            return -1;
    }
    return 0;
}

int spool_inspect(const struct store_settings *settings, struct spool_backlog *backlog,
                  struct error *error)
{
    AUTO(queue_close) struct queue queue = QUEUE_INIT;
    if (queue_open(&queue, settings, error) < 0 || queue_scan(&queue, error) < 0)
        return -1;
    backlog->records = queue.records.count;
    backlog->oldest_us = queue.records.count ? queue.records.items[0].key.time_us : RECORD_UNKNOWN;
    return 0;
}

int spool_probe(const struct store_settings *settings, struct error *error)
{
    AUTO(queue_close) struct queue queue = QUEUE_INIT;
    if (queue_open(&queue, settings, error) < 0)
        return -1;
    return store_probe_directory(queue.fd, error) < 0 ? error_prefix(error, "%s", settings->spool)
                                                      : 0;
}
