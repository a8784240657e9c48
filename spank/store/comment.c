// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/store/comment.h"

#include <ctype.h>
#include <string.h>
#include <time.h>

#include "lib/child.h"
#include "lib/file.h"
#include "spank/record/describe.h"

#define TAG "crashlog: "
#define STAMP ".last-comment"

enum {
    NODE_INTERVAL_SECONDS = 10,
    TIMEOUT_MS = 2000,
    LONGEST_NAME = 40,
    // squeue pads or cuts each field to a width, which is safe from whatever the comment holds.
    ID_WIDTH = 12,
    NODE_WIDTH = 256,
    COMMENT_WIDTH = 4096,
    ROW_WIDTH = ID_WIDTH + NODE_WIDTH + COMMENT_WIDTH + 1,
};

bool comment_claim(const struct store_settings *settings, int queue, const struct store *store,
                   const struct record *record)
{
    if (settings->admin_comment == COMMENT_NO || record->kind != KIND_CRASH ||
        (settings->admin_comment == COMMENT_FIRST_NODE && record->node_index > 0))
        return false;
    struct stat last;
    if (fstatat(queue, STAMP, &last, 0) == 0 &&
        labs(time(NULL) - last.st_mtime) < NODE_INTERVAL_SECONDS)
        return false;
    return store_claim_job(store, record) &&
           file_replace(queue, STAMP, "", 0, 0600, false, NULL) == 0;
}

// sacct prints the field raw, and between bars, so only the plainest characters go into it.
static void add_name(struct strbuf *out, const char *before, const char *name)
{
    if (!name)
        return;
    strbuf_puts(out, before);
    for (size_t i = 0; name[i] && i < LONGEST_NAME; i++)
        strbuf_putc(out,
                    isalnum((unsigned char)name[i]) || strchr("._-+:", name[i]) ? name[i] : '?');
}

static void add_line(struct strbuf *out, const struct record *record)
{
    const struct record_frame *culprit = describe_culprit(record);
    add_name(out, TAG, record_cause_names[record->cause]);
    add_name(out, " ", record->signal);
    add_name(out, " in ", describe_program(record));
    add_name(out, " at ", culprit ? culprit->function : NULL);
    add_name(out, " on ", record->node);
}

static char *unpadded(const char *field, size_t width)
{
    while (width && field[width - 1] == ' ')
        width--;
    return xstrndup(field, width);
}

// The comment that the job has now, or null if this node must leave it alone.
static char *read_comment(const struct store_settings *settings, const struct record *record)
{
    AUTO_FREE char *jobs = xasprintf("--jobs=%" PRId64, record->job_id);
    AUTO_FREE char *format =
        xasprintf("--Format=jobid:%d,batchhost:%d,%s:%d", ID_WIDTH, NODE_WIDTH,
                  settings->comment_field == FIELD_ADMIN_COMMENT ? "admin_comment" : "comment",
                  COMMENT_WIDTH);
    AUTO_STRBUF struct strbuf rows = {0};
    if (child_run_program((const char *[]){"squeue", "--noheader", jobs, format, NULL}, TIMEOUT_MS,
                          &rows))
        return NULL;
    for (size_t start = 0; start + ROW_WIDTH <= rows.length; start += ROW_WIDTH) {
        const char *row = rows.data + start;
        if (strtoll(row, NULL, 10) != record->job_id)
            continue;
        AUTO_FREE char *first_node = unpadded(row + ID_WIDTH, NODE_WIDTH);
        AUTO_FREE char *comment = unpadded(row + ID_WIDTH + NODE_WIDTH, COMMENT_WIDTH);
        const bool may_be_cut = strlen(comment) > COMMENT_WIDTH / 2;
        if (may_be_cut || strstr(comment, TAG) ||
            (settings->admin_comment == COMMENT_FIRST_NODE &&
             strcmp(first_node, record->node) != 0))
            return NULL;
        return xstrdup(strcmp(comment, "(null)") == 0 ? "" : comment);
    }
    return NULL;
}

void comment_post(const struct store_settings *settings, const struct record *record)
{
    AUTO_FREE char *before = read_comment(settings, record);
    if (!before)
        return;
    AUTO_STRBUF struct strbuf setting = {0};
    strbuf_printf(&setting, "%s=%s%s", comment_field_names[settings->comment_field], before,
                  *before ? "; " : "");
    add_line(&setting, record);
    // One task of an array has the array's own id, which would update them all.
    AUTO_STRBUF struct strbuf job = {0};
    strbuf_puts(&job, "JobId=");
    describe_job(&job, record);
    child_run_program((const char *[]){"scontrol", "update", job.data, setting.data, NULL},
                      TIMEOUT_MS, NULL);
}
