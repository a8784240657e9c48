// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/watcher/quota.h"

#include "lib/cleanup.h"
#include "lib/file.h"
#include "lib/hash.h"
#include "lib/timestamp.h"
#include "lib/xalloc.h"

#define WINDOW_SECONDS 3600
#define LEDGER_USERS 1024
#define LOCK_ATTEMPTS 500
// Even past the node's cap, so that others' storms cannot silence a user.
#define RESERVED_RECORDS 16
#define SLOTS_FOR_EACH_USER 1024
#define LEDGER_SITES 16384
#define NEW_SITE_RECORDS 8

// How much of each cap a record may fill, in eighths.
enum share {
    SHARE_COMMON = 4,
    SHARE_MATTERS = 7,
    SHARE_WHOLE = 8
};

// The files "quota-2" and "notes-2": their names change whenever this does.
struct ledger {
    int64_t window_start;
    struct usage node;
    uint64_t user_count;
    struct {
        uint64_t uid;
        struct usage usage;
    } users[LEDGER_USERS];
    uint8_t
        site_records[LEDGER_SITES]; // by a hash of the user and the site; a clash only costs rank
};

int quota_open_shared(const struct capture_options *options, const char *name)
{
    AUTO_FREE char *path = xasprintf("%s/%s", options->run_dir, name);
    const int flags = O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC;
    const int fd = open(path, flags, 0600);
    if (fd >= 0 || file_make_directories(options->run_dir, 0755, NULL) < 0)
        return fd;
    return open(path, flags, 0600);
}

static bool lock_one_of(int fd, off_t first, uint64_t count)
{
    for (off_t byte = first; byte < first + (off_t)MIN(count, SLOTS_FOR_EACH_USER); byte++)
        if (fcntl(fd, F_OFD_SETLK,
                  &(struct flock){.l_type = F_WRLCK, .l_start = byte, .l_len = 1}) == 0)
            return true;
    return false;
}

int quota_take_helper_slot(const struct quota *quota)
{
    AUTO_CLOSE int fd = quota_open_shared(quota->options, "helpers");
    if (fd < 0) // better uncapped helpers than no analysis on a node with a full /run
        return open("/dev/null", O_RDONLY | O_CLOEXEC);
    const off_t own_slots = ((off_t)quota->uid + 1) * SLOTS_FOR_EACH_USER;
    if (lock_one_of(fd, own_slots, quota->options->user.helpers) &&
        lock_one_of(fd, 0, quota->options->node.helpers))
        return TAKE(fd, -1);
    return -1;
}

int quota_take_sole_slot(const struct capture_options *options, const char *name)
{
    AUTO_CLOSE int fd = quota_open_shared(options, name);
    return fd >= 0 && lock_one_of(fd, 0, 1) ? TAKE(fd, -1) : -1;
}

// Users past the table's size share its last row.
static struct usage *find_user(struct ledger *ledger, uid_t uid)
{
    for (uint64_t i = 0; i < ledger->user_count; i++)
        if (ledger->users[i].uid == uid)
            return &ledger->users[i].usage;
    if (ledger->user_count < LEDGER_USERS)
        ledger->users[ledger->user_count++].uid = uid;
    return &ledger->users[ledger->user_count - 1].usage;
}

static uint64_t left(uint64_t cap, uint64_t used)
{
    return cap > used ? cap - used : 0;
}

static uint64_t part_of(uint64_t cap, enum share share)
{
    return cap - cap / SHARE_WHOLE * (SHARE_WHOLE - share);
}

static struct usage within(struct usage wanted, const struct allowance *cap, enum share share,
                           const struct usage *used)
{
    const uint64_t records = used->bytes < part_of(cap->bytes, share)
                                 ? left(part_of(cap->records, share), used->records)
                                 : 0;
    wanted.records = MIN(wanted.records, records);
    wanted.syslog_lines =
        MIN(wanted.syslog_lines, left(part_of(cap->syslog_lines, share), used->syslog_lines));
    wanted.tallies = MIN(wanted.tallies, left(cap->records, used->tallies));
    return wanted;
}

static void charge(struct usage *used, const struct usage *granted)
{
    used->records += granted->records;
    used->bytes += granted->bytes;
    used->syslog_lines += granted->syslog_lines;
    used->tallies += granted->tallies;
}

// Gives up on a lock whose holder has been stopped; the counts are then only approximate.
static void load_ledger(struct ledger *ledger, int fd, int64_t now_seconds)
{
    for (int i = 0; fd >= 0 && i < LOCK_ATTEMPTS && !lock_one_of(fd, 0, 1); i++)
        timestamp_sleep_ms(1);
    if (file_pread_all(fd, ledger, sizeof *ledger, 0) != sizeof *ledger ||
        ledger->user_count > LEDGER_USERS || ledger->window_start > now_seconds + 1 ||
        ledger->window_start <= now_seconds - WINDOW_SECONDS)
        *ledger = (struct ledger){.window_start = now_seconds};
}

// `site` is null for all but a crash's own record.
static struct usage take(struct quota *quota, struct usage wanted, enum share share,
                         const uint64_t *site, int64_t now_seconds)
{
    AUTO_CLOSE int fd =
        quota_open_shared(quota->options, quota->is_for_notes ? "notes-2" : "quota-2");
    AUTO_FREE struct ledger *ledger = xcalloc(1, sizeof *ledger);
    load_ledger(ledger, fd, now_seconds);
    struct usage *user = find_user(ledger, quota->uid);
    uint8_t *site_records =
        site ? &ledger
                    ->site_records[hash_bytes(*site, &quota->uid, sizeof quota->uid) % LEDGER_SITES]
             : NULL;
    const bool is_new_site = site_records && *site_records < NEW_SITE_RECORDS;
    if (is_new_site)
        share = SHARE_WHOLE;

    wanted = within(wanted, &quota->options->step, share, &quota->step);
    wanted = within(wanted, &quota->options->user, share, user);
    struct usage granted = within(wanted, &quota->options->node, share, &ledger->node);
    const uint64_t reserve = MIN(RESERVED_RECORDS, quota->options->node.records);
    granted.records = MAX(granted.records, MIN(wanted.records, left(reserve, user->records)));
    granted.syslog_lines = MIN(granted.syslog_lines, granted.records);

    if (is_new_site && granted.records)
        ++*site_records;
    charge(&quota->step, &granted);
    charge(user, &granted);
    charge(&ledger->node, &granted);
    file_write_all(fd, ledger, sizeof *ledger);
    return granted;
}

struct usage quota_take(struct quota *quota, struct usage wanted, int64_t now_seconds)
{
    return take(quota, wanted, SHARE_WHOLE, NULL, now_seconds);
}

struct usage quota_take_record(struct quota *quota, uint64_t site, bool matters,
                               int64_t now_seconds)
{
    return take(quota, (struct usage){.records = 1, .syslog_lines = 1},
                matters ? SHARE_MATTERS : SHARE_COMMON, &site, now_seconds);
}
