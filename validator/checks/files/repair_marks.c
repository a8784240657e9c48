// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/checks/files/repair_marks.h"

#include <stdio.h>
#include <sys/sysmacros.h>
#include <time.h>

#include "lib/file.h"
#include "validator/state/state_file.h"

// For a lock file that this user may not open. The list has only this host's locks.
static bool is_in_kernel_lock_list(int state_directory)
{
    struct stat status;
    if (fstatat(state_directory, REPAIR_LOCK_NAME, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return false;
    AUTO_FREE char *key = xasprintf(" %02x:%02x:%ju ", major(status.st_dev), minor(status.st_dev),
                                    (uintmax_t)status.st_ino);
    AUTO(cleanup_fclose) FILE *locks = fopen("/proc/locks", "re");
    for (char line[256]; locks && fgets(line, sizeof line, locks);)
        if (strstr(line, key))
            return true;
    return false;
}

bool repair_marks_is_locked(int state_directory)
{
    struct stat status;
    AUTO_CLOSE int fd =
        file_open_regular(state_directory, REPAIR_LOCK_NAME, O_NOFOLLOW, &status, NULL);
    if (fd < 0)
        return errno == EACCES && is_in_kernel_lock_list(state_directory);
    // Asking for a read lock finds only writers: any user could hold a read lock.
    struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
    return fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

static bool was_saved_since(int state_directory, int64_t moment)
{
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    return state_file_open(&file, state_directory, kind_job_state.name, &kind_job_state, NULL) ==
               OPEN_OK &&
           file.saved > moment && file.saved <= time(NULL);
}

char *repair_marks_unfinished(int state_directory)
{
    struct stat status;
    AUTO_CLOSE int fd =
        file_open_regular(state_directory, REPAIR_UNFINISHED_NAME, O_NOFOLLOW, &status, NULL);
    if (fd < 0 || was_saved_since(state_directory, status.st_mtime))
        return NULL;
    char *path = xcalloc(PATH_MAX, 1);
    file_pread_all(fd, path, PATH_MAX - 1, 0);
    return path;
}

void check_repair_marks(struct check *check)
{
    const struct subject *subject = check->subject;
    if (subject->directory < 0 || subject->is_at_rest) // then the repair is this process
        return;
    if (repair_marks_is_locked(subject->directory)) {
        check_report(check, FINDING_REPAIR_RUNNING, 0, REPAIR_LOCK_NAME, NO_OFFSET,
                     "A repair or an undo is running in %s.", subject->path);
        return;
    }
    AUTO_FREE char *backups = repair_marks_unfinished(subject->directory);
    if (backups)
        check_report(check, FINDING_REPAIR_UNFINISHED, 0, REPAIR_UNFINISHED_NAME, NO_OFFSET,
                     "A repair or an undo was interrupted. Its backup is in %s.", backups);
}
