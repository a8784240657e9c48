// SPDX-License-Identifier: GPL-2.0-or-later
// The changed jobs in a repair's text. Jobs that have the same fault and get the same repair share
// one entry, unless every job is asked for.
#include <inttypes.h>
#include <time.h>

#include "lib/term.h"
#include "lib/text.h"
#include "lib/timestamp.h"
#include "validator/layouts/fields.h"
#include "validator/repair/summary.h"
#include "validator/report/fields.h"
#include "validator/report/report.h"
#include "validator/state/job_names.h"

enum {
    MOST_VALUES_SHOWN = 8,
    MOST_VALUES_KEPT = 200, // of one shared entry, whose search is linear
    LONGEST_VALUE_SHOWN = 60,
};

// One field's change, as in the first job of an entry that has it.
struct changed_value {
    struct field_path field;
    char *text; // "from 7 to 0"
    uint32_t job_id;
    size_t jobs_alike; // how many of the entry's jobs have this very change
    size_t rank;
};

struct entry {
    const struct planned_job *first;
    bool kills_work;
    bool stays_queued;
    size_t job_count;
    VECTOR(const struct planned_job *) jobs_shown;
    VECTOR(struct changed_value) values;
};

struct listing {
    struct repair *repair;
    bool in_full;
    VECTOR(struct entry) entries;
    tree_differences changes;
};

static void clear_entries(struct listing *listing)
{
    VECTOR_FOREACH(entry, &listing->entries) {
        VECTOR_FOREACH(value, &entry->values)
            free(value->text);
        VECTOR_FREE(&entry->values);
        VECTOR_FREE(&entry->jobs_shown);
    }
    VECTOR_FREE(&listing->entries);
}

static void listing_free(struct listing *listing)
{
    clear_entries(listing);
    tree_differences_free(&listing->changes);
}

static bool is_field(const struct field_path *path, const struct field_path *field)
{
    return strcmp(path->text, field->text) == 0;
}

// A requeue changes some twenty values. Those that say most come first.
static size_t rank_of(const struct field_path *path, size_t position)
{
    static const struct field_path *const first[] = {
        FIELD(job, job_state), FIELD(job, priority),  FIELD(job, nodes),
        FIELD(job, steps),     FIELD(job, resources), FIELD(job, partition),
    };
    for (size_t i = 0; i < ARRAY_SIZE(first); i++)
        if (is_field(path, first[i]))
            return i;
    return ARRAY_SIZE(first) + position;
}

static void append_value(struct strbuf *out, const struct listing *listing, const struct tree *tree,
                         const struct field_path *path, const struct node *node)
{
    const size_t start = out->length;
    if (node && is_field(path, FIELD(job, job_state)))
        job_state_in_full(out, (uint32_t)node->number, listing->repair->plan.result_file.release);
    else
        fields_append_value(out, tree, node);
    if (!listing->in_full && out->length > start + LONGEST_VALUE_SHOWN) {
        strbuf_truncate(out, start + LONGEST_VALUE_SHOWN);
        strbuf_puts(out, "...");
    }
}

static struct changed_value *find_value(const struct entry *entry, const struct field_path *path)
{
    VECTOR_FOREACH(value, &entry->values)
        if (is_field(path, &value->field))
            return value;
    return NULL;
}

static void add_values(struct listing *listing, struct entry *entry, uint32_t job_id)
{
    struct plan *plan = &listing->repair->plan;
    const struct tree *before = job_reader_tree(&plan->journal_reader);
    const struct tree *after = job_reader_tree(&plan->result_reader);
    VECTOR_FOREACH(change, &listing->changes) {
        AUTO_STRBUF struct strbuf text = {0};
        strbuf_puts(&text, "from ");
        append_value(&text, listing, before, &change->path, change->before);
        strbuf_puts(&text, " to ");
        append_value(&text, listing, after, &change->path, change->after);
        struct changed_value *known = listing->in_full ? NULL : find_value(entry, &change->path);
        const size_t rank = rank_of(&change->path, entry->values.count);
        if (known)
            known->jobs_alike += strcmp(known->text, text.data) == 0;
        else if (listing->in_full || entry->values.count < MOST_VALUES_KEPT)
            VECTOR_PUSH(&entry->values,
                        (struct changed_value){change->path, strbuf_take(&text), job_id, 1, rank});
    }
}

static struct entry *entry_for(struct listing *listing, const struct job *job,
                               const struct planned_job *change)
{
    const struct entry key = {
        .first = change,
        .kills_work = summary_kills_work(job, change),
        .stays_queued = change->actions == ACTION_CLEARED && !job_is_finished(job),
    };
    VECTOR_FOREACH(entry, &listing->entries)
        if (planned_job_code(entry->first) == planned_job_code(change) &&
            entry->first->actions == change->actions &&
            summary_source(listing->repair, entry->first) ==
                summary_source(listing->repair, change) &&
            entry->kills_work == key.kills_work && entry->stays_queued == key.stays_queued)
            return entry;
    VECTOR_PUSH(&listing->entries, key);
    return &listing->entries.items[listing->entries.count - 1];
}

static int add_job(struct listing *listing, const struct planned_job *change, struct error *error)
{
    struct plan *plan = &listing->repair->plan;
    const struct job *job = plan_read_job(plan, change, error);
    if (!job || plan_read_changes(plan, change, &listing->changes, error) < 0)
        return -1;
    struct entry *entry = entry_for(listing, job, change);
    if (entry->job_count++ < SUMMARY_MOST_SHOWN)
        VECTOR_PUSH(&entry->jobs_shown, change);
    if (listing->changes.count)
        add_values(listing, entry, change->job_id);
    return 0;
}

static void print_actions(FILE *out, const struct entry *entry)
{
    AUTO_STRBUF struct strbuf text = {0};
    for (const struct action_words *words = summary_actions; words->action; words++) {
        if (entry->first->actions & words->action) {
            strbuf_separate(&text, " ");
            strbuf_puts(&text, words->sentence);
        }
    }
    if (entry->stays_queued)
        strbuf_puts(&text, " The job stays queued.");
    const struct planned_job *change = entry->first;
    const char *code = planned_job_code(change);
    term_format(out, "  Reason:  ", "%s%s%s", code ? code : "--drop-job",
                change->other_cause ? ". " : "",
                change->other_cause ? change->other_cause->sentence : "");
    term_paragraph(out, "  Repair:  ", strbuf_text(&text));
}

static int compare_ranks(const void *left, const void *right)
{
    return COMPARE(((const struct changed_value *)left)->rank,
                   ((const struct changed_value *)right)->rank);
}

static void print_values(FILE *out, struct entry *entry, bool in_full)
{
    VECTOR_SORT(&entry->values, compare_ranks);
    const size_t count = entry->values.count;
    const size_t shown = in_full ? count : MIN(count, MOST_VALUES_SHOWN);
    for (size_t i = 0; i < shown; i++) {
        const struct changed_value *value = &entry->values.items[i];
        AUTO_STRBUF struct strbuf line = {0};
        strbuf_printf(&line, "%s %s", value->field.text, value->text);
        if (value->jobs_alike < entry->job_count)
            strbuf_printf(&line, " (in job %" PRIu32 "; this differs from job to job)",
                          value->job_id);
        term_paragraph(out, i ? "           " : "  Changes: ", line.data);
    }
    if (shown < count)
        fputs("           More values change. --verbose shows them all.\n", out);
}

static int print_entry(FILE *out, const struct listing *listing, struct entry *entry,
                       struct error *error)
{
    const bool is_shared = entry->job_count > 1;
    fputc('\n', out);
    if (is_shared)
        fprintf(out, "%zu jobs get the same repair:\n", entry->job_count);
    const char *nodes = NULL;
    VECTOR_FOREACH(change, &entry->jobs_shown) {
        const struct job *job = plan_read_job(&listing->repair->plan, *change, error);
        if (!job)
            return -1;
        AUTO(job_summary_free) struct job_summary summary = job_summary_of(job);
        report_job_line(out, is_shared ? "  Job:     " : "Job ", &summary);
        nodes = is_shared ? NULL : job->nodes;
    }
    if (entry->job_count > entry->jobs_shown.count)
        fprintf(out, "           --verbose shows the other %zu.\n",
                entry->job_count - entry->jobs_shown.count);
    print_actions(out, entry);
    const struct source *source = summary_source(listing->repair, entry->first);
    if (source)
        term_format(out, "  From:    ", "%s, saved at %s, %s ago.", source->path,
                    timestamp_format(source->file.saved).text,
                    timestamp_duration(MAX(time(NULL) - source->file.saved, 0)).text);
    print_values(out, entry, listing->in_full);
    if (entry->kills_work)
        term_format(
            out, "  Killed:  ", "slurmctld kills the job's processes%s%s when the nodes register.",
            nodes ? " on " : "", nodes ? nodes : "");
    return 0;
}

static int print_and_clear(FILE *out, struct listing *listing, struct error *error)
{
    VECTOR_FOREACH(entry, &listing->entries)
        if (print_entry(out, listing, entry, error) < 0)
            return -1;
    clear_entries(listing);
    return 0;
}

// The jobs that lose work come first.
int summary_print_jobs(FILE *out, struct repair *repair, bool in_full, struct error *error)
{
    AUTO(listing_free) struct listing listing = {repair, .in_full = in_full};
    for (int is_mild = 0; is_mild <= 1; is_mild++) {
        VECTOR_FOREACH(change, &repair->plan.jobs) {
            const bool loses_work =
                planned_job_is_loss(change) || change->actions & ACTION_REQUEUED;
            if (loses_work != is_mild && (add_job(&listing, change, error) < 0 ||
                                          (in_full && print_and_clear(out, &listing, error) < 0)))
                return -1;
        }
        if (print_and_clear(out, &listing, error) < 0)
            return -1;
    }
    return 0;
}
