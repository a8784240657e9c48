// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/prometheus.h"

#include "validator/report/report.h"
#include "validator/report/tally.h"

static void add_findings(struct prometheus *metrics, const struct check *check,
                         const struct tally *tally)
{
    prometheus_gauge(metrics, "findings", "Findings of each severity, ignored ones left out.");
    for (enum verdict severity = VERDICT_OK; severity <= VERDICT_UNKNOWN; severity++)
        prometheus_sample(metrics, (int64_t)tally->by_severity[severity], "severity",
                          severity == VERDICT_OK ? "note" : verdict_name(severity), NULL);

    prometheus_gauge(metrics, "findings_by_code", "Findings of each code and effect that occur.");
    const struct finding *findings = check->findings.items;
    for (size_t first = 0, end = 0; first < check->findings.count; first = end) {
        const struct finding *finding = &findings[first];
        while (end < check->findings.count && findings[end].kind == finding->kind &&
               findings[end].rule->effect == finding->rule->effect)
            end++;
        if (!finding->is_ignored)
            prometheus_sample(metrics, (int64_t)(end - first), "code", finding->kind->code,
                              "effect", effect_name(finding->rule->effect), NULL);
    }
}

static void add_state(struct prometheus *metrics, const struct check *check,
                      const struct tally *tally)
{
    prometheus_single(metrics, "jobs", "Job records in the saved state.",
                      (int64_t)check->job_count);
    prometheus_single(metrics, "steps", "Step records in the saved state.",
                      (int64_t)check->step_count);
    prometheus_single(metrics, "jobs_at_risk", "Jobs that a critical finding names.",
                      (int64_t)tally->jobs_at_risk);
    if (check->saved)
        prometheus_single(metrics, "saved_timestamp_seconds", "When slurmctld saved job_state.",
                          check->saved);
    prometheus_gauge(metrics, "info", "The release that saved the state, and the one to load it.");
    prometheus_sample(metrics, 1, "release", check->release ? release_name(check->release) : "",
                      "target", target_name(&check->target).text, NULL);
}

int report_prometheus(const char *path, const struct check *check, struct error *error)
{
    const struct tally tally = tally_of(check);
    const enum verdict verdict = check_verdict(check);
    AUTO_PROMETHEUS struct prometheus metrics = {.prefix = "slurm_statecheck"};
    prometheus_single(&metrics, "verdict", "0 ok, 1 warning, 2 critical, 3 unknown.", verdict);
    add_findings(&metrics, check, &tally);
    // A gap in a graph is truer than a queue that seems to have emptied.
    if (verdict != VERDICT_UNKNOWN)
        add_state(&metrics, check, &tally);
    return prometheus_write(&metrics, path, error);
}
