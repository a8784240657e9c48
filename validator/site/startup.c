// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/site/startup.h"

#include <string.h>

#include "lib/file.h"
#include "lib/text.h"
#include "validator/site/binary.h"
#include "validator/site/unit.h"

// cron's PATH has no sbin.
#define DAEMON_PATH "/usr/local/sbin:/usr/sbin:/sbin"

static const char *const usual_confs[] = {
    "/etc/slurm/slurm.conf",      "/etc/slurm-llnl/slurm.conf",
    "/usr/local/etc/slurm.conf",  "/etc/slurm.conf",
    "/run/slurm/conf/slurm.conf", // the copy that a configless slurmd keeps
};

struct startup_options startup_parse_options(char *const *words, size_t count)
{
    struct startup_options options = {0};
    for (size_t i = 0; i < count; i++) {
        options.under_systemd |= !strcmp(words[i], "--systemd");
        if (words[i][0] != '-' || words[i][1] == '-')
            continue;
        const char *letter = words[i] + 1;
        for (; *letter && !strchr("fLn", *letter); letter++) {
            options.ignore_errors |= *letter == 'i';
            if (*letter == 'c')
                options.recovery = RECOVER_NOTHING;
            else if (*letter == 'r')
                options.recovery = RECOVER_JOBS;
            else if (*letter == 'R')
                options.recovery = RECOVER_EVERYTHING;
        }
        if (!*letter || (!letter[1] && i + 1 == count))
            continue;
        const char *argument = letter[1] ? letter + 1 : words[++i];
        if (*letter == 'f')
            options.conf_path = argument;
    }
    return options;
}

// Where slurmctld stands in a command, which may start with a launcher such as numactl.
static size_t program_index(const unit_words *command)
{
    for (size_t i = 0; i < command->count; i++)
        if (text_starts_with(basename(command->items[i]), "slurmctld"))
            return i;
    return 0;
}

static void try_binary(struct startup *startup, const char *path)
{
    if (startup->binary || path[0] != '/' || access(path, F_OK) != 0)
        return;
    startup->version = binary_version(path, &startup->why_absent);
    if (startup->version) {
        startup->binary = xstrdup(path);
        startup->why_absent = (struct error){0};
    }
}

static void try_directories(struct startup *startup, const char *list)
{
    AUTO_FREE char *copy = xstrdup(list);
    for (char *rest = copy, *directory; (directory = strsep(&rest, ":"));) {
        AUTO_FREE char *path = xasprintf("%s/slurmctld", directory);
        if (*directory)
            try_binary(startup, path);
    }
}

static bool is_booted_by_systemd(const char *root)
{
    AUTO_FREE char *mark = xasprintf("%s/run/systemd/system", root);
    return access(mark, F_OK) == 0;
}

// A package's unit on a machine that systemd does not run says less than PATH does.
static void find_binary(struct startup *startup, const struct unit *unit, const char *program,
                        const char *root)
{
    if (unit->customized || is_booted_by_systemd(root))
        try_binary(startup, program);
    try_directories(startup, getenv("PATH"));
    try_binary(startup, program);
    try_directories(startup, DAEMON_PATH);
}

static void try_conf(struct startup *startup, const char *prefix, const char *rest)
{
    AUTO_FREE char *path = xasprintf("%s%s", prefix, rest);
    if (!startup->conf_path && (access(path, F_OK) == 0 || errno == EACCES))
        startup->conf_path = TAKE(path, NULL);
}

// The path that is compiled into Slurm is in its library, so it is inferred instead.
static void find_default_conf(struct startup *startup, const struct unit *unit, const char *root)
{
    const char *const in_prefix = "/sbin/slurmctld";
    if (unit->required_conf)
        try_conf(startup, root, unit->required_conf);
    if (startup->binary && text_ends_with(startup->binary, in_prefix)) {
        AUTO_FREE char *prefix =
            xstrndup(startup->binary, strlen(startup->binary) - strlen(in_prefix));
        try_conf(startup, prefix, "/etc/slurm.conf");
    }
    for (size_t i = 0; i < ARRAY_SIZE(usual_confs); i++)
        try_conf(startup, root, usual_confs[i]);
}

static void find_conf(struct startup *startup, const struct unit *unit, const char *root)
{
    const char *named[] = {startup->options.conf_path, getenv("SLURM_CONF"), unit->slurm_conf};
    for (size_t i = 0; i < ARRAY_SIZE(named) && !startup->conf_path; i++)
        if (named[i] && *named[i])
            startup->conf_path = xstrdup(named[i]);
    if (!startup->conf_path)
        find_default_conf(startup, unit, root);
    if (startup->options.conf_path)
        startup->options.conf_path = startup->conf_path; // the unit's copy is about to go
}

void startup_discover(struct startup *startup, const char *root)
{
    *startup = (struct startup){0};
    AUTO(unit_free) struct unit unit;
    unit_read(&unit, root);

    const char *program = "";
    if (unit.command.count) {
        const size_t index = program_index(&unit.command);
        program = unit.command.items[index];
        startup->options =
            startup_parse_options(unit.command.items + index + 1, unit.command.count - index - 1);
        for (size_t i = index + 1; i < unit.command.count; i++)
            VECTOR_PUSH(&startup->arguments, xstrdup(unit.command.items[i]));
    }
    startup->uses_unit = unit.has_site_file || is_booted_by_systemd(root);
    startup->user = TAKE(unit.user, NULL);
    startup->environment = TAKE(unit.environment, (unit_words){0});
    find_binary(startup, &unit, program, root);
    find_conf(startup, &unit, root);
}

int startup_use_binary(struct startup *startup, const char *path, struct error *error)
{
    struct stat status;
    AUTO_CLOSE int fd = file_open_regular(AT_FDCWD, path, 0, &status, error);
    if (fd < 0)
        return -1;
    if (access(path, X_OK) < 0)
        return error_sys(error, "cannot run %s", path);
    free(startup->binary);
    free(startup->version);
    startup->binary = xstrdup(path);
    startup->version = binary_embedded_version(path, NULL);
    startup->is_binary_given = true;
    return 0;
}

void startup_free(struct startup *startup)
{
    free(startup->user);
    unit_words_free(&startup->arguments);
    unit_words_free(&startup->environment);
    free(startup->binary);
    free(startup->version);
    free(startup->conf_path);
    *startup = (struct startup){0};
}
