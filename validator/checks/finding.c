// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/checks/finding.h"

#include <inttypes.h>

#include "lib/text.h"
#include "lib/user.h"
#include "validator/state/job_names.h"

struct job_summary job_summary_of(const struct job *job)
{
    struct job_summary summary = {
        .job_id = job->job_id,
        .user_id = job->user_id,
        .name = xstrdup(job->name),
        .user_name = xstrdup(job->user_name),
    };
    AUTO_STRBUF struct strbuf text = {0};
    job_display_id(&text, job);
    summary.display_id = xstrdup(strbuf_text(&text));
    strbuf_truncate(&text, 0);
    job_state_in_full(&text, job->job_state, job->release);
    summary.state = xstrdup(strbuf_text(&text));
    strbuf_truncate(&text, 0);
    job_step_names(&text, job);
    summary.steps = xstrdup(strbuf_text(&text));
    return summary;
}

void job_summary_free(struct job_summary *summary)
{
    free(summary->display_id);
    free(summary->name);
    free(summary->user_name);
    free(summary->state);
    free(summary->steps);
}

const char *job_summary_user(const struct job_summary *summary)
{
    return summary->user_name ? summary->user_name : user_name(summary->user_id);
}

static bool skip_prefix(const char **text, const char *prefix)
{
    const bool matches = text_starts_with(*text, prefix);
    if (matches)
        *text += strlen(prefix);
    return matches;
}

char *finding_remedy(const char *remedy, uint32_t job_id, const struct subject *subject)
{
    struct strbuf text = {0};
    for (const char *brace; (brace = strchr(remedy, '{'));) {
        strbuf_append(&text, remedy, (size_t)(brace - remedy));
        remedy = brace;
        if (skip_prefix(&remedy, "{job}")) {
            if (job_id)
                strbuf_printf(&text, "%" PRIu32, job_id);
            else
                strbuf_puts(&text, "JOBID");
        } else if (skip_prefix(&remedy, "{state}")) {
            text_shell_quote(&text, subject && subject->path ? subject->path : "STATE");
        } else if (skip_prefix(&remedy, "{subject}")) {
            AUTO_FREE char *arguments = subject ? subject_arguments(subject) : xstrdup("");
            strbuf_puts(&text, arguments);
        } else {
            strbuf_putc(&text, *remedy++);
        }
    }
    strbuf_puts(&text, remedy);
    return strbuf_take(&text);
}

int finding_compare(const void *left, const void *right)
{
    const struct finding *a = left;
    const struct finding *b = right;
    int order = COMPARE(a->is_ignored, b->is_ignored);
    if (!order)
        order = COMPARE(b->rule->effect, a->rule->effect);
    if (!order)
        order = COMPARE(a->kind, b->kind);
    if (!order)
        order = COMPARE(a->rule, b->rule);
    if (!order)
        order = strcmp(a->file ? a->file : "", b->file ? b->file : "");
    if (!order)
        order = COMPARE(a->offset, b->offset);
    return order ? order : strcmp(a->message, b->message);
}

void finding_free(struct finding *finding)
{
    free(finding->file);
    free(finding->message);
    job_summary_free(&finding->job);
}
