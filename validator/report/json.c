// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/text.h"
#include "validator/report/report.h"

json_object *report_job_json(const struct job_summary *job)
{
    if (!job->display_id)
        return NULL;
    json_object *object = json_new_object();
    json_set_text(object, "display_id", job->display_id);
    json_set_text(object, "name", job->name);
    json_set_uint(object, "user_id", job->user_id);
    json_set_text(object, "user", job_summary_user(job));
    json_set_text(object, "state", job->state);
    json_set_text(object, "steps", job->steps);
    return object;
}

json_object *report_finding_json(const struct finding *finding, const struct subject *subject)
{
    const uint32_t job_id = finding->job.job_id;
    AUTO_FREE char *remedy = finding_remedy(finding->kind->remedy, job_id, subject);
    AUTO_FREE char *live_remedy = finding_remedy(finding->kind->live_remedy, job_id, subject);
    json_object *object = json_new_object();
    json_set_text(object, "code", finding->kind->code);
    json_set_text(object, "severity", severity_name(finding->rule->effect));
    json_set_text(object, "effect", effect_name(finding->rule->effect));
    json_set_text(object, "found_by",
                  text_starts_with(finding->kind->code, "rehearsal-") ? "rehearsal" : "rules");
    json_set_text(object, "hop", finding->hop ? release_name(finding->hop) : NULL);
    json_set_bool(object, "ignored", finding->is_ignored);
    json_set_text(object, "file", finding->file);
    json_set(object, "offset",
             finding->offset == NO_OFFSET ? NULL : json_new_uint(finding->offset));
    json_set(object, "job_id", job_id ? json_new_uint(job_id) : NULL);
    json_set(object, "job", report_job_json(&finding->job));
    json_set_text(object, "message", finding->message);
    json_set_text(object, "outcome", finding->rule->outcome);
    json_set_text(object, "remedy", remedy);
    json_set_text(object, "live_remedy", live_remedy);
    return object;
}

void report_json(FILE *out, const struct check *check)
{
    AUTO_STRBUF struct strbuf summary = {0};
    report_prediction(&summary, check);
    report_next_step(&summary, check);
    AUTO_JSON json_object *head = json_new_document(STATECHECK_SCHEMA_VERSION);
    json_set_text(head, "verdict", verdict_name(check_verdict(check)));
    json_set_text(head, "summary", strbuf_text(&summary));
    json_set_text(head, "path", check->subject->path);
    json_set_bool(head, "live", check->subject->is_live);
    json_set_text(head, "release",
                  release_has_layouts(check->release) ? release_name(check->release) : NULL);
    json_set(head, "target",
             check_knows_target(check) ? json_new_text(target_name(&check->target).text) : NULL);
    json_set(head, "saved", check->saved ? json_new_int(check->saved) : NULL);
    json_set_uint(head, "job_count", check->job_count);
    json_set_uint(head, "step_count", check->step_count);
    json_object *not_checked = json_set(head, "not_checked", json_new_array());
    VECTOR_FOREACH(phrase, &check->not_checked)
        json_append(not_checked, json_new_text(*phrase));

    if (check->crash)
        json_set(head, "crash", report_crash_json(check));
    else if (check->rehearsal)
        json_set(head, "rehearsal", report_rehearsal_json(check->rehearsal));

    struct json_stream stream;
    json_stream_begin(&stream, out, head, "findings");
    VECTOR_FOREACH(finding, &check->findings)
        json_stream_add(&stream, report_finding_json(finding, check->subject));
    json_stream_end(&stream, NULL);
}
