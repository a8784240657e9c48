// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>
#include <signal.h>

#include "lib/term.h"
#include "lib/text.h"
#include "validator/checks/run/run.h"
#include "validator/cli/command.h"
#include "validator/repair/copy.h"
#include "validator/repair/in_place.h"
#include "validator/repair/lost_found.h"
#include "validator/repair/output.h"
#include "validator/repair/progress.h"
#include "validator/repair/story.h"
#include "validator/state/snapshots.h"

enum {
    OPTION_OUTPUT = FIRST_OWN_OPTION,
    OPTION_IN_PLACE,
    OPTION_DROP_JOB,
    OPTION_FROM,
    OPTION_LOST_FOUND,
    OPTION_BACKUP_DIR,
    OPTION_CONTROLLERS_STOPPED,
};

struct options {
    struct subject_request request;
    const char *output;
    const char *lost_found;
    const char *backup_dir;
    bool in_place;
    bool controllers_stopped;
    bool as_json;
    bool in_full;
};

// One run of the command.
struct session {
    struct options options;
    struct subject subject;
    struct output output;
    struct in_place place;
    struct repair repair;
    struct check final; // of the state directory itself, after a repair in place
    char *backup;
    char *lost_found;
    char *undo_command;
};

static void session_free(struct session *session)
{
    check_free(&session->final);
    repair_free(&session->repair);
    in_place_close(&session->place);
    output_close(&session->output);
    subject_close(&session->subject);
    free(session->backup);
    free(session->lost_found);
    free(session->undo_command);
}

static void take_option(const struct command *command, int option, struct session *session)
{
    struct options *options = &session->options;
    struct error error;
    options->in_place |= option == OPTION_IN_PLACE;
    options->controllers_stopped |= option == OPTION_CONTROLLERS_STOPPED;
    options->as_json |= option == OPTION_JSON;
    options->in_full |= option == OPTION_VERBOSE;
    if (option == OPTION_OUTPUT)
        options->output = optarg;
    else if (option == OPTION_LOST_FOUND)
        options->lost_found = optarg;
    else if (option == OPTION_BACKUP_DIR)
        options->backup_dir = optarg;
    else if (option == OPTION_FROM)
        VECTOR_PUSH(&session->repair.other_copies, xstrdup(optarg));
    else if (option == OPTION_DROP_JOB &&
             job_selection_parse(&session->repair.jobs_to_drop, optarg, &error) < 0)
        command_usage_error(command, "--drop-job: %s", error.text);
}

static void parse(const struct command *command, int argc, char **argv, struct session *session)
{
    struct options *options = &session->options;
    for (int option; (option = command_next_option(command, argc, argv, &options->request)) != -1;)
        take_option(command, option, session);
    options->request.path = command_operands(command, argc, argv, 0, 1);
    if (options->output && options->in_place)
        command_usage_error(command, "--output and --in-place exclude each other");
}

static int find_other_copies(struct session *session, struct error *error)
{
    path_list *copies = &session->repair.other_copies;
    VECTOR_FOREACH(path, copies) {
        char *real = realpath(*path, NULL);
        if (!real || access(real, R_OK) < 0) {
            free(real);
            return error_sys(error, "--from: cannot open %s", *path);
        }
        free(TAKE(*path, real));
    }
    AUTO_SNAPSHOTS state_snapshots snapshots = {0};
    if (subject_current_snapshots(&session->subject, &snapshots, error) < 0)
        term_message("no snapshot is used: %s", error->text);
    VECTOR_FOREACH(snapshot, &snapshots)
        VECTOR_PUSH(copies, xstrdup(snapshot->path));
    return 0;
}

static int open_subject(struct session *session, struct error *error)
{
    const struct options *options = &session->options;
    struct subject *subject = &session->subject;
    if (subject_open(subject, &options->request, error) < 0)
        return -1;
    if (!subject->lone_kind && subject->directory < 0)
        return error_set(error, "%s does not exist", subject->path);
    if (subject->lone_kind && subject->lone_kind != &kind_job_state &&
        session->repair.jobs_to_drop.count)
        return error_set(error, "--drop-job: %s is not a job_state", subject->path);
    if (options->lost_found && copy_path_is_within(options->lost_found, subject->directory))
        return error_set(error, "%s is within the state directory", options->lost_found);
    subject->is_at_rest = !subject->is_live || options->in_place;
    session->repair.subject = subject;
    return find_other_copies(session, error);
}

static int make_plan(struct session *session, struct error *error)
{
    const char *workplace = getenv("TMPDIR");
    const int has_work = repair_assess(&session->repair, error);
    if (has_work <= 0)
        return has_work;
    return repair_run(&session->repair, workplace && *workplace ? workplace : "/var/tmp", error);
}

static char *lost_found_beside(const char *output)
{
    AUTO_FREE char *real = realpath(output, NULL);
    return xasprintf("%s.lost+found", real ? real : output);
}

static int repair_to_output(struct session *session, struct error *error)
{
    const struct options *options = &session->options;
    struct repair *repair = &session->repair;
    if (output_open(&session->output, options->output, &session->subject, error) < 0)
        return -1;
    const int has_work = repair_assess(repair, error);
    if (has_work < 0 || (has_work && repair_run(repair, options->output, error) < 0))
        return -1;
    if (lost_found_is_needed(&repair->plan)) {
        session->lost_found =
            options->lost_found ? xstrdup(options->lost_found) : lost_found_beside(options->output);
        if (lost_found_write(repair, AT_FDCWD, session->lost_found, error) < 0)
            return -1;
    }
    session->output.is_complete = output_write(&session->output, repair, error) == 0;
    return session->output.is_complete ? 0 : -1;
}

static char *undo_command(const struct options *options, const struct conf *conf)
{
    const char *const words[][2] = {{"--conf ", conf ? conf->path : NULL},
                                    {"--backup-dir ", options->backup_dir},
                                    {"", options->request.path}};
    struct strbuf command = {0};
    strbuf_puts(&command, "slurm-statecheck undo");
    for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
        if (words[i][1]) {
            strbuf_printf(&command, " %s", words[i][0]);
            text_shell_quote(&command, words[i][1]);
        }
    }
    return strbuf_take(&command);
}

static int back_up_and_replace(struct session *session, struct error *error)
{
    const struct options *options = &session->options;
    struct in_place *place = &session->place;
    if (backup_write(&place->backup, &place->store, &session->repair, error) < 0)
        return -1;
    session->backup = xasprintf("%s/%s", place->store.path, place->backup.name);
    session->undo_command = undo_command(options, session->subject.conf);
    if (lost_found_is_needed(&session->repair.plan)) {
        const char *own = options->lost_found;
        session->lost_found = own ? xstrdup(own) : xasprintf("%s/lost+found", session->backup);
        if (lost_found_write(&session->repair, own ? AT_FDCWD : place->backup.directory,
                             own ? own : "lost+found", error) < 0)
            return -1;
    }
    if (in_place_apply(place, error) < 0)
        return -1;
    progress_show("Checking", 0, 0);
    check_run(&session->final, &session->subject);
    return 0;
}

static int repair_in_place(struct session *session, struct error *error)
{
    const struct options *options = &session->options;
    struct in_place *place = &session->place;
    if (in_place_open(place, &session->subject, options->backup_dir, options->controllers_stopped,
                      error) < 0)
        return -1;
    const int recovered = in_place_recover(place, error);
    progress_clear();
    if (recovered > 0)
        term_message("an earlier repair or undo was interrupted; the state is back as before it");
    const int has_work = recovered < 0 ? -1 : repair_assess(&session->repair, error);
    if (has_work <= 0)
        return has_work;
    if (backup_store_create(&place->store, error) < 0 ||
        repair_run(&session->repair, place->store.path, error) < 0)
        return -1;
    return plan_is_empty(&session->repair.plan) ? 0 : back_up_and_replace(session, error);
}

static int tell(struct session *session, struct error *error)
{
    const struct options *options = &session->options;
    struct check *result = session->backup ? &session->final : &session->repair.check;
    // The stage is nothing that a reader should hear of.
    struct subject shown = session->subject;
    AUTO_FREE char *output = xstrdup(options->output);
    if (output) {
        shown.path = output;
        shown.is_live = false;
    }
    result->subject = &shown;
    const struct story story = {
        .repair = &session->repair,
        .result = result,
        .scripts = session->backup ? session->place.backup.before : session->subject.directory,
        .output = options->output,
        .backup = session->backup,
        .lost_found = session->lost_found,
        .undo_command = session->undo_command,
        .is_done = options->output || options->in_place,
    };
    progress_clear();
    const int told = options->as_json ? story_print_json(stdout, &story, error)
                                      : story_print_text(stdout, &story, options->in_full, error);
    result->subject = &session->subject;
    const enum verdict verdict = check_verdict(result);
    return told < 0 ? -1 : (int)(verdict == VERDICT_WARNING ? VERDICT_OK : verdict);
}

static int run(const struct command *command, int argc, char **argv)
{
    AUTO(session_free)
    struct session session = {.subject = SUBJECT_INIT,
                              .output = OUTPUT_INIT,
                              .place = IN_PLACE_INIT,
                              .repair = REPAIR_INIT};
    parse(command, argc, argv, &session);
    signal(SIGXFSZ, SIG_IGN); // a limit on a file's size is then an error like a full disk
    const struct options *options = &session.options;
    int (*const work)(struct session *, struct error *) = options->output     ? repair_to_output
                                                          : options->in_place ? repair_in_place
                                                                              : make_plan;
    struct error error;
    const bool has_worked = open_subject(&session, &error) == 0 && work(&session, &error) == 0;
    const int status = has_worked ? tell(&session, &error) : -1;
    if (status >= 0)
        return status;
    progress_clear();
    term_message("%s", error.text);
    if (!has_worked)
        term_message("%s", in_place_advice(&session.place));
    return VERDICT_UNKNOWN;
}

const struct command command_repair = {
    .name = "repair",
    .synopsis = "[OPTION...] [--output DIR | --in-place] [PATH]",
    .summary =
        "Repair the state with the least loss that slurmctld accepts.\n"
        "Without --output or --in-place, print the plan and change nothing.\n"
        "Exit status: 0 slurmctld can start on the result, 2 it is still critical, 3 failed.",
    .options_help =
        "      --output DIR        write a repaired copy to DIR, which must be new or empty\n"
        "      --in-place          back the state up, then repair it where it is\n"
        "      --drop-job LIST     drop these jobs too, such as 7,10_2\n"
        "      --from DIR          take what is destroyed from this copy too; may be repeated\n"
        "      --snapshot-dir DIR  where the known-good snapshots are\n"
        "      --lost-found DIR    where lost jobs go; the default is in the backup, or\n"
        "                          beside the output\n"
        "      --backup-dir DIR    where backups go; the default is PATH.repairs\n"
        "      --controllers-stopped\n"
        "                          no slurmctld uses the state, even if that cannot be "
        "seen\n" SUBJECT_OPTIONS_HELP "      --json              print the result as JSON\n"
        "  -v, --verbose           show every job, however many there are\n",
    .options =
        (const struct option[]){
            COMMON_OPTIONS,
            SUBJECT_OPTIONS,
            {"output", required_argument, NULL, OPTION_OUTPUT},
            {"in-place", no_argument, NULL, OPTION_IN_PLACE},
            {"drop-job", required_argument, NULL, OPTION_DROP_JOB},
            {"from", required_argument, NULL, OPTION_FROM},
            {"snapshot-dir", required_argument, NULL, OPTION_SNAPSHOT_HOME},
            {"lost-found", required_argument, NULL, OPTION_LOST_FOUND},
            {"backup-dir", required_argument, NULL, OPTION_BACKUP_DIR},
            {"controllers-stopped", no_argument, NULL, OPTION_CONTROLLERS_STOPPED},
            {"json", no_argument, NULL, OPTION_JSON},
            {"verbose", no_argument, NULL, OPTION_VERBOSE},
            {0},
        },
    .run = run,
};
