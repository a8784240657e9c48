// SPDX-License-Identifier: GPL-2.0-or-later
#include <signal.h>

#include "lib/progress.h"
#include "lib/term.h"
#include "validator/cli/command.h"
#include "validator/repair/commit/in_place.h"

enum {
    OPTION_BACKUP_DIR = FIRST_OWN_OPTION,
    OPTION_CONTROLLERS_STOPPED,
};

static int run(const struct command *command, int argc, char **argv)
{
    struct subject_request request = {0};
    const char *backup_dir = NULL;
    bool controllers_stopped = false;
    for (int option; (option = command_next_option(command, argc, argv, &request)) != -1;) {
        controllers_stopped |= option == OPTION_CONTROLLERS_STOPPED;
        if (option == OPTION_BACKUP_DIR)
            backup_dir = optarg;
    }
    request.path = command_operands(command, argc, argv, 0, 1);
    signal(SIGXFSZ, SIG_IGN);

    struct error error;
    AUTO(subject_close) struct subject subject = SUBJECT_INIT;
    AUTO(in_place_close) struct in_place place = IN_PLACE_INIT;
    const bool is_undone =
        subject_open(&subject, &request, &error) == 0 &&
        in_place_open(&place, &subject, backup_dir, controllers_stopped, &error) == 0 &&
        in_place_undo(&place, &error) == 0;
    progress_clear();
    if (!is_undone) {
        term_message("%s", error.text);
        term_message("%s", in_place_advice(&place));
        return VERDICT_UNKNOWN;
    }
    AUTO_FREE char *line = xasprintf("%s is as it was before the repair in %s/%s.", subject.path,
                                     place.store.path, place.backup.name);
    term_paragraph(stdout, "", line);
    return VERDICT_OK;
}

const struct command command_undo = {
    .name = "undo",
    .synopsis = "[OPTION...] [PATH]",
    .summary = "Put the state back as it was before the latest `repair --in-place`.\n"
               "Refuses if slurmctld has saved since. Exit status: 0 undone, 3 refused or failed.",
    .options_help =
        "  -f, --conf FILE         the slurm.conf that names the controllers\n"
        "      --backup-dir DIR    where the backups are; the default is PATH.repairs\n"
        "      --controllers-stopped\n"
        "                          no slurmctld uses the state, even if that cannot be seen\n",
    .options =
        (const struct option[]){
            COMMON_OPTIONS,
            {"conf", required_argument, NULL, OPTION_CONF},
            {"backup-dir", required_argument, NULL, OPTION_BACKUP_DIR},
            {"controllers-stopped", no_argument, NULL, OPTION_CONTROLLERS_STOPPED},
            {0},
        },
    .run = run,
};
