// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/monitor/memory.h"

#include <inttypes.h>
#include <libgen.h>
#include <string.h>

#include "lib/file.h"
#include "lib/json.h"
#include "lib/number.h"
#include "lib/xalloc.h"

enum {
    MEMORY_SCHEMA_VERSION = 1,
    MEMORY_SIZE = 512,
    RUN_LOCK_BYTE = 0,
    CHILD_LOCK_BYTE = 1,
};

int memory_open(const char *path, struct error *error)
{
    AUTO_FREE char *copy = xstrdup(path);
    if (file_make_directories(dirname(copy), 0755, error) < 0)
        return -1;
    // Private, or any user could take the lock and so silence the check.
    AUTO_CLOSE int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_NOCTTY | O_CLOEXEC, 0600);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0)
        return error_sys(error, "cannot open %s", path);
    char first = '{';
    if (!S_ISREG(status.st_mode) || status.st_size > MEMORY_SIZE || pread(fd, &first, 1, 0) < 0 ||
        (first != '{' && first != '\0'))
        return error_set(error, "%s is not the health check's memory file, so it is left as it is",
                         path);
    return TAKE(fd, -1);
}

// A file system without locks counts as unlocked: an overlap is better than silence.
static bool is_taken(int fd, int command, off_t byte)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    return fcntl(fd, command, &lock) < 0 && (errno == EAGAIN || errno == EACCES);
}

// A child inherits the second kind of lock, and not the first.
enum memory_lock memory_lock(int fd)
{
    if (is_taken(fd, F_SETLK, RUN_LOCK_BYTE))
        return MEMORY_BUSY;
    return is_taken(fd, F_OFD_SETLK, CHILD_LOCK_BYTE) ? MEMORY_STUCK : MEMORY_LOCKED;
}

static const char *text_of(json_object *document, const char *key)
{
    const char *text = json_object_get_string(json_object_object_get(document, key));
    return text ? text : "";
}

struct memory memory_read(int fd)
{
    char text[MEMORY_SIZE + 1] = "";
    file_pread_all(fd, text, MEMORY_SIZE, 0);
    AUTO_JSON json_object *document = json_tokener_parse(text);
    struct memory memory = {0};
    if (!json_object_is_type(document, json_type_object))
        return memory;
    for (enum verdict verdict = VERDICT_OK; verdict <= VERDICT_UNKNOWN; verdict++)
        if (strcmp(text_of(document, "verdict"), verdict_name(verdict)) == 0)
            memory.verdict = verdict;
    number_parse(text_of(document, "fingerprint"), UINT64_MAX, &memory.fingerprint);
    memory.since = json_object_get_int64(json_object_object_get(document, "since"));
    memory.spoke = json_object_get_int64(json_object_object_get(document, "spoke"));
    memory.snapshots_fail =
        json_object_get_boolean(json_object_object_get(document, "snapshots_fail"));
    memory.last_save_fails =
        json_object_get_boolean(json_object_object_get(document, "last_save_fails"));
    number_parse(text_of(document, "rehearsed"), UINT64_MAX, &memory.rehearsal.fingerprint);
    memory.rehearsal.has_findings =
        json_object_get_boolean(json_object_object_get(document, "rehearsal_has_findings"));
    memory.rehearsal.failed =
        json_object_get_int64(json_object_object_get(document, "rehearsal_failed"));
    return memory;
}

// In place and always at one size, so that it still works when the disk is full.
int memory_write(int fd, const struct memory *memory, struct error *error)
{
    AUTO_FREE char *fingerprint = xasprintf("%" PRIu64, memory->fingerprint);
    AUTO_JSON json_object *document = json_new_document(MEMORY_SCHEMA_VERSION);
    json_set_text(document, "verdict", verdict_name(memory->verdict));
    json_set_text(document, "fingerprint", fingerprint);
    json_set_int(document, "since", memory->since);
    json_set_int(document, "spoke", memory->spoke);
    json_set_bool(document, "snapshots_fail", memory->snapshots_fail);
    json_set_bool(document, "last_save_fails", memory->last_save_fails);
    AUTO_FREE char *rehearsed = xasprintf("%" PRIu64, memory->rehearsal.fingerprint);
    json_set_text(document, "rehearsed", rehearsed);
    json_set_bool(document, "rehearsal_has_findings", memory->rehearsal.has_findings);
    json_set_int(document, "rehearsal_failed", memory->rehearsal.failed);
    AUTO_FREE char *text = xasprintf("%-*s\n", MEMORY_SIZE - 1, json_text(document));
    if (lseek(fd, 0, SEEK_SET) < 0 || file_write_all(fd, text, MEMORY_SIZE) < 0)
        return error_sys(error, "cannot save the result of this run");
    return 0;
}
