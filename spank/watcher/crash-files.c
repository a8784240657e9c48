// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/watcher/crash-files.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "lib/timestamp.h"
#include "spank/protocol/channel.h"
#include "spank/watcher/environment.h"
#include "spank/watcher/mounts.h"

#define MOST_PINS 2048
#define OPEN_SECONDS 3
#define PIN_FLAGS (O_PATH | O_CLOEXEC)

static bool is_same(const struct pin *a, const struct pin *b)
{
    return a->inode == b->inode && a->device == b->device && a->is_command == b->is_command &&
           a->place.mount_namespace == b->place.mount_namespace && strcmp(a->path, b->path) == 0;
}

static void free_pin(struct pin *pin)
{
    free(pin->path);
    free(pin->inner_path);
    cleanup_close(&pin->fd);
}

size_t pins_add(struct pins *pins, struct pin pin)
{
    pin.fd = -1;
    size_t index = 0;
    while (index < pins->table.count && !is_same(&pins->table.items[index], &pin))
        index++;
    if (index < pins->table.count || index == MOST_PINS) {
        free_pin(&pin);
        return index == MOST_PINS ? PIN_NONE : index;
    }
    VECTOR_PUSH(&pins->table, pin);
    return index;
}

bool pins_have_spare_room(const struct pins *pins)
{
    return pins->table.count < MOST_PINS / 4;
}

// Overlay and btrfs show other device and inode numbers than the kernel keeps, so a file on another
// device is believed unless the place is a guess.
static int open_checked(const struct pin *pin, int directory, const char *path, bool is_guess)
{
    AUTO_CLOSE int fd = openat(directory, path, PIN_FLAGS);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0)
        return -1;
    const bool is_it = status.st_dev == pin->device ? status.st_ino == pin->inode : !is_guess;
    return is_it ? TAKE(fd, -1) : -1;
}

static bool is_root_of(int fd, const struct pin_place *place)
{
    struct stat status;
    return fd >= 0 && fstat(fd, &status) == 0 && status.st_ino == place->root_inode;
}

static int open_root_through(uint32_t pid, const struct pin_place *place)
{
    AUTO_FREE char *namespace = xasprintf("/proc/%u/ns/mnt", pid);
    AUTO_FREE char *root = xasprintf("/proc/%u/root", pid);
    struct stat status;
    if (stat(namespace, &status) < 0 || status.st_ino != place->mount_namespace)
        return -1;
    AUTO_CLOSE int fd = open(root, PIN_FLAGS);
    return is_root_of(fd, place) ? TAKE(fd, -1) : -1;
}

// The process itself has usually gone, but its parent may share its root, or the tasks may.
static int open_root(const struct pin_place *place, const struct launch *launch)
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
static int open_through_host(const struct pin *pin)
{
    VECTOR_FOREACH(mount, mounts_all()) {
        AUTO_FREE char *path =
            mount->device == pin->device ? mounts_locate(mount, pin->inner_path) : NULL;
        const int fd = path ? open_checked(pin, AT_FDCWD, path, true) : -1;
        if (fd >= 0)
            return fd;
    }
    return -1;
}

static int open_contained(const struct pin *pin, const struct launch *launch)
{
    AUTO_CLOSE int root = open_root(&pin->place, launch);
    if (strcmp(pin->path, "/") == 0)
        return TAKE(root, -1);
    int fd = pin->inner_path ? open_through_host(pin) : -1;
    if (fd < 0 && root >= 0)
        fd = open_checked(pin, root, pin->path + 1, false);
    return fd >= 0 ? fd : open_checked(pin, AT_FDCWD, pin->path, true);
}

static int open_command(const char *name, const struct launch *launch)
{
    AUTO_CLOSE int directory = open(strbuf_text(&launch->directory), PIN_FLAGS);
    AUTO_FREE char *list =
        xstrdup(strchr(name, '/') ? "" : environment_get(&launch->environment, "PATH"));
    for (char *rest = list; rest && *rest;) {
        AUTO_FREE char *path = xasprintf("%s/%s", strsep(&rest, ":"), name);
        if (faccessat(directory, path, X_OK, 0) == 0)
            return openat(directory, path, PIN_FLAGS);
    }
    return openat(directory, name, PIN_FLAGS);
}

static int open_pin(const struct pin *pin, const struct launch *launch)
{
    if (pin->is_command)
        return open_command(pin->path, launch);
    if (pin->is_deleted || pin->path[0] != '/')
        return -1;
    return pin->place.mount_namespace ? open_contained(pin, launch)
                                      : open_checked(pin, AT_FDCWD, pin->path, false);
}

struct request {
    const struct pins *pins;
    int replies;
};

// Each reply's type is the pin's index, and its body the whole path of a command.
static int open_requested(void *context, struct error *error)
{
    (void)error;
    const struct request *request = context;
    const struct pins *pins = request->pins;
    // It may get stuck, and is about to be the user's: it keeps nothing else of the watcher's.
    struct launch launch = *pins->launch;
    launch.root = dup2(launch.root, STDIN_FILENO);
    const int replies = dup2(request->replies, STDOUT_FILENO);
    helper_close_from(CHANNEL_FD);
    helper_become(pins->account);
    for (size_t i = pins->requested; i < pins->table.count; i++) {
        AUTO_CLOSE int fd = open_pin(&pins->table.items[i], &launch);
        AUTO_FREE char *link = xasprintf("/proc/self/fd/%d", fd);
        char path[PATH_MAX];
        const ssize_t length =
            pins->table.items[i].is_command ? readlink(link, path, sizeof path) : 0;
        if (fd >= 0)
            channel_send_fds(replies, (uint32_t)i, path, (size_t)MAX(length, 0), &fd, 1);
    }
    return 0;
}

static void request(struct pins *pins)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0) {
        helper_call("the opener of files", open_requested, &(struct request){pins, ends[1]},
                    OPEN_SECONDS);
        close(ends[1]);
        pins->replies = ends[0];
        pins->deadline = timestamp_monotonic_ms() + OPEN_SECONDS * 1000L;
    }
    pins->requested = pins->table.count;
}

static void receive(struct pins *pins)
{
    char path[PATH_MAX];
    struct message reply;
    int received;
    while ((received = channel_receive(pins->replies, &reply, path, sizeof path)) > 0) {
        if (reply.fd_count != 1 || reply.type >= pins->table.count)
            continue;
        struct pin *pin = &pins->table.items[reply.type];
        pin->fd = reply.fds[0];
        if (reply.length) {
            free(pin->path);
            pin->path = xstrndup(path, reply.length);
        }
    }
    if (received < 0 || timestamp_monotonic_ms() >= pins->deadline)
        cleanup_close(&pins->replies);
}

bool pins_advance(struct pins *pins)
{
    if (pins->replies >= 0)
        receive(pins);
    if (pins->replies < 0 && pins->requested < pins->table.count)
        request(pins);
    return pins->replies < 0;
}

void pins_clear(struct pins *pins)
{
    VECTOR_FOREACH(pin, &pins->table)
        free_pin(pin);
    VECTOR_FREE(&pins->table);
    cleanup_close(&pins->replies);
    pins->requested = 0;
}
