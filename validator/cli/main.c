// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/term.h"
#include "validator/cli/command.h"

const struct command *const commands[] = {
    &command_check, &command_rehearse, &command_postmortem, &command_dump,
    &command_diff,  &command_repair,   &command_convert,    &command_restore,
    &command_undo,  &command_explain,  &command_watch,      NULL,
};

int main(int argc, char **argv)
{
    xalloc_exit_status = VERDICT_UNKNOWN;
    const struct command *command = &command_check;
    for (const struct command *const *named = commands; argc > 1 && *named; named++) {
        if (strcmp(argv[1], (*named)->name) == 0) {
            command = *named;
            argc--;
            argv++;
            break;
        }
    }
    const int status = command->run(command, argc, argv);
    return term_finish_output() ? status : VERDICT_UNKNOWN;
}
