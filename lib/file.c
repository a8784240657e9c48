// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/file.h"

#include <string.h>
#include <time.h>

#include "lib/cleanup.h"

static int require_regular(const char *path, const struct stat *status, struct error *error)
{
    if (S_ISREG(status->st_mode))
        return 0;
    const char *kind = S_ISDIR(status->st_mode)    ? "a directory"
                       : S_ISFIFO(status->st_mode) ? "a FIFO"
                       : S_ISSOCK(status->st_mode) ? "a socket"
                       : S_ISLNK(status->st_mode)  ? "a symbolic link"
                                                   : "a device";
    errno = EINVAL;
    return error_set(error, "%s is %s, not a regular file", path, kind);
}

int file_open_regular(int directory, const char *path, int flags, struct stat *status,
                      struct error *error)
{
    // Look first: merely opening a device or a FIFO can have an effect.
    if (fstatat(directory, path, status, flags & O_NOFOLLOW ? AT_SYMLINK_NOFOLLOW : 0) < 0)
        return error_sys(error, "cannot open %s", path);
    if (require_regular(path, status, error) < 0)
        return -1;
    AUTO_CLOSE int fd =
        openat(directory, path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC | flags);
    if (fd < 0 || fstat(fd, status) < 0)
        return error_sys(error, "cannot open %s", path);
    return require_regular(path, status, error) < 0 ? -1 : TAKE(fd, -1);
}

ssize_t file_pread_all(int fd, void *bytes, size_t length, off_t offset)
{
    size_t done = 0;
    while (done < length) {
        const ssize_t count = pread(fd, (char *)bytes + done, length - done, offset + (off_t)done);
        if (count == 0)
            break;
        if (count < 0 && errno != EINTR)
            return -1;
        done += (size_t)MAX(count, 0);
    }
    return (ssize_t)done;
}

char *file_read(int directory, const char *path, size_t limit, size_t *length, struct error *error)
{
    struct stat status;
    AUTO_CLOSE int fd = file_open_regular(directory, path, 0, &status, error);
    if (fd < 0)
        return NULL;
    AUTO_FREE char *bytes = NULL;
    size_t used = 0;
    // The size is only a hint: files in /proc report 0.
    size_t room = MAX((size_t)status.st_size + 1, 4096);
    for (; (size_t)status.st_size <= limit && used <= limit; room *= 2) {
        char *larger = realloc(bytes, room);
        bytes = larger ? larger : bytes;
        const ssize_t count =
            larger ? file_pread_all(fd, bytes + used, room - used, (off_t)used) : -1;
        if (count < 0) {
            error_sys(error, "cannot read %s", path);
            return NULL;
        }
        used += (size_t)count;
        if (used < room && used <= limit) {
            bytes[used] = '\0';
            if (length)
                *length = used;
            return TAKE(bytes, NULL);
        }
    }
    error_set(error, "%s is larger than %zu bytes", path, limit);
    return NULL;
}

int file_write_all(int fd, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        const ssize_t count = write(fd, (const char *)bytes + done, length - done);
        if (count < 0 && errno != EINTR)
            return -1;
        done += (size_t)MAX(count, 0);
    }
    return 0;
}

bool file_is_same(const char *path, const char *other)
{
    struct stat a;
    struct stat b;
    if (stat(path, &a) < 0 || stat(other, &b) < 0)
        return strcmp(path, other) == 0;
    return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

void file_refresh_directory(int directory)
{
    struct statx status;
    statx(directory, "", AT_EMPTY_PATH | AT_STATX_FORCE_SYNC, STATX_MTIME | STATX_CTIME, &status);
}

DIR *file_list(int fd)
{
    DIR *listing = fd < 0 ? NULL : fdopendir(fd);
    if (!listing)
        cleanup_close(&fd);
    return listing;
}

int file_make_directories(const char *path, mode_t mode, struct error *error)
{
    char prefix[PATH_MAX];
    for (size_t end = strspn(path, "/"); path[end];) {
        end += strcspn(path + end, "/");
        if (end >= sizeof prefix)
            return error_set(error, "the path is too long: %s", path);
        memcpy(prefix, path, end);
        prefix[end] = '\0';
        end += strspn(path + end, "/");
        if (mkdir(prefix, path[end] ? 0755 : mode) < 0 && errno != EEXIST)
            return error_sys(error, "cannot create %s", prefix);
    }
    struct stat status;
    if (stat(path, &status) < 0)
        return error_sys(error, "cannot create %s", path);
    return S_ISDIR(status.st_mode) ? 0 : error_set(error, "%s is not a directory", path);
}

static int open_parent(int directory, const char *path, const char *name)
{
    AUTO_FREE char *parent = name == path ? strdup(".") : strndup(path, (size_t)(name - path));
    return parent ? openat(directory, parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
}

int file_draft_open(struct file_draft *draft, int directory, const char *path, mode_t mode,
                    struct error *error)
{
    *draft = FILE_DRAFT_INIT;
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    if (!*name || strlen(name) > NAME_MAX)
        return error_set(error, "%s cannot be the name of a file", path);
    snprintf(draft->name, sizeof draft->name, "%s", name);
    draft->parent = open_parent(directory, path, name);
    if (draft->parent < 0)
        return error_sys(error, "cannot create %s", path);

    // Hosts that share a directory may share a pid too, so the clock goes into the name.
    for (int attempt = 0; attempt < 100; attempt++) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        snprintf(draft->temporary, sizeof draft->temporary, ".%.200s.%x-%lx.tmp", name,
                 (unsigned)getpid(), (unsigned long)now.tv_nsec);
        draft->fd =
            openat(draft->parent, draft->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (draft->fd >= 0 || errno != EEXIST)
            break;
    }
    if (draft->fd < 0)
        draft->temporary[0] = '\0';
    if (draft->fd < 0 || fchmod(draft->fd, mode) < 0)
        return error_sys(error, "cannot create %s", path);
    return 0;
}

int file_draft_commit(struct file_draft *draft, bool durable, struct error *error)
{
    // NFS reports a full disk at close, so close before the file gets its name.
    if ((durable && fsync(draft->fd) < 0) || close(TAKE(draft->fd, -1)) < 0)
        return error_sys(error, "cannot write %s", draft->name);
    if (renameat(draft->parent, draft->temporary, draft->parent, draft->name) < 0)
        return error_sys(error, "cannot replace %s", draft->name);
    draft->temporary[0] = '\0';
    if (durable && fsync(draft->parent) < 0 && errno != EINVAL)
        return error_sys(error, "cannot sync the directory of %s", draft->name);
    return 0;
}

void file_draft_close(struct file_draft *draft)
{
    cleanup_close(&draft->fd);
    if (draft->temporary[0])
        unlinkat(draft->parent, draft->temporary, 0);
    draft->temporary[0] = '\0';
    cleanup_close(&draft->parent);
}

int file_replace(int directory, const char *path, const void *bytes, size_t length, mode_t mode,
                 bool durable, struct error *error)
{
    AUTO(file_draft_close) struct file_draft draft = FILE_DRAFT_INIT;
    if (file_draft_open(&draft, directory, path, mode, error) < 0)
        return -1;
    if (file_write_all(draft.fd, bytes, length) < 0)
        return error_sys(error, "cannot write %s", path);
    return file_draft_commit(&draft, durable, error);
}
