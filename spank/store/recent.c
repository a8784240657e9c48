// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/store/recent.h"

#include <string.h>
#include <sys/fsuid.h>
#include <time.h>

#include "lib/file.h"
#include "spank/store/walk.h"

enum {
    FAILURE_SECONDS = 120, // a launcher may take this long to end the other ranks
    STACK_SECONDS = 30,    // nodes' clocks differ, and Slurm's messages take time
    FIRST_PAUSE_MS = 100,
    QUIET_MS = 1200,
};

struct search {
    const struct record *own;
    bool in_any_step;
    bool wants_stacks;
    size_t files;
    struct assembly *found; // null to count the files only
};

static bool is_wanted(const struct search *search, const struct record *record)
{
    const struct record *own = search->own;
    const bool is_same_job = record->job_id == own->job_id ||
                             (own->het_job_id > 0 && record->het_job_id == own->het_job_id);
    return is_same_job && record->restart_count == own->restart_count &&
           (search->in_any_step || !strcmp(record->step_id, own->step_id)) &&
           (search->wants_stacks ? record->cause == own->cause : record->kind != KIND_STACK);
}

static void take_file(const struct walk *walk, const char *path, const struct filename_key *key)
{
    struct search *search = walk->context;
    if (search->own->array_job_id > 0 && key->job_id != search->own->job_id)
        return;
    search->files++;
    if (!search->found || (!search->wants_stacks && search->found->records.count))
        return;
    size_t length = 0;
    AUTO_FREE char *text = walk_read(walk, path, &length);
    AUTO_RECORD struct record record = record_init();
    if (text && record_parse(&record, text, length, NULL) == 0 &&
        record_check_identity(&record, NULL) == 0 && is_wanted(search, &record))
        VECTOR_PUSH(&search->found->records, TAKE(record, record_init()));
}

static void pass_over(const struct walk *walk, const char *path, const char *reason)
{
    (void)walk, (void)path, (void)reason;
}

static void search_store(struct search *search, const struct store_settings *settings,
                         int64_t seconds)
{
    const struct record *own = search->own;
    struct walk walk = {.root = -1, .found = take_file, .skipped = pass_over, .context = search};
    struct error error;
    if (walk_open(&walk, settings->dir, &error) == 0 && walk.root >= 0) {
        // NFS remembers that a bucket was missing.
        AUTO_CLOSE int today =
            openat(walk.root, filename_of_day(time(NULL)).text, O_RDONLY | O_CLOEXEC);
        file_refresh_directory(today);
        walk_store(&walk,
                   &(struct walk_query){.since_us = own->time_us - seconds * MICROSECONDS,
                                        .until_us = INT64_MAX,
                                        .user_id = own->user_id,
                                        .job_ids = &(uint32_t){(uint32_t)record_family_id(own)},
                                        .job_count = 1});
    }
    cleanup_close(&walk.root);
    setfsuid(geteuid());
}

bool recent_await_failure(const struct store_settings *settings, const struct record *own,
                          bool in_any_step, int64_t wait_ms)
{
    const int64_t deadline = timestamp_monotonic_ms() + wait_ms;
    AUTO(assembly_free) struct assembly found = {0};
    for (int64_t pause = FIRST_PAUSE_MS;; pause *= 2) {
        search_store(&(struct search){.own = own, .in_any_step = in_any_step, .found = &found},
                     settings, FAILURE_SECONDS);
        const int64_t left = deadline - timestamp_monotonic_ms();
        if (found.records.count || left <= 0)
            return found.records.count;
        timestamp_sleep_ms(MIN(pause, left));
    }
}

void recent_gather_stacks(struct assembly *all, const struct store_settings *settings,
                          const struct record *own, bool in_any_step, int64_t wait_ms)
{
    int64_t news_ms = timestamp_monotonic_ms();
    const int64_t deadline = news_ms + wait_ms;
    struct search search = {.own = own, .in_any_step = in_any_step, .wants_stacks = true};
    while (timestamp_monotonic_ms() < MIN(deadline, news_ms + QUIET_MS)) {
        timestamp_sleep_ms(FIRST_PAUSE_MS);
        const size_t before = TAKE(search.files, 0);
        search_store(&search, settings, STACK_SECONDS);
        if (search.files != before)
            news_ms = timestamp_monotonic_ms();
    }
    search.found = all;
    search_store(&search, settings, STACK_SECONDS);
}
