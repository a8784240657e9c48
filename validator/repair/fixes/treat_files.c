// SPDX-License-Identifier: GPL-2.0-or-later
// One round over the state files other than job_state. A faulty file is replaced by a whole copy.
// If there is none, it keeps its valid records. If it cannot, it is emptied or removed.
#include <fcntl.h>
#include <time.h>

#include "lib/copy.h"
#include "lib/text.h"
#include "lib/timestamp.h"
#include "validator/repair/fixes/file_contents.h"
#include "validator/repair/fixes/fixes.h"
#include "validator/state/empty_file.h"

struct faulty_file {
    struct repair *repair;
    const struct state_kind *kind;
    VECTOR(const struct finding *) findings;
    struct state_file file;
    enum open_result opened;
    struct contents contents;
};

static void faulty_file_free(struct faulty_file *faulty)
{
    VECTOR_FREE(&faulty->findings);
    state_file_close(&faulty->file);
    contents_free(&faulty->contents);
}

PRINTF_LIKE(2)
static struct file_change *describe(const struct faulty_file *faulty, const char *format, ...)
{
    struct file_change *change = plan_change_file(&faulty->repair->plan, faulty->kind);
    struct strbuf text = {0};
    if (change->description)
        strbuf_printf(&text, "%s ", change->description);
    va_list arguments;
    va_start(arguments, format);
    strbuf_vprintf(&text, format, arguments);
    va_end(arguments);
    free(change->description);
    change->description = strbuf_take(&text);
    return change;
}

static int replace_with(struct faulty_file *faulty, struct source *copy, struct contents *its,
                        struct error *error)
{
    struct workspace *workspace = &faulty->repair->workspace;
    if (workspace_begin(workspace, error) < 0 ||
        copy_bytes(copy->file.window.fd, 0, fileno(workspace->draft), copy->path, error) < 0 ||
        workspace_commit(workspace, faulty->kind, error) < 0)
        return -1;
    AUTO_STRBUF struct strbuf lost = {0};
    contents_list_missing(&lost, &faulty->contents, its);
    describe(faulty,
             "The file is replaced by %s, which was saved at %s. Any later change is lost%s%s.",
             copy->path, timestamp_format(copy->file.saved).text, lost.length ? ", such as: " : "",
             strbuf_text(&lost))
        ->took_other_copy = true;
    return 1;
}

// A copy with fewer records than are still whole would lose more than a cut does.
static int take_other_copy(struct faulty_file *faulty, struct error *error)
{
    struct repair *repair = faulty->repair;
    const struct file_change *change = plan_find_file(&repair->plan, faulty->kind);
    if (change && change->took_other_copy)
        return 0;
    AUTO(sources_free) source_list copies = {0};
    sources_open(&copies, repair->subject, &repair->other_copies, faulty->kind);
    const enum release target = repair->check.target.release;
    VECTOR_FOREACH(copy, &copies) {
        const enum release release = copy->file.release;
        AUTO(contents_free) struct contents its = {0};
        if ((!release || (release <= target && release >= release_oldest_loaded(target))) &&
            contents_read(&its, &copy->file, NULL) == 0 && its.is_whole &&
            its.items.count >= faulty->contents.items.count)
            return replace_with(faulty, copy, &its, error);
    }
    return 0;
}

static bool is_at_fault(const struct faulty_file *faulty, const struct item *item)
{
    VECTOR_FOREACH(finding, &faulty->findings)
        if ((*finding)->offset >= item->start && (*finding)->offset < item->end)
            return true;
    return false;
}

static const char *meaning_of_loss(const struct state_kind *kind)
{
    if (kind == &kind_node_state)
        return " A node whose record is lost is no longer drained or down. If it is a dynamic "
               "node, it is gone.";
    if (kind == &kind_dbd_messages)
        return " Look for runaway jobs with `sacctmgr show runawayjobs`.";
    return "";
}

static void describe_cut(const struct faulty_file *faulty, const char *dropped)
{
    const struct contents *contents = &faulty->contents;
    const char *records = faulty->kind->records_name;
    if (!contents->is_whole)
        describe(faulty,
                 "The file is cut back to its %zu whole record%s. This loses %s%sany later %s.%s",
                 contents->items.count, text_plural(contents->items.count),
                 contents->damaged_label ? contents->damaged_label : "",
                 contents->damaged_label ? " and " : "", records, meaning_of_loss(faulty->kind));
    if (*dropped)
        describe(faulty, "These %s are dropped (%s): %s.%s", records,
                 faulty->findings.items[0]->kind->code, dropped, meaning_of_loss(faulty->kind));
}

static int keep_valid_records(struct faulty_file *faulty, struct error *error)
{
    AUTO_STRBUF struct strbuf dropped = {0};
    VECTOR_FOREACH(item, &faulty->contents.items)
        if (is_at_fault(faulty, item))
            contents_add_to_list(&dropped, "%s", *item->label ? item->label : "one with no name");
    if (faulty->contents.is_whole && !dropped.length)
        return 0;
    struct workspace *workspace = &faulty->repair->workspace;
    if (workspace_begin(workspace, error) < 0 ||
        workspace_copy(workspace, &faulty->file, 0, faulty->file.records_start, error) < 0)
        return -1;
    VECTOR_FOREACH(item, &faulty->contents.items)
        if (!is_at_fault(faulty, item) && workspace_copy(workspace, &faulty->file, item->start,
                                                         item->end - item->start, error) < 0)
            return -1;
    describe_cut(faulty, strbuf_text(&dropped));
    return workspace_commit(workspace, faulty->kind, error) < 0 ? -1 : 1;
}

static int remove_file(const struct faulty_file *faulty, struct error *error)
{
    describe(faulty,
             "The file is removed, and its contents are lost. slurmctld writes a new one.%s",
             meaning_of_loss(faulty->kind))
        ->is_removed = true;
    return copy_remove(faulty->repair->workspace.directory, faulty->kind->name, error) < 0 ? -1 : 1;
}

static int empty_or_remove(struct faulty_file *faulty, struct error *error)
{
    struct repair *repair = faulty->repair;
    const struct check *check = &repair->check;
    if (empty_file_is_better_than_none(faulty->kind) && release_has_layouts(check->release)) {
        AUTO_STRBUF struct strbuf header = {0};
        empty_file_append(&header, faulty->kind, check->release,
                          check->saved ? check->saved : time(NULL));
        if (workspace_begin(&repair->workspace, error) < 0)
            return -1;
        fwrite(header.data, 1, header.length, repair->workspace.draft);
        describe(faulty,
                 "The file is replaced by one with no %s, because no copy of it can be %s.%s",
                 faulty->kind->records_name, faulty->findings.count ? "read" : "used",
                 meaning_of_loss(faulty->kind));
        return workspace_commit(&repair->workspace, faulty->kind, error) < 0 ? -1 : 1;
    }
    if (repair->subject->lone_kind)
        return 0;
    if (faulty->opened != OPEN_MISSING)
        return remove_file(faulty, error);
    // Through 19.05 slurmctld can do without last_tres only if the accounting cache is gone too.
    const struct faulty_file cache = {.repair = repair, .kind = &kind_assoc_mgr_state};
    return faulty->kind == &kind_last_tres &&
                   !faccessat(repair->workspace.directory, cache.kind->name, F_OK, 0)
               ? remove_file(&cache, error)
               : 0;
}

static int open_faulty(struct faulty_file *faulty, struct error *error)
{
    faulty->opened = state_file_open(&faulty->file, faulty->repair->workspace.directory,
                                     faulty->kind->name, faulty->kind, error);
    if (faulty->opened == OPEN_FAILED || faulty->opened == OPEN_NOT_A_FILE)
        return -1;
    return faulty->opened == OPEN_OK ? contents_read(&faulty->contents, &faulty->file, error) : 0;
}

// With only some of its lists, the accounting cache would pass for a whole one.
static bool may_keep_some_records(const struct faulty_file *faulty)
{
    return faulty->opened == OPEN_OK && faulty->kind->record &&
           faulty->kind != &kind_assoc_mgr_state;
}

int treat_culprit_file(struct repair *repair, const struct state_kind *kind, struct error *error)
{
    AUTO(faulty_file_free) struct faulty_file faulty = {repair, kind, .file = STATE_FILE_INIT};
    int changed = open_faulty(&faulty, error) < 0 ? -1 : take_other_copy(&faulty, error);
    if (!changed && may_keep_some_records(&faulty))
        changed = keep_valid_records(&faulty, error);
    return changed ? changed : empty_or_remove(&faulty, error);
}

static int treat_file(struct faulty_file *faulty, struct error *error)
{
    const struct finding *worst = faulty->findings.items[0];
    if (open_faulty(faulty, error) < 0)
        return -1;

    // Another copy would have the same fault, unless the fault is damage.
    const bool wants_other_copy = worst->kind->treatment == TREATMENT_OTHER_COPY;
    const int replaced = wants_other_copy ? take_other_copy(faulty, error) : 0;
    if (replaced)
        return replaced;
    if (may_keep_some_records(faulty))
        return keep_valid_records(faulty, error);
    if (open_result_is_absent(faulty->opened) &&
        effect_verdict(worst->rule->effect) != VERDICT_CRITICAL)
        return 0;
    return empty_or_remove(faulty, error);
}

int treat_files(struct repair *repair, struct error *error)
{
    int changes = 0;
    for (const struct state_kind *const *kind = state_kinds; *kind; kind++) {
        AUTO(faulty_file_free)
        struct faulty_file faulty = {repair, *kind, .file = STATE_FILE_INIT};
        VECTOR_FOREACH(finding, &repair->check.findings)
            if (*kind != &kind_job_state && repair_treats(finding) &&
                repair_file_of(repair, finding) == *kind)
                VECTOR_PUSH(&faulty.findings, finding);
        const int changed = faulty.findings.count ? treat_file(&faulty, error) : 0;
        if (changed < 0)
            return -1;
        changes += changed;
    }
    return changes;
}
