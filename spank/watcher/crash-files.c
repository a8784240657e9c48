// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/watcher/crash-files.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "lib/timestamp.h"
#include "spank/protocol/channel.h"
#include "spank/watcher/environment.h"
#include "spank/watcher/mounts.h"

#define MOST_FILES 2048
#define OPEN_SECONDS 3
#define OPEN_FLAGS (O_PATH | O_CLOEXEC)

static bool is_same(const struct crash_file *a, const struct crash_file *b)
{
    return a->inode == b->inode && a->device == b->device && a->is_command == b->is_command &&
           a->place.mount_namespace == b->place.mount_namespace && strcmp(a->path, b->path) == 0;
}

static void free_file(struct crash_file *file)
{
    free(file->path);
    free(file->inner_path);
    cleanup_close(&file->fd);
}

size_t crash_files_add(struct crash_files *files, struct crash_file file)
{
    file.fd = -1;
    size_t index = 0;
    while (index < files->table.count && !is_same(&files->table.items[index], &file))
        index++;
    if (index < files->table.count || index == MOST_FILES) {
        free_file(&file);
        return index == MOST_FILES ? CRASH_FILE_NONE : index;
    }
    VECTOR_PUSH(&files->table, file);
    return index;
}

static bool skips_image(const struct crash_files *files, uint32_t mount_namespace)
{
    VECTOR_FOREACH(known, &files->image_namespaces)
        if (*known == mount_namespace)
            return true;
    return false;
}

void crash_files_skip_image(struct crash_files *files, uint32_t mount_namespace)
{
    if (!skips_image(files, mount_namespace))
        VECTOR_PUSH(&files->image_namespaces, mount_namespace);
}

bool crash_files_have_spare_room(const struct crash_files *files)
{
    return files->table.count < MOST_FILES / 4;
}

// Overlay and btrfs show other device and inode numbers than the kernel keeps, so a file on another
// device is believed unless the place is a guess.
static int open_checked(const struct crash_file *file, int directory, const char *path,
                        bool is_guess)
{
    AUTO_CLOSE int fd = openat(directory, path, OPEN_FLAGS);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0)
        return -1;
    const bool is_it = status.st_dev == file->device ? status.st_ino == file->inode : !is_guess;
    return is_it ? TAKE(fd, -1) : -1;
}

static bool is_root_of(int fd, const struct crash_file_place *place)
{
    struct stat status;
    return fd >= 0 && fstat(fd, &status) == 0 && status.st_ino == place->root_inode;
}

static int open_root_through(uint32_t pid, const struct crash_file_place *place)
{
    AUTO_FREE char *namespace = xasprintf("/proc/%u/ns/mnt", pid);
    AUTO_FREE char *root = xasprintf("/proc/%u/root", pid);
    struct stat status;
    if (stat(namespace, &status) < 0 || status.st_ino != place->mount_namespace)
        return -1;
    AUTO_CLOSE int fd = open(root, OPEN_FLAGS);
    return is_root_of(fd, place) ? TAKE(fd, -1) : -1;
}

// The process itself has usually gone, but its parent may share its root, or the tasks may.
static int open_root(const struct crash_file_place *place, const struct launch *launch)
{
    int fd = open_root_through(place->pid, place);
    if (fd < 0)
        fd = open_root_through(place->parent_pid, place);
    if (fd < 0 && launch->mount_namespace == place->mount_namespace &&
        is_root_of(launch->root, place))
        fd = dup(launch->root);
    return fd;
}

// A private /tmp or a container's volume is often a bind mount of something that the host sees too.
static int open_through_host(const struct crash_file *file)
{
    VECTOR_FOREACH(mount, mounts_all()) {
        AUTO_FREE char *path =
            mount->device == file->device ? mounts_locate(mount, file->inner_path) : NULL;
        const int fd = path ? open_checked(file, AT_FDCWD, path, true) : -1;
        if (fd >= 0)
            return fd;
    }
    return -1;
}

// An overlay gives its files other device numbers than its directories, so this goes by the type.
static bool is_on_file_system_like(int fd, int root)
{
    struct statfs own;
    struct statfs other;
    return fstatfs(fd, &own) == 0 && fstatfs(root, &other) == 0 && own.f_type == other.f_type;
}

static int open_contained(const struct crash_file *file, const struct crash_files *files,
                          const struct launch *launch)
{
    const bool has_image = skips_image(files, file->place.mount_namespace);
    if (strcmp(file->path, "/") == 0)
        return has_image ? -1 : open_root(&file->place, launch);
    int fd = file->inner_path ? open_through_host(file) : -1;
    AUTO_CLOSE int root = fd < 0 ? open_root(&file->place, launch) : -1;
    if (root >= 0)
        fd = open_checked(file, root, file->path + 1, false);
    if (root >= 0 && has_image && is_on_file_system_like(fd, root))
        cleanup_close(&fd);
    return fd >= 0 ? fd : open_checked(file, AT_FDCWD, file->path, true);
}

static int open_command(const char *name, const struct launch *launch)
{
    AUTO_CLOSE int directory = open(strbuf_text(&launch->directory), OPEN_FLAGS);
    AUTO_FREE char *list =
        xstrdup(strchr(name, '/') ? "" : environment_get(&launch->environment, "PATH"));
    for (char *rest = list; rest && *rest;) {
        AUTO_FREE char *path = xasprintf("%s/%s", strsep(&rest, ":"), name);
        if (faccessat(directory, path, X_OK, 0) == 0)
            return openat(directory, path, OPEN_FLAGS);
    }
    return openat(directory, name, OPEN_FLAGS);
}

static int open_file(const struct crash_file *file, const struct crash_files *files,
                     const struct launch *launch)
{
    if (file->is_command)
        return open_command(file->path, launch);
    if (file->is_deleted || file->path[0] != '/')
        return -1;
    return file->place.mount_namespace ? open_contained(file, files, launch)
                                       : open_checked(file, AT_FDCWD, file->path, false);
}

struct request {
    const struct crash_files *files;
    int replies;
};

// Each reply's type is the file's index, and its body the whole path of a command.
static int open_requested(void *context, struct error *error)
{
    (void)error;
    const struct request *request = context;
    const struct crash_files *files = request->files;
    // It may get stuck, and is about to be the user's: it keeps nothing else of the watcher's.
    struct launch launch = *files->launch;
    launch.root = dup2(launch.root, STDIN_FILENO);
    const int replies = dup2(request->replies, STDOUT_FILENO);
    helper_close_from(CHANNEL_FD);
    helper_become(files->account);
    for (size_t i = files->requested; i < files->table.count; i++) {
        AUTO_CLOSE int fd = open_file(&files->table.items[i], files, &launch);
        AUTO_FREE char *link = xasprintf("/proc/self/fd/%d", fd);
        char path[PATH_MAX];
        const ssize_t length =
            files->table.items[i].is_command ? readlink(link, path, sizeof path) : 0;
        if (fd >= 0)
            channel_send_fds(replies, (uint32_t)i, path, (size_t)MAX(length, 0), &fd, 1);
    }
    return 0;
}

static void request(struct crash_files *files)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0) {
        helper_call(NULL, "the process that opens a crash's files", open_requested,
                    &(struct request){files, ends[1]}, OPEN_SECONDS);
        close(ends[1]);
        files->replies = ends[0];
        files->deadline = timestamp_monotonic_ms() + OPEN_SECONDS * 1000L;
    }
    files->requested = files->table.count;
}

static void receive(struct crash_files *files)
{
    char path[PATH_MAX];
    struct message reply;
    int received;
    while ((received = channel_receive(files->replies, &reply, path, sizeof path)) > 0) {
        if (reply.fd_count != 1 || reply.type >= files->table.count)
            continue;
        struct crash_file *file = &files->table.items[reply.type];
        file->fd = reply.fds[0];
        if (reply.length) {
            free(file->path);
            file->path = xstrndup(path, reply.length);
        }
    }
    if (received < 0 || timestamp_monotonic_ms() >= files->deadline)
        cleanup_close(&files->replies);
}

bool crash_files_advance(struct crash_files *files)
{
    if (files->replies >= 0)
        receive(files);
    if (files->replies < 0 && files->requested < files->table.count)
        request(files);
    return files->replies < 0;
}

void crash_files_clear(struct crash_files *files)
{
    VECTOR_FOREACH(file, &files->table)
        free_file(file);
    VECTOR_FREE(&files->table);
    VECTOR_FREE(&files->image_namespaces);
    cleanup_close(&files->replies);
    files->requested = 0;
}
