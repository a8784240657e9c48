// SPDX-License-Identifier: GPL-2.0-or-later
// slurm-crashlog flush: delivers what waits in this node's spool.
#include "lib/term.h"
#include "lib/text.h"
#include "spank/cli/commands.h"
#include "spank/cli/output.h"
#include "spank/store/spool.h"

enum {
    TURN_WAIT_MS = 10000
};

int flush_main(struct options *options)
{
    const struct store_settings *settings = &options->settings;
    struct error error;
    struct spool_backlog backlog;
    if ((options->adopt && spool_adopt_all(settings, &error) < 0) ||
        spool_inspect(settings, &backlog, &error) < 0)
        return output_failure(options, &error);
    // With nothing to deliver, thousands of timers must leave the store alone.
    const int delivered = backlog.records ? spool_deliver(settings, TURN_WAIT_MS, &error) : 0;
    if (delivered < 0) {
        term_message("records are still waiting in %s: %s", settings->spool, error.text);
        return STATUS_NO;
    }
    if (delivered || options->verbose)
        printf("Delivered %d record%s.\n", delivered, text_plural((size_t)delivered));
    return STATUS_OK;
}
