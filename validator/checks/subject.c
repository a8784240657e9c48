// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/checks/subject.h"

#include <fcntl.h>

#include "lib/file.h"
#include "lib/text.h"
#include "validator/state/snapshots.h"
#include "validator/state/state_directory.h"
#include "validator/state/state_file.h"

// Finds slurm.conf and the path, and whether the one names the other.
static int locate(struct subject *subject, const struct subject_request *request,
                  struct error *error)
{
    const char *conf_path = request->conf_path ? request->conf_path : subject->startup.conf_path;
    const bool needs_conf = request->conf_path || !request->path || request->is_for_rehearsal;
    if (!conf_path && needs_conf)
        return error_set(error, "no slurm.conf was found: give a state directory, or --conf FILE");
    if (conf_path)
        subject->conf = (request->judges_conf || !needs_conf ? conf_read_with_faults : conf_read)(
            conf_path, subject->target.release, error);
    if (!subject->conf && needs_conf)
        return -1;
    if (!request->path && subject->conf->faulty_line &&
        !conf_setting(subject->conf, "StateSaveLocation"))
        return 0;

    subject->path = xstrdup(request->path ? request->path : subject->conf->state_save_location);
    subject->is_live =
        subject->conf && file_is_same(subject->path, subject->conf->state_save_location);
    if (!subject->is_live && !needs_conf)
        conf_free(&subject->conf);
    return 0;
}

// An empty directory may be that of a first start, and StateSaveLocation may hold anything.
static int require_state(const struct subject *subject, struct error *error)
{
    const struct state_contents contents = state_directory_contents(subject->directory);
    if (subject->is_live || contents.has_any || !contents.has_other_files)
        return 0;
    return error_set(error,
                     "%s is not a state directory of slurmctld: it has files, but no job_state, "
                     "node_state or other state file",
                     subject->path);
}

static int open_path(struct subject *subject, struct error *error)
{
    subject->directory = open(subject->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (subject->directory >= 0)
        return require_state(subject, error);
    if (subject->is_live && (errno == ENOENT || errno == ENOTDIR || errno == ELOOP))
        return 0; // check_access() says whether slurmctld can make the directory
    if (errno != ENOTDIR)
        return error_sys(error, "cannot open %s", subject->path);
    struct stat status;
    if (stat(subject->path, &status) < 0)
        return error_sys(error, "cannot open %s", subject->path);
    if (!S_ISREG(status.st_mode))
        return error_set(error, "%s is neither a directory nor a regular file", subject->path);
    subject->lone_kind = state_file_identify(subject->path, error);
    if (subject->lone_kind)
        return 0;
    const struct error why = *error;
    return why.errnum ? -1
                      : error_set(error,
                                  "%s. To read slurmctld's core or log, give it to "
                                  "`slurm-statecheck postmortem` with --core or --log",
                                  why.text);
}

static struct startup_options parse_options(const char *text)
{
    AUTO_FREE char *copy = xstrdup(text);
    VECTOR(char *) words = {0};
    for (char *rest = copy, *word; (word = strsep(&rest, " \t"));)
        if (*word)
            VECTOR_PUSH(&words, word);
    struct startup_options options = startup_parse_options(words.items, words.count);
    options.conf_path = NULL; // it pointed into the copy, and --conf has that job
    VECTOR_FREE(&words);
    return options;
}

// `source` says where the version is from. Damage is damage for a newer release too, so that is
// no reason to stop.
static int set_target(struct subject *subject, const char *version, const char *source,
                      struct error *error)
{
    struct error *why = target_is_too_new(version) ? &subject->unknown_target : error;
    if (target_parse(version, &subject->target, why) == 0)
        return 0;
    error_prefix(why, "%s", source);
    return why == error ? -1 : 0;
}

// Takes the installed slurmctld, its options and its process as those of the start.
static int adopt_this_machine(struct subject *subject, struct error *error)
{
    subject->options = subject->startup.options;
    // A pid file that cannot be tested leaves the controller taken for stopped, which costs only
    // the wait by which races with a running one are ruled out.
    controller_find(subject->conf, &subject->controller, NULL);
    if (subject->target.release || *subject->unknown_target.text || !subject->startup.version)
        return 0;
    return set_target(subject, subject->startup.version, subject->startup.binary, error);
}

// The program that is run decides the target.
static int adopt_program(struct subject *subject, const struct subject_request *request,
                         struct error *error)
{
    struct startup *startup = &subject->startup;
    if (request->program && startup_use_binary(startup, request->program, error) < 0)
        return error_prefix(error, "--slurmctld");
    struct target own;
    if (!startup->version || target_parse(startup->version, &own, NULL) < 0)
        return 0;
    if (request->target && (own.first < subject->target.first || own.last > subject->target.last))
        return error_set(error, "--target is %s, but %s is %s; --slurmctld FILE names another",
                         request->target, startup->binary, startup->version);
    subject->target = own;
    return 0;
}

static void append_option(struct strbuf *words, const char *option, const char *value)
{
    if (!value)
        return;
    strbuf_puts(words, option);
    text_shell_quote(words, value);
}

static char *spell_options(const struct subject_request *request)
{
    struct strbuf words = {0};
    append_option(&words, " --target ", request->target);
    append_option(&words, " --slurmctld-options=", request->slurmctld_options);
    append_option(&words, " --snapshot-dir ", request->snapshot_dir);
    for (size_t i = 0; i < FINDING_COUNT; i++)
        append_option(&words, " --ignore ", request->ignored[i] ? catalog[i].code : NULL);
    return strbuf_take(&words);
}

char *subject_arguments(const struct subject *subject)
{
    struct strbuf words = {0};
    // Always, since a unit or SLURM_CONF may have named a file that the next shell does not.
    append_option(&words, " --conf ", subject->conf ? subject->conf->path : NULL);
    strbuf_puts(&words, subject->options_given ? subject->options_given : "");
    if (subject->path && !subject->is_live)
        append_option(&words, subject->path[0] == '-' ? " ./" : " ", subject->path);
    return strbuf_take(&words);
}

static void ask_slurmdbd(struct subject *subject, const struct subject_request *request)
{
    enum {
        USUAL_TIMEOUT_MS = 30000
    };
    if (!request->asks_slurmdbd || subject->lone_kind || !slurmdbd_is_configured(subject->conf))
        return;
    subject->needs_slurmdbd = !request->is_for_rehearsal;
    slurmdbd_ask(&subject->slurmdbd, subject->conf, subject->startup.binary,
                 request->slurmdbd_timeout_ms ? request->slurmdbd_timeout_ms : USUAL_TIMEOUT_MS);
}

int subject_open(struct subject *subject, const struct subject_request *request,
                 struct error *error)
{
    *subject = SUBJECT_INIT;
    memcpy(subject->ignored, request->ignored, sizeof subject->ignored);
    subject->options_given = spell_options(request);
    if (request->target && set_target(subject, request->target, "--target", error) < 0)
        return -1;
    startup_discover(&subject->startup, "");
    if (request->is_for_rehearsal && adopt_program(subject, request, error) < 0)
        return -1;
    if (locate(subject, request, error) < 0)
        return -1;
    if (!subject->path)
        return adopt_this_machine(subject, error);
    if (open_path(subject, error) < 0)
        return -1;
    subject->is_snapshot = !subject->is_live && snapshots_is_one(subject->path);
    if (subject->is_live && adopt_this_machine(subject, error) < 0)
        return -1;
    if (request->slurmctld_options)
        subject->options = parse_options(request->slurmctld_options);
    subject_find_history(subject, request);
    ask_slurmdbd(subject, request);
    return 0;
}

void subject_close(struct subject *subject)
{
    free(subject->path);
    free(subject->options_given);
    last_save_free(&subject->last_save);
    cleanup_close(&subject->directory);
    slurmdbd_free(&subject->slurmdbd);
    conf_free(&subject->conf);
    startup_free(&subject->startup);
}

int subject_directory(const struct subject *subject)
{
    return subject->lone_kind ? AT_FDCWD : subject->directory;
}

const char *subject_file(const struct subject *subject, const struct state_kind *kind)
{
    if (!subject->lone_kind)
        return kind->name;
    return subject->lone_kind == kind ? subject->path : NULL;
}

struct job_reader *subject_open_jobs(const struct subject *subject, struct saved_jobs *jobs)
{
    const char *name = subject_file(subject, &kind_job_state);
    if (!name || state_file_open(&jobs->file, subject_directory(subject), name, &kind_job_state,
                                 NULL) != OPEN_OK)
        return NULL;
    return job_reader_open(&jobs->reader, &jobs->file, NULL) < 0 ? NULL : &jobs->reader;
}

void saved_jobs_close(struct saved_jobs *jobs)
{
    job_reader_close(&jobs->reader);
    state_file_close(&jobs->file);
}

int64_t subject_file_time(const struct subject *subject, const char *name)
{
    struct stat status;
    return fstatat(subject->directory, name, &status, 0) < 0 ? 0 : status.st_mtime;
}
