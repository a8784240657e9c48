// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/cli/session.h"

#include <signal.h>

#include "lib/progress.h"
#include "lib/term.h"
#include "validator/repair/summary.h"

void session_parse(struct repair_session *session, struct session_options *options,
                   const struct command *command, int argc, char **argv)
{
    *options = (struct session_options){.request = session->request};
    options->request.subject.path = *command_parse(command, argc, argv, options, 1);
    session->request = options->request;
    if (options->request.output && options->request.in_place)
        command_usage_error(command, "give either --output or --in-place, not both");
}

int session_run(struct repair_session *session, const struct session_options *options,
                int (*run)(struct repair_session *session, struct error *error))
{
    signal(SIGXFSZ, SIG_IGN); // a limit on a file's size is then an error like a full disk

    struct error error;
    const bool has_failed = run(session, &error) < 0;
    progress_clear();
    VECTOR_FOREACH(warning, &session->warnings)
        term_message("%s", *warning);
    if (has_failed) {
        term_message("%s", error.text);
        term_message("%s", in_place_advice(&session->place));
        return VERDICT_UNKNOWN;
    }
    if ((options->as_json ? summary_print_json(stdout, session, &error)
                          : summary_print_text(stdout, session, options->in_full, &error)) < 0) {
        term_message("%s", error.text);
        return VERDICT_UNKNOWN;
    }
    const enum verdict verdict = check_verdict(&session->repair.check);
    return (int)(verdict == VERDICT_WARNING ? VERDICT_OK : verdict);
}
