// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/rehearsal/launch.h"

#include <string.h>

#include "lib/text.h"
#include "validator/site/munge.h"

#define SERVICE_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

enum {
    INVENTED_ID = 65530
};

// Links stay as they are: slurmctld looks for its other files beside the name that it is given.
char *launch_absolute_path(const char *path)
{
    AUTO_FREE char *here = path[0] == '/' ? NULL : get_current_dir_name();
    return here ? xasprintf("%s/%s", here, path) : xstrdup(path);
}

char *launch_path(const struct launch *launch, const char *path)
{
    return path[0] == '/' ? xstrdup(path) : xasprintf("%s/%s", launch->directory, path);
}

// A standby reads the state only when it takes over, so it is the primary's start that is tried.
static void choose_host(struct launch *launch)
{
    const struct conf *conf = launch->conf;
    if (!conf || !conf->controllers.count)
        return;
    const int index = controller_index(conf);
    const char *primary = conf->controllers.items[0].host;
    launch->is_elsewhere = index < 0 && !launch->subject->is_live;
    if (index > 0 || launch->is_elsewhere)
        launch->hostname = xstrndup(primary, strcspn(primary, ","));
    else if (launch->subject->is_live)
        launch->taken_port = ports_find_taken(conf);
}

// If a user is unknown here, slurmctld is to say so itself.
static int choose_user(struct launch *launch, struct error *error)
{
    const char *unit_user = launch->is_elsewhere ? NULL : launch->subject->startup.user;
    if (unit_user && account_find(unit_user, &launch->user, error) < 0)
        return error_prefix(error, "User= in slurmctld's unit");
    launch->starts_as_root = !unit_user || launch->user.uid == 0;
    // With no SlurmctldHost, as in an empty file, slurmctld stops before the user matters.
    const bool reaches_user = launch->conf && launch->conf->controllers.count;
    const char *name = reaches_user ? launch->conf->slurm_user : NULL;
    if (launch->starts_as_root && (!name || account_find(name, &launch->user, NULL) < 0)) {
        launch->is_user_invented = launch->is_elsewhere;
        launch->user = launch->is_elsewhere ? (struct account){name, INVENTED_ID, INVENTED_ID}
                                            : (struct account){"root", geteuid(), getegid()};
    }
    if (launch->subject->is_live && !account_is_within_reach(&launch->user))
        return error_set(error, "only root%s%s can rehearse on the live state",
                         launch->user.uid ? " or " : "", launch->user.uid ? launch->user.name : "");
    return 0;
}

static char *find_munged(void)
{
    AUTO_FREE char *list = xasprintf(SERVICE_PATH ":%s", getenv("PATH") ? getenv("PATH") : "");
    for (char *rest = list, *directory; (directory = strsep(&rest, ":"));) {
        AUTO_FREE char *path = xasprintf("%s/munged", directory);
        if (path[0] == '/' && access(path, X_OK) == 0)
            return TAKE(path, NULL);
    }
    return NULL;
}

// The seal has a munged of its own, with another key, exactly if the site's would answer.
static int choose_munge(struct launch *launch, struct error *error)
{
    const struct conf *conf = launch->conf;
    const bool is_needed = !conf || !strcmp(conf_plugin(conf, "AuthType", "munge"), "munge") ||
                           strstr(conf_value(conf, "AuthAltTypes", ""), "munge");
    const bool signs_jobs = conf && !strcmp(conf_plugin(conf, "CredType", "munge"), "munge");
    if (!is_needed && !signs_jobs)
        return 0;
    struct error why;
    const enum munge_health health =
        launch->subject->is_live ? munge_try(conf, &launch->user, &why) : MUNGE_NOT_TRIED;
    if (health == MUNGE_FAILS || health == MUNGE_IS_SILENT) {
        launch->lacks_munge = is_needed;
        return 0;
    }
    launch->munge_socket = munge_socket(conf);
    launch->munged = find_munged();
    if (!launch->munged && is_needed)
        return error_set(error, "munged is not installed, and the seal needs one of its own");
    return 0;
}

static void add_word(unit_words *words, const char *word)
{
    VECTOR_PUSH(words, xstrdup(word));
}

// The last -f wins. -v makes the log say how far it got, whatever SlurmctldDebug is.
static void choose_arguments(struct launch *launch, const char *given)
{
    unit_words *words = &launch->arguments;
    add_word(words, launch->program);
    AUTO_FREE char *copy = xstrdup(given);
    for (char *rest = copy, *word; (word = strsep(&rest, " \t"));)
        if (*word)
            add_word(words, word);
    // A package's unit is for its own release, and an older slurmctld comes with another.
    const enum release release = launch->subject->target.release;
    const bool lacks_s = release && release < WORK_DIRECTORY_OPTION_SINCE;
    if (!given && !launch->is_elsewhere)
        VECTOR_FOREACH(word, &launch->subject->startup.arguments)
            if (!lacks_s || !*word || strcmp(*word, "-s") != 0)
                add_word(words, *word);
    if (!startup_parse_options(words->items + 1, words->count - 1).under_systemd)
        add_word(words, "-D");
    add_word(words, "-v");
    add_word(words, "-f");
    add_word(words, launch->conf_path);
    add_word(words, NULL);
}

static const char *variable(const unit_words *environment, const char *prefix)
{
    VECTOR_FOREACH(assignment, environment)
        if (text_starts_with(*assignment, prefix))
            return *assignment + strlen(prefix);
    return NULL;
}

// Takes the assignment over. The first of a name counts.
static void add_variable(unit_words *environment, char *assignment)
{
    AUTO_FREE char *prefix = xstrndup(assignment, strcspn(assignment, "=") + 1);
    if (variable(environment, prefix))
        free(assignment);
    else
        VECTOR_PUSH(environment, assignment);
}

static void put_libraries_first(unit_words *environment, const char *directories)
{
    const char *prefix = "LD_LIBRARY_PATH=";
    VECTOR_FOREACH(assignment, environment) {
        if (text_starts_with(*assignment, prefix)) {
            AUTO_FREE char *old = *assignment;
            *assignment = xasprintf("%s%s:%s", prefix, directories, old + strlen(prefix));
        }
    }
    add_variable(environment, xasprintf("%s%s", prefix, directories));
}

// A service gets nothing from the caller. Where there is no systemd, a shell starts slurmctld.
static void choose_environment(struct launch *launch)
{
    static const char *const from_shell[] = {"LD_LIBRARY_PATH", "LUA_PATH", "LUA_CPATH", "TZ"};
    unit_words *environment = &launch->environment;
    add_variable(environment, xasprintf("SLURM_CONF=%s", launch->conf_path));
    add_variable(environment, xstrdup("NOTIFY_SOCKET=/dev/null"));
    const unit_words *of_unit = &launch->subject->startup.environment;
    for (size_t i = launch->is_elsewhere ? 0 : of_unit->count; i-- > 0;)
        add_variable(environment, xstrdup(of_unit->items[i]));
    add_variable(environment, xstrdup("PATH=" SERVICE_PATH));
    if (launch->is_elsewhere || access("/run/systemd/system", F_OK) < 0)
        for (size_t i = 0; i < ARRAY_SIZE(from_shell); i++)
            if (getenv(from_shell[i]))
                add_variable(environment, xasprintf("%s=%s", from_shell[i], getenv(from_shell[i])));
    if (launch->files.library_path)
        put_libraries_first(environment, launch->files.library_path);
    add_word(environment, NULL);
}

static int choose_program(struct launch *launch, struct error *error)
{
    const struct startup *startup = &launch->subject->startup;
    const char *program = startup->binary;
    if (!program && startup->why_absent.text[0])
        return error_set(error, "%s", startup->why_absent.text);
    if (!program)
        return error_set(error, "no slurmctld is installed here; --slurmctld FILE names one");
    launch->program = launch_absolute_path(program);
    release_files_find(&launch->files, launch->program, startup->is_binary_given);
    return 0;
}

int launch_plan(struct launch *launch, const struct subject *subject,
                const struct subject_request *request, struct error *error)
{
    const bool is_understood = subject->conf && !subject->conf->faulty_line;
    *launch = (struct launch){.subject = subject, .conf = is_understood ? subject->conf : NULL};
    const char *conf_path = request->conf_path ? request->conf_path : subject->startup.conf_path;
    if (subject->lone_kind)
        return error_set(error, "a rehearsal needs a whole state directory, not one file");
    launch->conf_path = launch_absolute_path(conf_path);
    launch->is_conf_proposed = request->conf_path != NULL;
    if (launch->conf)
        launch->state_path = launch_absolute_path(subject->path);
    const bool is_relative = launch->conf && launch->conf->state_save_location[0] != '/';
    launch->directory = launch_absolute_path(is_relative ? "." : "/");

    choose_host(launch);
    if (choose_program(launch, error) < 0 || choose_user(launch, error) < 0 ||
        choose_munge(launch, error) < 0)
        return -1;
    choose_arguments(launch, request->slurmctld_options);
    choose_environment(launch);
    return 0;
}

void launch_free(struct launch *launch)
{
    free(launch->conf_path);
    free(launch->state_path);
    free(launch->directory);
    free(launch->program);
    release_files_free(&launch->files);
    unit_words_free(&launch->arguments);
    unit_words_free(&launch->environment);
    free(launch->hostname);
    free(launch->munged);
    free(launch->munge_socket);
}
