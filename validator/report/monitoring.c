// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/monitoring.h"

#include <inttypes.h>
#include <time.h>

#include "lib/text.h"
#include "validator/report/report.h"
#include "validator/report/tally.h"

// NRPE 2 passes on 1 KiB, and Nagios 3 keeps 8.
enum {
    MOST_DETAILS = 10,
    LONGEST_MESSAGE = 300
};

static void summarize(struct strbuf *out, const struct check *check)
{
    report_prediction(out, check);
    const enum verdict verdict = check_verdict(check);
    if (verdict == VERDICT_OK)
        strbuf_printf(out, " (%zu job%s)", check->job_count, text_plural(check->job_count));
    else if (verdict == VERDICT_UNKNOWN)
        strbuf_printf(out, ": %.*s", LONGEST_MESSAGE, check->findings.items[0].message);
    else
        strbuf_printf(out, " (%s)", check->findings.items[0].kind->code);
}

static void measure(struct strbuf *perfdata, const struct check *check)
{
    const struct tally tally = tally_of(check);
    monitoring_add_plain(perfdata, "jobs", (int64_t)check->job_count, "");
    monitoring_add_plain(perfdata, "steps", (int64_t)check->step_count, "");
    monitoring_add_plain(perfdata, "jobs_at_risk", (int64_t)tally.jobs_at_risk, "");
    monitoring_add_plain(perfdata, "critical", (int64_t)tally.by_severity[VERDICT_CRITICAL], "");
    monitoring_add_plain(perfdata, "warning", (int64_t)tally.by_severity[VERDICT_WARNING], "");
    if (check->saved > 0)
        monitoring_add_plain(perfdata, "age", MAX(time(NULL) - check->saved, 0), "s");
}

static void print_detail(FILE *out, const struct finding *first, size_t count)
{
    AUTO_STRBUF struct strbuf line = {0};
    strbuf_printf(&line, "%s %s", severity_name(first->rule->effect), first->kind->code);
    if (first->job.job_id)
        strbuf_printf(&line, ", job %" PRIu32, first->job.job_id);
    if (count > 1)
        strbuf_printf(&line, " and %zu more", count - 1);
    strbuf_printf(&line, ": %.*s", LONGEST_MESSAGE, first->message);
    monitoring_detail(out, strbuf_text(&line));
}

void report_monitoring(FILE *out, const struct check *check)
{
    const enum verdict verdict = check_verdict(check);
    AUTO_STRBUF struct strbuf summary = {0};
    AUTO_STRBUF struct strbuf perfdata = {0};
    summarize(&summary, check);
    if (verdict != VERDICT_UNKNOWN)
        measure(&perfdata, check);
    monitoring_report(out, MONITORING_SERVICE, (enum monitoring_status)verdict,
                      strbuf_text(&summary), &perfdata);

    const struct finding *findings = check->findings.items;
    for (size_t first = 0, shown = 0;
         first < check->findings.count && !findings[first].is_ignored && shown < MOST_DETAILS;
         shown++) {
        const size_t end = tally_group_end(check, first);
        print_detail(out, &findings[first], end - first);
        first = end;
    }
}
