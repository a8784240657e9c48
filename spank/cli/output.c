// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/cli/output.h"

#include <time.h>

#include "lib/monitoring.h"
#include "lib/term.h"
#include "lib/text.h"
#include "lib/timestamp.h"
#include "lib/user.h"
#include "spank/cli/commands.h"
#include "spank/record/core.h"
#include "spank/record/describe.h"

json_object *output_crash(const struct record *record)
{
    struct record now = *record;
    now.core.status = core_status_now(record);
    json_object *crash = record_to_json(&now);
    AUTO_STRBUF struct strbuf job = {0};
    describe_job(&job, record);
    json_set_text(crash, "job", job.data);
    json_set_text(crash, "user", user_name((uid_t)record->user_id));
    json_set_text(crash, "time", timestamp_format(record->time_us / MICROSECONDS).text);
    return crash;
}

void output_default_start(struct filter *filter, int days)
{
    const int64_t now = time(NULL);
    const int64_t end = filter->until < 0 ? now : MIN(filter->until, now);
    if (filter->since < 0 && !filter->jobs.count)
        filter->since = MAX(end - days * DAY_SECONDS, 0);
}

int output_failure(const struct options *options, const struct error *error)
{
    if (options->monitoring)
        return (int)monitoring_report(stdout, MONITORING_SERVICE, MONITORING_UNKNOWN, error->text,
                                      NULL);
    term_message("%s", error->text);
    return STATUS_ERROR;
}

bool output_fetch_command(struct strbuf *out, const struct record *record, enum core_status status)
{
    if (status != CORE_REMOTE && (status != CORE_PIPED || !record->core.command))
        return false;
    if (status == CORE_PIPED && core_is_on_this_host(record)) {
        strbuf_puts(out, record->core.command);
        return true;
    }
    // Many sites let a user reach a node only through Slurm.
    strbuf_puts(out, "srun --ntasks=1 --nodelist=");
    text_shell_quote(out, record->node);
    strbuf_puts(out, status == CORE_PIPED ? " sh -c " : " cp -- ");
    text_shell_quote(out, status == CORE_PIPED ? record->core.command : record->core.path);
    if (status == CORE_REMOTE)
        strbuf_printf(out, " core.%" PRId64, MAX(record->pid, 0));
    return true;
}
