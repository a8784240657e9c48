// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/repair/summary.h"
#include "validator/report/fields.h"
#include "validator/report/report.h"

static void add_files(json_object *head, const struct plan *plan)
{
    json_object *files = json_set(head, "files", json_new_array());
    VECTOR_FOREACH(change, &plan->files) {
        json_object *file = json_append(files, json_new_object());
        json_set_text(file, "name", change->kind->name);
        json_set_text(file, "action", change->is_removed ? "removed" : "replaced");
        json_set_text(file, "message", change->description);
    }
    json_object *gaps = json_set(head, "gaps", json_new_array());
    VECTOR_FOREACH(lost, &plan->gaps) {
        json_object *gap = json_append(gaps, json_new_object());
        json_set_uint(gap, "offset", lost->start);
        json_set_uint(gap, "length", lost->end - lost->start);
    }
}

static void add_notes(json_object *head, const struct plan *plan)
{
    json_object *notes = json_set(head, "notes", json_new_array());
    VECTOR_FOREACH(note, &plan->notes) {
        json_object *object = json_append(notes, json_new_object());
        json_set_text(object, "code", note->code);
        json_set_text(object, "message", note->message);
        json_object *ids = json_set(object, "job_ids", json_new_array());
        VECTOR_FOREACH(id, &note->jobs)
            json_append(ids, json_new_uint(*id));
    }
}

static json_object *head_json(const struct repair_session *session)
{
    const struct repair *repair = &session->repair;
    json_object *head = json_new_document(STATECHECK_SCHEMA_VERSION);
    json_set_text(head, "verdict", verdict_name(check_verdict(&session->repair.check)));
    json_set_text(head, "path", repair->subject->path);
    if (repair->plan.converts_from) {
        json_set_text(head, "release", release_name(repair->plan.converts_from));
        json_set_text(head, "target", target_name(&repair->check.target).text);
    }
    if (repair->plan.restores_from)
        json_set_text(head, "snapshot", repair->plan.restores_from);
    json_set_bool(head, "applied", summary_is_done(session));
    json_set_text(head, "output", session->request.output);
    json_set_text(head, "backup", session->backup);
    json_set_text(head, "lost_found", session->lost_found);
    if (repair->check.rehearsal)
        json_set(head, "rehearsal", report_rehearsal_json(repair->check.rehearsal));
    json_object *remaining = json_set(head, "remaining", json_new_object());
    VECTOR_FOREACH(finding, &session->repair.check.findings) {
        const char *code = finding->kind->code;
        json_set_int(remaining, code,
                     json_object_get_int64(json_object_object_get(remaining, code)) + 1);
    }
    add_files(head, &repair->plan);
    add_notes(head, &repair->plan);
    return head;
}

static json_object *job_json(const struct repair *repair, const struct job *job,
                             const struct planned_job *change)
{
    AUTO(job_summary_free) struct job_summary summary = job_summary_of(job);
    json_object *object = json_new_object();
    json_set_uint(object, "job_id", change->job_id);
    json_object *actions = json_set(object, "actions", json_new_array());
    for (const struct action_words *words = summary_actions; words->action; words++)
        if (change->actions & words->action)
            json_append(actions, json_new_text(words->name));
    json_set(object, "job", report_job_json(&summary));
    json_set_text(object, "code", planned_job_code(change));
    json_set_bool(object, "kills_work", summary_kills_work(job, change));
    const struct source *source = summary_source(repair, change);
    json_set_text(object, "source", source ? source->path : NULL);
    json_set(object, "source_saved", source ? json_new_int(source->file.saved) : NULL);
    return object;
}

static json_object *changes_json(struct plan *plan, const tree_differences *changes)
{
    json_object *list = json_new_array();
    if (!changes->count)
        return list;
    const struct tree *before = job_reader_tree(&plan->journal_reader);
    const struct tree *after = job_reader_tree(&plan->result_reader);
    VECTOR_FOREACH(change, changes) {
        json_object *object = json_append(list, json_new_object());
        json_set_text(object, "field", change->path.text);
        json_set(object, "from", fields_value_json(before, change->before));
        json_set(object, "to", fields_value_json(after, change->after));
    }
    return list;
}

int summary_print_json(FILE *out, struct repair_session *session, struct error *error)
{
    struct plan *plan = &session->repair.plan;
    AUTO_JSON json_object *head = head_json(session);
    AUTO(tree_differences_free) tree_differences changes = {0};
    struct json_stream stream;
    json_stream_begin(&stream, out, head, "jobs");
    VECTOR_FOREACH(change, &plan->jobs) {
        const struct job *job = plan_read_job(plan, change, error);
        if (!job || plan_read_changes(plan, change, &changes, error) < 0)
            return -1;
        json_object *object = job_json(&session->repair, job, change);
        json_set(object, "changes", changes_json(plan, &changes));
        json_stream_add(&stream, object);
    }
    AUTO(job_ids_free) job_ids lost = {0};
    summary_lost_jobs(plan, &lost);
    VECTOR_FOREACH(id, &lost) {
        json_object *object = json_new_object();
        json_set_uint(object, "job_id", *id);
        json_append(json_set(object, "actions", json_new_array()), json_new_text("lost"));
        json_stream_add(&stream, object);
    }
    json_stream_end(&stream, NULL);
    return 0;
}
