// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/cli/metrics.h"

#include <inttypes.h>
#include <time.h>

#include "lib/monitoring.h"
#include "lib/prometheus.h"
#include "lib/text.h"
#include "lib/timestamp.h"
#include "spank/cli/commands.h"

static int64_t window_seconds(const struct filter *filter)
{
    return MAX((filter->until < 0 ? time(NULL) : filter->until) - MAX(filter->since, 0), 0);
}

int metrics_write_prometheus(const struct tally *tally, const struct options *options,
                             struct error *error)
{
    AUTO_PROMETHEUS struct prometheus metrics = {.prefix = "slurm_crashlog"};
    prometheus_single(&metrics, "window_seconds", "The period that these metrics cover.",
                      window_seconds(&options->filter));
    const size_t causes =
        options->filter.kinds >> KIND_FAILURE ? CAUSE_COUNT : CAUSE_COUNT_OF_CRASHES;
    prometheus_gauge(&metrics, "crashes", "Processes that crashed in the period.");
    for (size_t cause = 0; cause < causes; cause++)
        prometheus_sample(&metrics, tally->crashes_by_cause[cause], "cause",
                          record_cause_names[cause], NULL);
    prometheus_single(&metrics, "crashed_jobs", "Jobs with a crash in the period.", tally->jobs);
    prometheus_single(&metrics, "signatures", "Distinct bugs among those crashes.",
                      (int64_t)tally->bug_count);
    prometheus_single(&metrics, "core_bytes", "Their core files that are still on disk.",
                      tally->core_bytes);
    prometheus_single(&metrics, "skipped_files", "Damaged or foreign files in the store.",
                      (int64_t)tally->skipped);
    prometheus_single(&metrics, "suspect_nodes",
                      "Nodes where different users' jobs crash far more than elsewhere.",
                      (int64_t)tally->suspects.count);
    prometheus_gauge(&metrics, "suspect_node_jobs", "Jobs that crashed on a suspect node.");
    VECTOR_FOREACH(node, &tally->suspects)
        prometheus_sample(&metrics, node->jobs, "node", node->name, NULL);
    return prometheus_write(&metrics, options->prometheus, error);
}

int metrics_print_status(const struct tally *tally, const struct options *options)
{
    AUTO_STRBUF struct strbuf perfdata = {0};
    monitoring_add_plain(&perfdata, "crashes", tally->crashes, "");
    const enum monitoring_status by_jobs =
        monitoring_add(&perfdata, (struct monitoring_value){"crashed_jobs", tally->jobs, "",
                                                            options->warning, options->critical});
    const enum monitoring_status by_nodes = monitoring_add(
        &perfdata, (struct monitoring_value){"suspect_nodes", (int64_t)tally->suspects.count, "", 0,
                                             MONITORING_NO_THRESHOLD});
    monitoring_add_plain(&perfdata, "core_bytes", tally->core_bytes, "B");
    monitoring_add_plain(&perfdata, "skipped_files", (int64_t)tally->skipped, "");

    AUTO_STRBUF struct strbuf summary = {0};
    strbuf_printf(&summary, "%" PRId64 " crash%s in %" PRId64 " job%s in %s", tally->crashes,
                  tally->crashes == 1 ? "" : "es", tally->jobs, text_plural((size_t)tally->jobs),
                  timestamp_duration(window_seconds(&options->filter)).text);
    if (tally->suspects.count)
        strbuf_printf(&summary, "; suspect: %s", tally->suspects.items->name);
    if (tally->suspects.count > 1)
        strbuf_printf(&summary, " and %zu more", tally->suspects.count - 1);
    const enum monitoring_status status = monitoring_report(
        stdout, MONITORING_SERVICE, MAX(by_jobs, by_nodes), summary.data, &perfdata);
    VECTOR_FOREACH(node, &tally->suspects) {
        AUTO_FREE char *sentence = tally_describe_suspect(node);
        monitoring_detail(stdout, sentence);
    }
    return (int)status;
}
