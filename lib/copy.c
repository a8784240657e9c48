// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/copy.h"

#include <libgen.h>
#include <string.h>
#include <sys/xattr.h>

#include "lib/cleanup.h"
#include "lib/file.h"
#include "lib/xalloc.h"

enum {
    CHUNK = 64 << 10,
    LONGEST_ATTRIBUTE = 4096
};

int copy_open_directory(int parent, const char *name, struct error *error)
{
    const int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0 && (errno == ENOTDIR || errno == ELOOP))
        return error_set(
            error, "%s is not a directory. A symbolic link to a directory is not accepted", name);
    return fd < 0 ? error_sys(error, "cannot open %s", name) : fd;
}

int copy_make_directory(int parent, const char *name, struct error *error)
{
    if (mkdirat(parent, name, 0700) < 0 && errno != EEXIST)
        return error_sys(error, "cannot create %s", name);
    return copy_open_directory(parent, name, error);
}

int copy_sync(int fd, const char *name, struct error *error)
{
    // Some file systems cannot sync a directory.
    return fsync(fd) < 0 && errno != EINVAL ? error_sys(error, "cannot sync %s", name) : 0;
}

int copy_for_each(int directory, entry_visitor *visit, void *context, struct error *error)
{
    AUTO_CLOSEDIR DIR *stream =
        file_list(openat(directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!stream)
        return error_sys(error, "cannot list a directory");
    for (const struct dirent *entry; (errno = 0, entry = readdir(stream));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
            visit(directory, entry->d_name, context, error) < 0)
            return -1;
    return errno ? error_sys(error, "cannot list a directory") : 0;
}

static int copy_extended_attribute(int from, int to, const char *attribute)
{
    char value[LONGEST_ATTRIBUTE];
    char present[LONGEST_ATTRIBUTE];
    const ssize_t length = fgetxattr(from, attribute, value, sizeof value);
    if (length < 0)
        return errno == ENODATA || errno == ENOTSUP ? 0 : -1;
    // A mount may give every file one label, and refuse to set even that.
    if (fgetxattr(to, attribute, present, sizeof present) == length &&
        memcmp(value, present, (size_t)length) == 0)
        return 0;
    return fsetxattr(to, attribute, value, (size_t)length, 0) < 0 && errno != ENOTSUP ? -1 : 0;
}

int copy_attributes(int from, int to, const char *name, unsigned flags, struct error *error)
{
    const bool is_exact = flags & COPY_EXACT;
    struct stat model;
    struct stat copy;
    if (fstat(from, &model) < 0 || fstat(to, &copy) < 0)
        return error_sys(error, "cannot look at %s", name);
    if ((model.st_uid != copy.st_uid || model.st_gid != copy.st_gid) &&
        fchown(to, model.st_uid, model.st_gid) < 0 && is_exact)
        return error_sys(error, "cannot keep the owner and group of %s", name);
    if ((copy_extended_attribute(from, to, "security.selinux") < 0 ||
         copy_extended_attribute(from, to, "system.posix_acl_access") < 0) &&
        is_exact)
        return error_sys(error, "cannot keep the SELinux label and ACL of %s", name);

    // A copy of a read-only directory must be one that slurmctld can use.
    mode_t mode = model.st_mode & (S_ISDIR(copy.st_mode) ? ALLPERMS : ACCESSPERMS);
    if (S_ISDIR(model.st_mode) && !S_ISDIR(copy.st_mode))
        mode = S_IRUSR | S_IWUSR;
    if (!is_exact)
        mode |= S_IWUSR;
    return fchmod(to, mode) < 0 ? error_sys(error, "cannot set the mode of %s", name) : 0;
}

void copy_give_to_owner_of(int model, int fd)
{
    struct stat owner;
    struct stat status;
    if (geteuid() == 0 && fstat(model, &owner) == 0 && fstat(fd, &status) == 0 &&
        (S_ISDIR(status.st_mode) || status.st_nlink == 1) &&
        fchown(fd, owner.st_uid, owner.st_gid) < 0)
        return; // it stays root's, and a message says so to whoever cannot open it
}

int copy_bytes(int from, uint64_t offset, int to, const char *name, struct error *error)
{
    char chunk[CHUNK];
    for (ssize_t count = CHUNK; count == CHUNK; offset += CHUNK) {
        if ((count = file_pread_all(from, chunk, CHUNK, (off_t)offset)) < 0)
            return error_sys(error, "cannot read %s", name);
        if (file_write_all(to, chunk, (size_t)count) < 0)
            return error_sys(error, "cannot write %s", name);
    }
    return 0;
}

int copy_create(int content, int model, int to, const char *name, unsigned flags,
                struct error *error)
{
    struct stat status;
    AUTO_CLOSE int fd = openat(to, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0 || fstat(content, &status) < 0)
        return error_sys(error, "cannot create %s", name);
    if (copy_bytes(content, 0, fd, name, error) < 0 ||
        copy_attributes(model, fd, name, flags, error) < 0)
        return -1;
    futimens(fd, (const struct timespec[]){status.st_atim, status.st_mtim});
    if ((flags & COPY_DURABLE) && copy_sync(fd, name, error) < 0)
        return -1;
    // NFS reports a full disk at close.
    return close(TAKE(fd, -1)) < 0 ? error_sys(error, "cannot write %s", name) : 0;
}

int copy_in_place_of(int from, const char *name, int state, int to, const char *new_name,
                     unsigned flags, struct error *error)
{
    struct stat status;
    AUTO_CLOSE int content = file_open_regular(from, name, O_NOFOLLOW, &status, error);
    AUTO_CLOSE int model =
        content < 0 ? -1 : file_open_regular(state, name, O_NOFOLLOW, &status, error);
    if (content < 0 || (model < 0 && errno != ENOENT))
        return -1;
    return copy_create(content, model < 0 ? state : model, to, new_name, flags, error);
}

struct destination {
    int directory;
    unsigned flags;
};

static int copy_into(int directory, const char *name, void *context, struct error *error)
{
    const struct destination *to = context;
    return copy_entry(directory, name, to->directory, name, to->flags, error);
}

static int copy_directory(int from, const char *name, int to, const char *new_name, unsigned flags,
                          struct error *error)
{
    AUTO_CLOSE int source = copy_open_directory(from, name, error);
    AUTO_CLOSE int copy = source < 0 ? -1 : copy_make_directory(to, new_name, error);
    if (copy < 0)
        return -1;
    if (copy_for_each(source, copy_into, &(struct destination){copy, flags}, error) < 0)
        return error_prefix(error, "%s", name);
    if (copy_attributes(source, copy, name, flags, error) < 0)
        return -1;
    return flags & COPY_DURABLE ? copy_sync(copy, name, error) : 0;
}

static int copy_link(int from, const char *name, int to, const char *new_name, struct error *error)
{
    char target[PATH_MAX] = "";
    if (readlinkat(from, name, target, sizeof target - 1) < 0 ||
        symlinkat(target, to, new_name) < 0)
        return error_sys(error, "cannot copy the link %s", name);
    return 0;
}

int copy_entry(int from, const char *name, int to, const char *new_name, unsigned flags,
               struct error *error)
{
    struct stat status;
    if (fstatat(from, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return errno == ENOENT ? 0 : error_sys(error, "cannot look at %s", name);
    if (S_ISDIR(status.st_mode))
        return copy_directory(from, name, to, new_name, flags, error);
    if (S_ISLNK(status.st_mode))
        return copy_link(from, name, to, new_name, error);
    if (!S_ISREG(status.st_mode))
        return 0;
    AUTO_CLOSE int fd = file_open_regular(from, name, O_NOFOLLOW, &status, error);
    return fd < 0 ? -1 : copy_create(fd, fd, to, new_name, flags, error);
}

bool copy_is_same(int directory, const char *name, int other_directory, const char *other_name)
{
    struct stat one;
    struct stat other;
    AUTO_CLOSE int a = file_open_regular(directory, name, O_NOFOLLOW, &one, NULL);
    const bool is_missing = a < 0 && errno == ENOENT;
    AUTO_CLOSE int b = file_open_regular(other_directory, other_name, O_NOFOLLOW, &other, NULL);
    if (a < 0 || b < 0)
        return is_missing && b < 0 && errno == ENOENT;
    char chunks[2][CHUNK];
    for (off_t offset = 0; one.st_size == other.st_size; offset += CHUNK) {
        const ssize_t count = file_pread_all(a, chunks[0], CHUNK, offset);
        if (count < 0 || file_pread_all(b, chunks[1], CHUNK, offset) != count ||
            memcmp(chunks[0], chunks[1], (size_t)count) != 0)
            return false;
        if (count < CHUNK)
            return true;
    }
    return false;
}

static int remove_visited(int directory, const char *name, void *context, struct error *error)
{
    (void)context;
    return copy_remove(directory, name, error);
}

int copy_remove_contents(int directory, struct error *error)
{
    return copy_for_each(directory, remove_visited, NULL, error);
}

int copy_remove(int parent, const char *name, struct error *error)
{
    AUTO_CLOSE int directory = copy_open_directory(parent, name, NULL);
    if (directory >= 0 && copy_remove_contents(directory, error) < 0)
        return error_prefix(error, "%s", name);
    if (unlinkat(parent, name, directory >= 0 ? AT_REMOVEDIR : 0) < 0 && errno != ENOENT)
        return error_sys(error, "cannot remove %s", name);
    return 0;
}

bool copy_path_is_within(const char *path, int directory)
{
    struct stat wanted;
    AUTO_FREE char *copy = xstrdup(path);
    AUTO_FREE char *real = realpath(path, NULL);
    if (!real)
        real = realpath(dirname(copy), NULL);
    if (!real || fstat(directory, &wanted) < 0)
        return false;
    for (char *slash = real + strlen(real); slash; slash = strrchr(real, '/')) {
        struct stat status;
        *slash = '\0';
        if (stat(*real ? real : "/", &status) == 0 && status.st_dev == wanted.st_dev &&
            status.st_ino == wanted.st_ino)
            return true;
    }
    return false;
}
