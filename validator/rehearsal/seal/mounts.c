// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/rehearsal/seal/mounts.h"

#include <libgen.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/mount.h>
#include <sys/prctl.h>

#include "lib/cleanup.h"
#include "lib/file.h"
#include "validator/rehearsal/seal/read_only.h"

// The view has a /dev of its own, so scratch can be mounted over the host's.
#define STAGING "/dev"

enum {
    MOST_ENTRIES = 20000 // each is a mount, and a namespace may have 100,000
};

struct entry_path {
    char text[PATH_MAX];
};

// mount() takes no descriptors. An empty name is the open file itself.
static struct entry_path path_of(int fd, const char *name)
{
    struct entry_path path;
    if (fd == AT_FDCWD)
        snprintf(path.text, sizeof path.text, "%s", name);
    else
        snprintf(path.text, sizeof path.text, "/proc/self/fd/%d%s%s", fd, *name ? "/" : "", name);
    return path;
}

void mounts_follow_parent(const struct mounts *mounts)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (poll(&(struct pollfd){.fd = mounts->lifeline}, 1, 0) > 0)
        _exit(EXIT_FAILURE);
}

void mounts_act_as_user(const struct mounts *mounts, bool as_user)
{
    setfsgid(as_user ? mounts->user.gid : getegid());
    setfsuid(as_user ? mounts->user.uid : geteuid());
    mounts_follow_parent(mounts);
}

// access() answers for the real user, and without privileges unless that is root.
int mounts_ask_host(const struct mounts *mounts, const char *path, int mode, bool as_root)
{
    const bool changes = !as_root && !mounts->has_one_user;
    if (changes && (setresgid(mounts->user.gid, 0, 0) < 0 || setresuid(mounts->user.uid, 0, 0) < 0))
        return errno;
    const int answer = faccessat(mounts->host_root, path[1] ? path + 1 : ".", mode, 0) ? errno : 0;
    if (changes && (setresuid(0, 0, 0) < 0 || setresgid(0, 0, 0) < 0))
        _exit(EXIT_FAILURE);
    mounts_follow_parent(mounts);
    return answer;
}

bool mounts_is_private(const struct mounts *mounts, dev_t device, ino_t inode)
{
    VECTOR_FOREACH(shadow, &mounts->shadows)
        if (*shadow == inode)
            return false;
    return device == mounts->scratch_device;
}

int mounts_bind(int directory, const char *name, const char *path)
{
    return mount(path_of(directory, name).text, path, NULL, MS_BIND | MS_REC, NULL);
}

int mounts_protect(const char *path)
{
    return mount(NULL, path, NULL, MS_REMOUNT | MS_BIND | MS_RDONLY | MS_NOSUID | MS_NODEV, NULL);
}

// O_PATH and readdir's type ask nothing of an automounter, or of a file server that may be down.
int mounts_add_entry(int from, const char *name, unsigned char type, int to)
{
    AUTO_CLOSE int entry = openat(from, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (entry < 0 || (type == DT_UNKNOWN && fstat(entry, &status) < 0))
        return errno == ENOENT ? 0 : -1;
    if (type == DT_UNKNOWN)
        type = (unsigned char)IFTODT(status.st_mode);
    if (type == DT_SOCK)
        return 0;
    if (type == DT_LNK) {
        char target[PATH_MAX] = "";
        return readlinkat(entry, "", target, sizeof target - 1) < 0 ? -1
                                                                    : symlinkat(target, to, name);
    }
    if ((type == DT_DIR ? mkdirat(to, name, 0755) : mknodat(to, name, S_IFREG | 0644, 0)) < 0)
        return -1;
    if (mounts_bind(entry, "", path_of(to, name).text) == 0)
        return 0;
    return errno == ENOENT ? unlinkat(to, name, type == DT_DIR ? AT_REMOVEDIR : 0) : -1;
}

// Leaves out the names that `to` has already. An entry that cannot be looked at, such as another
// user's FUSE mount, is of no use inside either.
static int add_entries(const char *path, int to)
{
    AUTO_CLOSEDIR DIR *list = opendir(path);
    if (!list)
        return -1;
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(list));) {
        if (++count > MOST_ENTRIES) {
            errno = ENOSPC;
            return -1;
        }
        if (faccessat(to, entry->d_name, F_OK, 0) < 0 &&
            mounts_add_entry(dirfd(list), entry->d_name, entry->d_type, to) < 0 &&
            errno != EACCES && errno != ESTALE && errno != ENOTCONN)
            return -1;
    }
    return 0;
}

static int give_to_user(const struct mounts *mounts, int directory, const char *name)
{
    return fchownat(directory, name, mounts->user.uid, mounts->user.gid,
                    AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW);
}

// The user owns a shadow, since it is the host's directory that decides who may add a name.
static int make_shadow(struct mounts *mounts, mode_t mode)
{
    AUTO_FREE char *name = xasprintf("shadow.%u", mounts->next_name++);
    if (mkdirat(mounts->scratch, name, 0700) < 0)
        return -1;
    AUTO_CLOSE int fd = openat(mounts->scratch, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0 || fchmod(fd, mode) < 0 ||
        give_to_user(mounts, fd, "") < 0)
        return -1;
    VECTOR_PUSH(&mounts->shadows, status.st_ino);
    return TAKE(fd, -1);
}

int mounts_shadow(struct mounts *mounts, const char *path)
{
    AUTO_FREE char *real = realpath(path, NULL);
    struct stat status;
    if (!real || stat(real, &status) < 0)
        return -1;
    if (status.st_dev == mounts->scratch_device)
        return 0;
    // A directory above it may be what the host refuses, and that one speaks for itself.
    const bool is_closed = mounts_ask_host(mounts, real, F_OK, false) == 0 &&
                           mounts_ask_host(mounts, real, X_OK, false) != 0;
    AUTO_CLOSE int shadow = make_shadow(mounts, is_closed ? 0 : 0755);
    return shadow < 0 || add_entries(real, shadow) < 0 ? -1 : mounts_bind(shadow, "", real);
}

static char *parent_of(const char *path)
{
    AUTO_FREE char *copy = xstrdup(path);
    return xstrdup(dirname(copy));
}

// Makes room for a new name, in place of any link that leads nowhere.
static int prepare_name(struct mounts *mounts, const char *path)
{
    AUTO_FREE char *parent = parent_of(path);
    if (mounts_make_directory(mounts, parent) < 0 || mounts_shadow(mounts, parent) < 0)
        return -1;
    return unlink(path) < 0 && errno != ENOENT ? -1 : 0;
}

int mounts_make_directory(struct mounts *mounts, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0)
        return 0;
    if (errno != ENOENT || prepare_name(mounts, path) < 0 || mkdir(path, 0755) < 0)
        return -1;
    return give_to_user(mounts, AT_FDCWD, path);
}

int mounts_open_way(struct mounts *mounts, const char *path)
{
    AUTO_FREE char *way = xstrdup(path);
    for (char *slash = way; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        AUTO_FREE char *real = realpath(way, NULL);
        struct stat status;
        if (real && stat(real, &status) == 0 && !(status.st_mode & S_IXOTH) &&
            mounts_ask_host(mounts, real, X_OK, false) == EACCES &&
            (mounts_shadow(mounts, real) < 0 || chmod(real, 0755) < 0))
            return -1;
    }
    return 0;
}

int mounts_place(struct mounts *mounts, int directory, const char *name, const char *path)
{
    struct stat status;
    if (stat(path, &status) < 0 &&
        (errno != ENOENT || prepare_name(mounts, path) < 0 || mknod(path, S_IFREG | 0600, 0) < 0))
        return -1;
    return mounts_bind(directory, name, path);
}

int mounts_replace_file(struct mounts *mounts, const char *path)
{
    AUTO_FREE char *name = xasprintf("file.%u", mounts->next_name++);
    AUTO_CLOSE int fd =
        openat(mounts->scratch, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (fd < 0 || give_to_user(mounts, fd, "") < 0 || mounts_place(mounts, fd, "", path) < 0)
        return -1;
    return TAKE(fd, -1);
}

int mounts_write_file(struct mounts *mounts, const char *path, const char *text)
{
    AUTO_CLOSE int fd = mounts_replace_file(mounts, path);
    return fd < 0 ? -1 : file_write_all(fd, text, strlen(text));
}

static int build_dev(const struct mounts *mounts, int host_dev, int root)
{
    static const char *const kept[] = {"null", "zero", "full", "random", "urandom", "shm"};
    static const char *const links[][2] = {
        {"fd", "/proc/self/fd"},
        {"stdin", "fd/0"},
        {"stdout", "fd/1"},
        {"stderr", "fd/2"},
    };
    const char *own = MOUNTS_PRIVATE + 1;
    if (mkdirat(root, "dev", 0755) < 0 || mkdirat(root, own, 0755) < 0 ||
        give_to_user(mounts, root, own) < 0)
        return -1;
    AUTO_CLOSE int dev = openat(root, "dev", O_PATH | O_CLOEXEC);
    for (size_t i = 0; i < ARRAY_SIZE(kept); i++)
        if (mounts_add_entry(host_dev, kept[i], DT_UNKNOWN, dev) < 0)
            return -1;
    for (size_t i = 0; i < ARRAY_SIZE(links); i++)
        if (symlinkat(links[i][1], dev, links[i][0]) < 0)
            return -1;
    return 0;
}

static int build_proc(int root)
{
    if (mkdirat(root, "proc", 0555) < 0)
        return -1;
    return mount("proc", path_of(root, "proc").text, "proc",
                 MS_RDONLY | MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL);
}

int mounts_build(struct mounts *mounts, uint64_t scratch_size, struct error *error)
{
    umask(022);
    if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0)
        return error_sys(error, "cannot separate the seal's mounts from the host's");
    if (read_only_make_all(error) < 0)
        return -1;

    AUTO_CLOSE int host_dev = open("/dev", O_PATH | O_CLOEXEC);
    AUTO_FREE char *options = xasprintf("size=%ju,nr_inodes=0,mode=755", (uintmax_t)scratch_size);
    struct stat status;
    if (mount("scratch", STAGING, "tmpfs", MS_NOSUID | MS_NODEV, options) < 0 ||
        (mounts->scratch = open(STAGING, O_RDONLY | O_CLOEXEC)) < 0 ||
        fstat(mounts->scratch, &status) < 0)
        return error_sys(error, "cannot mount a scratch directory");
    mounts->scratch_device = status.st_dev;

    AUTO_CLOSE int root = make_shadow(mounts, 0755);
    if (root < 0 || build_dev(mounts, host_dev, root) < 0)
        return error_sys(error, "cannot make the seal's /dev");
    if (build_proc(root) < 0)
        return error_sys(error, "cannot mount the seal's /proc");
    if (add_entries("/", root) < 0 || fchdir(root) < 0 || chroot(".") < 0)
        return error_sys(error, "cannot make the seal's root directory");
    return 0;
}
