// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/postmortem/core_find.h"

#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <string.h>
#include <sys/resource.h>

#include "lib/child.h"
#include "lib/cleanup.h"
#include "lib/debug/core_pattern.h"
#include "lib/file.h"
#include "lib/number.h"
#include "lib/user.h"

enum {
    JOURNAL_TIMEOUT_MS = 30000,
    UNPACK_TIMEOUT_MS = 600000,
};

struct search {
    struct found_core *best;
    uid_t slurm_user;
    struct strbuf *places;
};

bool core_is_of_slurmctld(const struct loaded_core *core)
{
    const char *slash = strrchr(core->executable.path, '/');
    return slash && strstr(slash, "slurmctld");
}

void found_core_free(struct found_core *found)
{
    cleanup_close(&found->fd);
    free(TAKE(found->name, NULL));
}

int core_open(struct found_core *found, const char *path, struct error *error)
{
    struct stat status;
    found->fd = file_open_regular(AT_FDCWD, path, 0, &status, error);
    if (found->fd < 0)
        return -1;
    found->name = xstrdup(path);
    found->time = status.st_mtime;
    return 0;
}

// Anyone can write to /var/tmp, and a planted core must not turn an admin against a job.
static void consider(struct search *search, const char *path)
{
    struct stat status;
    AUTO(core_load_free) struct loaded_core core = {0};
    AUTO_CLOSE int fd = file_open_regular(AT_FDCWD, path, O_NOFOLLOW, &status, NULL);
    if (fd < 0 || status.st_mtime <= search->best->time ||
        (status.st_uid && status.st_uid != search->slurm_user && status.st_uid != geteuid()) ||
        !core_load(&core, fd, machine_native()) || !core_is_of_slurmctld(&core))
        return;
    found_core_free(search->best);
    *search->best = (struct found_core){TAKE(fd, -1), xstrdup(path), status.st_mtime};
}

static void consider_matches(struct search *search, const char *directory, const char *pattern)
{
    AUTO_STRBUF struct strbuf whole = {0};
    for (const char *c = directory; *c; c++)
        strbuf_printf(&whole, "%s%c", strchr("*?[\\", *c) ? "\\" : "", *c);
    strbuf_printf(&whole, "%s%s", *directory ? "/" : "", pattern);
    glob_t matches = {0};
    glob(whole.data, 0, NULL, &matches);
    for (size_t i = 0; i < matches.gl_pathc; i++)
        consider(search, matches.gl_pathv[i]);
    globfree(&matches);
}

static void note_place(struct search *search, const char *place)
{
    strbuf_separate(search->places, ", ");
    strbuf_puts(search->places, place);
}

static void search_directory(struct search *search, const char *directory, const char *pattern)
{
    if (!directory)
        return;
    note_place(search, directory);
    consider_matches(search, directory, "core*");
    if (pattern && pattern[0] != '/')
        consider_matches(search, directory, pattern);
}

static int write_to(void *context, struct error *error)
{
    return dup2(*(const int *)context, STDOUT_FILENO) < 0 ? error_sys(error, "dup2") : 0;
}

// The copy has no name, since a core holds every job's environment.
static void ask_systemd(struct search *search, const char *binary)
{
    AUTO_FREE char *program = binary ? realpath(binary, NULL) : NULL;
    if (!program)
        return;
    note_place(search, "coredumpctl");
    AUTO_FREE char *match = xasprintf("COREDUMP_EXE=%s", program);
    AUTO_STRBUF struct strbuf entry = {0};
    child_run_program((const char *const[]){"journalctl", "--quiet", "--no-pager", "--lines=1",
                                            "--output=short-unix", match, NULL},
                      JOURNAL_TIMEOUT_MS, &entry);
    uint64_t time;
    if (!number_scan(&(const char *){strbuf_text(&entry)}, INT64_MAX, &time) ||
        (int64_t)time <= search->best->time)
        return;
    AUTO_CLOSE int copy = open("/var/tmp", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    const struct child_plan plan = {
        .function = write_to,
        .context = &copy,
        .argv = (const char *const[]){"coredumpctl", "--quiet", "dump", match, NULL},
        .timeout_ms = UNPACK_TIMEOUT_MS};
    AUTO_CHILD struct child child = CHILD_INIT;
    if (copy < 0 || child_run(&child, &plan, NULL) != 0) {
        strbuf_puts(search->places, " (which lists a core, but could not unpack it to /var/tmp)");
        return;
    }
    found_core_free(search->best);
    *search->best = (struct found_core){TAKE(copy, -1), xstrdup("coredumpctl"), (int64_t)time};
}

void core_find(struct found_core *found, const struct subject *subject, const char *log_path,
               struct strbuf *places)
{
    struct search search = {.best = found, .places = places};
    if (subject->conf)
        user_parse(subject->conf->slurm_user, &search.slurm_user, NULL);
    const struct core_pattern setting = core_pattern_read();
    const struct core_values unknown = {-1, -1, -1, -1, -1, -1, -1, -1, .limit = RLIM_INFINITY};
    AUTO_FREE char *pattern = core_pattern_destination(&setting) == CORE_TO_FILE
                                  ? core_pattern_expand(&setting, &unknown)
                                  : NULL;
    AUTO_FREE char *log = xstrdup(log_path);
    search_directory(&search, log ? dirname(log) : NULL, pattern);
    search_directory(&search, subject->lone_kind ? NULL : subject->path, pattern);
    // This machine's cores have nothing to do with a copy of some state.
    if (!subject->is_live)
        return;
    search_directory(&search, "/var/tmp", pattern);
    if (pattern && pattern[0] == '/') {
        note_place(&search, pattern);
        consider_matches(&search, "", pattern);
    }
    if (core_pattern_destination(&setting) == CORE_TO_SYSTEMD)
        ask_systemd(&search, subject->startup.binary);
}
