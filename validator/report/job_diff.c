// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/report/job_diff.h"

#include "lib/strbuf.h"
#include "validator/report/fields.h"
#include "validator/state/job_index.h"

// Fields that say where a record lies, repeat another, or change with every scheduling pass.
static bool is_noise(const char *key)
{
    static const char *const noise[] = {"offset", "length", "job_state", "last_sched_eval"};
    for (size_t i = 0; i < ARRAY_SIZE(noise); i++)
        if (strcmp(key, noise[i]) == 0)
            return true;
    return false;
}

static void compare(json_object *fields, struct strbuf *path, json_object *from, json_object *to);

// A field that only one release has is no change.
static void compare_members(json_object *fields, struct strbuf *path, json_object *from,
                            json_object *to)
{
    const size_t length = path->length;
    json_object_object_foreach(to, key, value) {
        json_object *earlier;
        if (!json_object_object_get_ex(from, key, &earlier) || (!length && is_noise(key)))
            continue;
        strbuf_printf(path, "%s%s", length ? "." : "", key);
        compare(fields, path, earlier, value);
        strbuf_truncate(path, length);
    }
}

// A list of steps stands for itself by their ids.
static json_object *in_brief(json_object *value, const char *path)
{
    if (strcmp(path, "steps") != 0)
        return json_object_get(value);
    json_object *ids = json_new_array();
    for (size_t i = 0; i < json_object_array_length(value); i++)
        json_append(ids, json_object_get(json_object_object_get(json_object_array_get_idx(value, i),
                                                                "step_id")));
    return ids;
}

// Arrays with a place for each TRES grow when the site, or a new release, adds one.
static bool differs_only_by_zeros(json_object *from, json_object *to)
{
    if (!json_object_is_type(from, json_type_array) || !json_object_is_type(to, json_type_array))
        return false;
    for (size_t i = 0; i < MAX(json_object_array_length(from), json_object_array_length(to)); i++) {
        json_object *before = json_object_array_get_idx(from, i);
        json_object *after = json_object_array_get_idx(to, i);
        json_object *only = before ? before : after;
        if (before && after
                ? !json_object_equal(before, after)
                : !json_object_is_type(only, json_type_int) || json_object_get_int64(only))
            return false;
    }
    return true;
}

static void compare(json_object *fields, struct strbuf *path, json_object *from, json_object *to)
{
    if (json_object_is_type(from, json_type_object) && json_object_is_type(to, json_type_object)) {
        compare_members(fields, path, from, to);
        return;
    }
    if (json_object_equal(from, to) || differs_only_by_zeros(from, to))
        return;
    AUTO_JSON json_object *before = in_brief(from, path->data);
    AUTO_JSON json_object *after = in_brief(to, path->data);
    const bool are_like_lists =
        json_object_is_type(from, json_type_array) && json_object_is_type(to, json_type_array) &&
        json_object_array_length(from) == json_object_array_length(to) &&
        json_object_is_type(json_object_array_get_idx(to, 0), json_type_object) &&
        (before == from || json_object_equal(before, after));
    if (!are_like_lists) {
        json_object *change = json_append(fields, json_new_object());
        json_set_text(change, "field", path->data);
        json_set(change, "from", TAKE(before, NULL));
        json_set(change, "to", TAKE(after, NULL));
        return;
    }
    const size_t length = path->length;
    for (size_t i = 0; i < json_object_array_length(to); i++) {
        strbuf_printf(path, "[%zu]", i);
        compare(fields, path, json_object_array_get_idx(from, i), json_object_array_get_idx(to, i));
        strbuf_truncate(path, length);
    }
}

static void compare_jobs(struct job_reader *earlier, struct job_reader *later,
                         job_diff_visitor *visit, void *context)
{
    if (earlier->record.length == later->record.length &&
        memcmp(earlier->record.bytes, later->record.bytes, later->record.length) == 0)
        return;
    AUTO_JSON json_object *from = fields_job_json(earlier, false);
    AUTO_JSON json_object *to = fields_job_json(later, false);
    AUTO_JSON json_object *fields = json_new_array();
    AUTO_STRBUF struct strbuf path = {0};
    compare_members(fields, &path, from, to);
    if (json_object_array_length(fields))
        visit(JOB_CHANGED, &later->job, fields, context);
}

// Returns 1 for a job, 0 at the end and -1 on failure.
static int next_job(struct job_reader *reader, bool *has_gaps, struct error *error)
{
    enum job_event event;
    while ((event = job_reader_next(reader, error)) == JOB_READ_GAP)
        *has_gaps = true;
    return event == JOB_READ_FAILED ? -1 : event == JOB_READ_JOB;
}

int job_diff(struct job_reader *earlier, struct job_reader *later, job_diff_visitor *visit,
             void *context, bool *has_gaps, struct error *error)
{
    AUTO(job_index_free) struct job_index index = {0};
    int more;
    while ((more = next_job(earlier, has_gaps, error)) > 0)
        if (!job_index_find(&index, earlier->job.job_id))
            job_index_add(&index, &earlier->job);
    if (more < 0)
        return -1;

    AUTO_FREE bool *survives = xcalloc(index.entries.count, sizeof *survives);
    while ((more = next_job(later, has_gaps, error)) > 0) {
        const struct job_entry *entry = job_index_find(&index, later->job.job_id);
        if (!entry || survives[entry - index.entries.items]) {
            visit(JOB_NEW, &later->job, NULL, context);
            continue;
        }
        survives[entry - index.entries.items] = true;
        if (job_reader_reread(earlier, entry->offset, error) < 0)
            return -1;
        compare_jobs(earlier, later, visit, context);
    }
    for (size_t i = 0; more == 0 && i < index.entries.count; i++)
        if (!survives[i] &&
            (more = job_reader_reread(earlier, index.entries.items[i].offset, error)) == 0)
            visit(JOB_GONE, &earlier->job, NULL, context);
    return more;
}
