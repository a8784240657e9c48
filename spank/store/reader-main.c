// SPDX-License-Identifier: GPL-2.0-or-later
// crashlog-read: see reader.h. This is all that runs with the store's group. It parses no record,
// starts no program, reads no variable, and takes the user's id from the kernel.
#include <fcntl.h>
#include <string.h>

#include "lib/cleanup.h"
#include "lib/number.h"
#include "lib/xalloc.h"
#include "spank/store/reader.h"
#include "spank/store/walk.h"

static void send_frame(enum reader_kind kind, const char *path, const char *body, size_t length)
{
    const struct reader_frame frame = {kind, (uint32_t)strlen(path), (uint32_t)length};
    fwrite(&frame, sizeof frame, 1, stdout);
    fputs(path, stdout);
    fwrite(body, 1, length, stdout);
}

static void send_record(const struct walk *walk, const char *path, const struct filename_key *key)
{
    (void)key;
    size_t length;
    AUTO_FREE char *text = walk_read(walk, path, &length);
    if (text)
        send_frame(READER_RECORD, path, text, length);
}

// Even the name of a stray file could tell of another user's job.
static void send_skipped(const struct walk *walk, const char *path, const char *reason)
{
    (void)walk;
    struct filename_key key;
    const bool own = filename_parse_record(basename(path), &key) && key.user_id == getuid();
    if (own)
        send_frame(READER_SKIPPED, path, reason, strlen(reason));
    else
        send_frame(READER_SKIPPED, "", "", 0);
}

static bool parse_query(int argc, char **argv, struct walk_query *query, uint32_t *job_ids)
{
    uint64_t since;
    uint64_t until;
    if (argc < 4 || !number_parse(argv[2], INT64_MAX, &since) ||
        !number_parse(argv[3], INT64_MAX, &until))
        return false;
    *query = (struct walk_query){(int64_t)since, (int64_t)until, getuid(), job_ids, 0};
    for (int i = 4; i < argc; i++) {
        uint64_t id;
        if (!number_parse(argv[i], UINT32_MAX, &id))
            return false;
        job_ids[query->job_count++] = (uint32_t)id;
    }
    return true;
}

// The user chose this path, so it is followed with the user's own rights.
static int open_store(const char *dir, struct error *error)
{
    const gid_t privileged = getegid();
    if (setegid(getgid()) < 0)
        return error_sys(error, "cannot change group");
    AUTO_CLOSE int store = open(dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (store < 0 || setegid(privileged) < 0)
        return error_sys(error, "cannot open it");
    return TAKE(store, -1);
}

int main(int argc, char **argv)
{
    AUTO_FREE uint32_t *job_ids = xcalloc((size_t)argc + 1, sizeof *job_ids);
    struct walk_query query;
    if (!parse_query(argc, argv, &query, job_ids)) {
        fputs(READER_PROGRAM ": only slurm-crashlog runs this program\n", stderr);
        return 2;
    }
    struct error error;
    struct walk walk = {.found = send_record, .skipped = send_skipped};
    AUTO_CLOSE int store = open_store(argv[1], &error);
    walk.root = store < 0 ? -1 : trust_open_root(store, &walk.owner, &error);
    if (walk.root < 0)
        send_frame(READER_FAILED, "", error.text, strlen(error.text));
    else
        walk_store(&walk, &query);
    // Skips the exit handlers: that of LeakSanitizer fails in a set-id process.
    _exit(fflush(stdout) != 0 || ferror(stdout));
}
