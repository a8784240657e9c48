// SPDX-License-Identifier: GPL-2.0-or-later
#include <signal.h>

#include "lib/progress.h"
#include "lib/term.h"
#include "validator/cli/command.h"
#include "validator/repair/commit/in_place.h"

struct options {
    struct subject_request request;
    const char *backup_dir;
    bool controllers_stopped;
};

static int run(const struct command *command, int argc, char **argv)
{
    struct options options = {0};
    options.request.path = *command_parse(command, argc, argv, &options, 1);
    signal(SIGXFSZ, SIG_IGN);

    struct error error;
    AUTO(subject_close) struct subject subject = SUBJECT_INIT;
    AUTO(in_place_close) struct in_place place = IN_PLACE_INIT;
    const bool is_undone = subject_open(&subject, &options.request, &error) == 0 &&
                           in_place_open(&place, &subject, options.backup_dir,
                                         options.controllers_stopped, &error) == 0 &&
                           in_place_undo(&place, &error) == 0;
    progress_clear();
    if (!is_undone) {
        term_message("%s", error.text);
        term_message("%s", in_place_advice(&place));
        return VERDICT_UNKNOWN;
    }
    AUTO_FREE char *line = xasprintf("%s is now as it was before the latest repair or conversion. "
                                     "Its files came from the backup in %s/%s.",
                                     subject.path, place.store.path, place.backup.name);
    term_paragraph(stdout, "", line);
    return VERDICT_OK;
}

static const struct option_row rows[] = {
    CONF_OPTION(struct options, request, "the slurm.conf that names the controllers"),
    {"backup-dir", 0, "DIR", "where the backups are; the default is PATH.repairs",
     OPTION_TEXT(struct options, backup_dir)},
    CONTROLLERS_STOPPED_OPTION(struct options, controllers_stopped),
    {0},
};

const struct command command_undo = {
    .name = "undo",
    .synopsis = "[OPTION...] [PATH]",
    .summary = "Put the state back as it was before the latest repair or conversion in place.\n"
               "It refuses if slurmctld has saved the state since then.\n"
               "Exits 0 if it was undone, and 3 if the undo was refused or failed.",
    .options = rows,
    .run = run,
};
