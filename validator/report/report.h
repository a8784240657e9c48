// SPDX-License-Identifier: GPL-2.0-or-later
// The result of a check, for people and for programs.
#pragma once

#include <stdio.h>

#include "lib/json.h"
#include "lib/strbuf.h"
#include "validator/checks/check.h"

// Of every JSON document that slurm-statecheck prints. Fields are only ever added.
enum {
    STATECHECK_SCHEMA_VERSION = 1
};

// Appends what will happen, as a phrase: "slurmctld 18.08.4 would crash".
void report_prediction(struct strbuf *out, const struct check *check);

// After good news from the rules alone, appends a sentence with the command that proves the rest.
void report_next_step(struct strbuf *out, const struct check *check);

// Opens with the verdict in one line. Unless `in_full`, a long run of like findings is folded.
void report_text(FILE *out, const struct check *check, bool in_full);

void report_json(FILE *out, const struct check *check);

// What slurmctld did and said, for the head of a report; and the "rehearsal" member.
void report_rehearsal_text(FILE *out, const struct rehearsal *rehearsal);
json_object *report_rehearsal_json(const struct rehearsal *rehearsal);

// Of a postmortem: what goes before the report, and the "crash" member.
void report_crash_text(FILE *out, const struct crash *crash);
json_object *report_crash_json(const struct check *check);

// `frames` is as in suspect/frames.h, or null.
void report_backtrace(FILE *out, json_object *frames);

json_object *report_finding_json(const struct finding *finding, const struct subject *subject);

// One status line with performance data, then a line for each of the worst kinds of finding.
#define MONITORING_SERVICE "STATECHECK"
void report_monitoring(FILE *out, const struct check *check);

// Replaces `path` with the metrics, in one step.
int report_prometheus(const char *path, const struct check *check, struct error *error);

// Writes `label`, then the job's id, name, user, state and steps.
void report_job_line(FILE *out, const char *label, const struct job_summary *job);

// The "job" member of a finding. Null if only the id is known.
json_object *report_job_json(const struct job_summary *job);
