// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/site/controller.h"

#include <string.h>
#include <strings.h>
#include <time.h>

#include "lib/file.h"
#include "lib/number.h"
#include "lib/slurm/hostlist.h"
#include "lib/text.h"
#include "lib/user.h"
#include "validator/site/binary.h"
#include "validator/site/startup.h"

enum {
    MAX_PROC_FILE = 64 << 10
};

// Slurm's own test is the lock: the file outlives a crash.
static int test_lock(const char *pid_file, struct controller *controller, struct error *error)
{
    AUTO_CLOSE int fd = open(pid_file, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT || errno == ENOTDIR ? 0 : error_sys(error, "%s", pid_file);
    // Asking for a read lock finds only writers: any user could hold a read lock.
    struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
    if (fcntl(fd, F_GETLK, &lock) < 0)
        return error_sys(error, "%s: cannot test its lock", pid_file);
    struct stat status;
    if (lock.l_type != F_UNLCK)
        *controller = (struct controller){true, MAX(lock.l_pid, 0),
                                          fstat(fd, &status) == 0 ? status.st_mtime : 0};
    return 0;
}

// A file of NUL-ended strings under /proc/PID.
struct strings {
    char bytes[MAX_PROC_FILE];
    VECTOR(char *) list;
};

static void free_strings(struct strings **strings)
{
    VECTOR_FREE(&(*strings)->list);
    free(*strings);
}

static struct strings *read_strings(int process, const char *name)
{
    struct strings *strings = xcalloc(1, sizeof(*strings));
    AUTO_CLOSE int fd = openat(process, name, O_RDONLY | O_CLOEXEC);
    const ssize_t length = fd < 0 ? 0 : file_pread_all(fd, strings->bytes, MAX_PROC_FILE - 1, 0);
    for (char *item = strings->bytes; item < strings->bytes + length; item += strlen(item) + 1)
        VECTOR_PUSH(&strings->list, item);
    return strings;
}

// Unlike cmdline, comm can be read without waiting for a process that hangs.
static bool is_named_slurmctld(int process)
{
    char name[32] = "";
    AUTO_CLOSE int fd = openat(process, "comm", O_RDONLY | O_CLOEXEC);
    return fd >= 0 && read(fd, name, sizeof(name) - 1) > 0 && text_starts_with(name, "slurmctld");
}

// A controller that names no slurm.conf, or one that cannot be read, is taken to be ours.
static bool uses_other_state(const char *its_path, const struct conf *conf)
{
    AUTO_CONF struct conf *its = its_path ? conf_read(its_path, RELEASE_NONE, NULL) : NULL;
    return its && strcmp(its->state_save_location, conf->state_save_location) != 0;
}

// What a slurmctld process was started with.
struct invocation {
    struct strings *words;
    struct strings *environment;
    struct startup_options options; // its conf_path is -f, else SLURM_CONF, else null
};

static void invocation_free(struct invocation *invocation)
{
    if (!invocation->words)
        return;
    free_strings(&invocation->words);
    free_strings(&invocation->environment);
}

// False for any other process, and for one of a user other than root and `slurm_user`.
static bool read_invocation(int process, uid_t slurm_user, struct invocation *invocation)
{
    struct stat status;
    if (!is_named_slurmctld(process) || fstat(process, &status) < 0 ||
        (status.st_uid != 0 && status.st_uid != slurm_user))
        return false;
    const struct strings *words = invocation->words = read_strings(process, "cmdline");
    invocation->environment = read_strings(process, "environ");
    invocation->options = startup_parse_options(words->list.items, words->list.count);
    VECTOR_FOREACH(variable, &invocation->environment->list)
        if (!invocation->options.conf_path && text_starts_with(*variable, "SLURM_CONF="))
            invocation->options.conf_path = strchr(*variable, '=') + 1;
    return true;
}

static bool is_systemd_controller(int process, const struct conf *conf)
{
    uid_t slurm_user = 0;
    if (!is_named_slurmctld(process))
        return false;
    user_parse(conf->slurm_user, &slurm_user, NULL);
    AUTO(invocation_free) struct invocation invocation = {0};
    return read_invocation(process, slurm_user, &invocation) && invocation.options.under_systemd &&
           !uses_other_state(invocation.options.conf_path, conf);
}

// The path by which this process reaches the file that another one knows as `path`.
static char *path_as_seen_by(pid_t pid, const char *path)
{
    return xasprintf("/proc/%d/%s/%s", (int)pid, *path == '/' ? "root" : "cwd", path);
}

static bool saves_state_in(int process, pid_t pid, const struct stat *directory)
{
    AUTO(invocation_free) struct invocation invocation = {0};
    if (!read_invocation(process, directory->st_uid, &invocation))
        return false;
    const char *named = invocation.options.conf_path;
    AUTO_FREE char *conf_path = path_as_seen_by(pid, named ? named : "/etc/slurm/slurm.conf");
    AUTO_CONF struct conf *conf = conf_read(conf_path, RELEASE_NONE, NULL);
    AUTO_FREE char *state = conf ? path_as_seen_by(pid, conf->state_save_location) : NULL;
    struct stat its;
    return state && stat(state, &its) == 0 && its.st_dev == directory->st_dev &&
           its.st_ino == directory->st_ino;
}

// Field 22 of stat, in ticks since boot. The fields are counted from the end of the second, the
// name.
static int64_t start_time(int process)
{
    AUTO(free_strings) struct strings *stat = read_strings(process, "stat");
    const char *field = strrchr(stat->bytes, ')');
    for (int number = 2; field && number < 22; number++)
        field = strchr(field + 1, ' ');
    struct timespec uptime;
    if (!field || clock_gettime(CLOCK_BOOTTIME, &uptime) < 0)
        return 0;
    return time(NULL) - uptime.tv_sec + strtoll(field, NULL, 10) / sysconf(_SC_CLK_TCK);
}

// Opens the next process's directory in /proc. Returns -1 after the last.
static int open_next_process(DIR *proc, pid_t *pid)
{
    for (const struct dirent *entry; proc && (entry = readdir(proc));) {
        uint64_t number;
        if (!number_parse(entry->d_name, INT_MAX, &number))
            continue;
        *pid = (pid_t)number;
        const int process = openat(dirfd(proc), entry->d_name, O_PATH | O_CLOEXEC);
        if (process >= 0)
            return process;
    }
    return -1;
}

static void search_processes(const struct conf *conf, struct controller *controller)
{
    AUTO_CLOSEDIR DIR *proc = opendir("/proc");
    for (pid_t pid; !controller->running;) {
        AUTO_CLOSE int process = open_next_process(proc, &pid);
        if (process < 0)
            return;
        if (is_systemd_controller(process, conf))
            *controller = (struct controller){true, pid, start_time(process)};
    }
}

pid_t controller_find_by_state(int state_directory)
{
    struct stat directory;
    AUTO_CLOSEDIR DIR *proc = fstat(state_directory, &directory) < 0 ? NULL : opendir("/proc");
    for (pid_t pid;;) {
        AUTO_CLOSE int process = open_next_process(proc, &pid);
        if (process < 0)
            return 0;
        if (saves_state_in(process, pid, &directory))
            return pid;
    }
}

int controller_find(const struct conf *conf, struct controller *controller, struct error *error)
{
    *controller = (struct controller){0};
    const int result = test_lock(conf->pid_file, controller, error);
    search_processes(conf, controller);
    return controller->running ? 0 : result;
}

char *controller_version(const struct controller *controller)
{
    AUTO_FREE char *path = xasprintf("/proc/%d/exe", (int)controller->pid);
    return controller->pid ? binary_embedded_version(path, NULL) : NULL;
}

int controller_index(const struct conf *conf)
{
    char full[HOST_NAME_MAX + 1] = "";
    gethostname(full, sizeof(full) - 1);
    AUTO_FREE char *brief = xstrndup(full, strcspn(full, "."));
    // A line may list the hosts that share one address.
    VECTOR_FOREACH(controller, &conf->controllers)
        if (!strcasecmp(controller->host, "localhost") ||
            hostlist_contains(controller->host, brief) || hostlist_contains(controller->host, full))
            return (int)(controller - conf->controllers.items);
    return -1;
}
