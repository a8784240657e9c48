// SPDX-License-Identifier: GPL-2.0-or-later
#include <signal.h>

#include "lib/progress.h"
#include "lib/term.h"
#include "validator/cli/command.h"
#include "validator/repair/summary.h"

enum {
    OPTION_OUTPUT = FIRST_OWN_OPTION,
    OPTION_IN_PLACE,
    OPTION_DROP_JOB,
    OPTION_FROM,
    OPTION_LOST_FOUND,
    OPTION_BACKUP_DIR,
    OPTION_CONTROLLERS_STOPPED,
};

struct format {
    bool as_json;
    bool in_full;
};

static void take_option(const struct command *command, int option, struct repair_request *request)
{
    struct error error;
    request->in_place |= option == OPTION_IN_PLACE;
    request->controllers_stopped |= option == OPTION_CONTROLLERS_STOPPED;
    if (option == OPTION_OUTPUT)
        request->output = optarg;
    else if (option == OPTION_LOST_FOUND)
        request->lost_found = optarg;
    else if (option == OPTION_BACKUP_DIR)
        request->backup_dir = optarg;
    else if (option == OPTION_FROM)
        VECTOR_PUSH(&request->other_copies, xstrdup(optarg));
    else if (option == OPTION_DROP_JOB &&
             job_selection_parse(&request->jobs_to_drop, optarg, &error) < 0)
        command_usage_error(command, "--drop-job: %s", error.text);
}

static struct format parse(const struct command *command, int argc, char **argv,
                           struct repair_request *request)
{
    struct format format = {0};
    for (int option;
         (option = command_next_option(command, argc, argv, &request->subject)) != -1;) {
        format.as_json |= option == OPTION_JSON;
        format.in_full |= option == OPTION_VERBOSE;
        take_option(command, option, request);
    }
    request->subject.path = command_operands(command, argc, argv, 0, 1);
    if (request->output && request->in_place)
        command_usage_error(command, "--output and --in-place exclude each other");
    return format;
}

static int run(const struct command *command, int argc, char **argv)
{
    AUTO(repair_session_free) struct repair_session session = REPAIR_SESSION_INIT;
    const struct format format = parse(command, argc, argv, &session.request);
    signal(SIGXFSZ, SIG_IGN); // a limit on a file's size is then an error like a full disk

    struct error error;
    const bool has_failed = repair_run(&session, &error) < 0;
    progress_clear();
    VECTOR_FOREACH(warning, &session.warnings)
        term_message("%s", *warning);
    if (has_failed) {
        term_message("%s", error.text);
        term_message("%s", in_place_advice(&session.place));
        return VERDICT_UNKNOWN;
    }
    if ((format.as_json ? story_print_json(stdout, &session, &error)
                        : story_print_text(stdout, &session, format.in_full, &error)) < 0) {
        term_message("%s", error.text);
        return VERDICT_UNKNOWN;
    }
    const enum verdict verdict = check_verdict(&session.repair.check);
    return (int)(verdict == VERDICT_WARNING ? VERDICT_OK : verdict);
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
