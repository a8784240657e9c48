// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/postmortem/last_run.h"

#include <ctype.h>
#include <fcntl.h>
#include <string.h>

#include "lib/child.h"
#include "lib/cleanup.h"
#include "lib/file.h"
#include "lib/number.h"
#include "lib/text.h"
#include "validator/rehearsal/log.h"

enum {
    TAIL_BYTES = 1 << 20,
    MOST_ERRORS = 6,
    RECENT_LINES = 100, // an error before these has no bearing on the end
    LONGEST_LINE = 1000,
    JOURNAL_TIMEOUT_MS = 30000,
};

static bool is_start(const char *line)
{
    return text_starts_with(line, "slurmctld version ") && strstr(line, " started");
}

// systemd's line tells of a kill, which slurmctld cannot log.
static bool is_error(const char *line)
{
    return log_has_level(line, "error: ") || strstr(line, "service: Main process exited");
}

void last_run_parse(struct crash *crash, char *text)
{
    AUTO(log_free) struct log log;
    log_parse(&log, text);
    const char *const *lines = log.lines.items;
    size_t first = log.lines.count;
    size_t end = log.lines.count;
    for (; first && !is_start(lines[first - 1]) && log.lines.count - first < RECENT_LINES;
         first--) {
        // slurmscriptd only follows its parent, and a start can fail before it logs its version.
        if (end == log.lines.count && !crash->fatal && log_has_level(lines[first - 1], "fatal: ") &&
            !strstr(lines[first - 1], "slurmscriptd: ")) {
            crash->fatal = xstrndup(lines[first - 1], LONGEST_LINE);
            end = first - 1;
        }
    }
    size_t errors = 0;
    size_t from = end;
    while (from > first && errors < MOST_ERRORS)
        errors += is_error(lines[--from]);
    for (size_t i = from; i < end; i++)
        if (is_error(lines[i]) && (i == from || strcmp(lines[i], lines[i - 1]) != 0))
            VECTOR_PUSH(&crash->last_errors, xstrndup(lines[i], LONGEST_LINE));
}

int last_run_from_file(struct crash *crash, const char *path, struct error *error)
{
    struct stat status;
    AUTO_CLOSE int fd = file_open_regular(AT_FDCWD, path, 0, &status, error);
    if (fd < 0)
        return -1;
    AUTO_FREE char *text = xcalloc(TAIL_BYTES + 1, 1);
    const ssize_t length =
        file_pread_all(fd, text, TAIL_BYTES, MAX(status.st_size - TAIL_BYTES, 0));
    if (length < 0)
        return error_sys(error, "cannot read %s", path);
    for (ssize_t i = 0; i < length; i++) // logrotate's copytruncate leaves zeroes
        if (!text[i] || text[i] == '\r')
            text[i] = '\n';
    crash->log_path = xstrdup(path);
    crash->log_time = status.st_mtime;
    last_run_parse(crash, TAKE(text, NULL));
    return 0;
}

// Each entry begins "SECONDS.MICROSECONDS HOST PROGRAM[PID]: ".
void last_run_from_journal(struct crash *crash)
{
    AUTO_STRBUF struct strbuf entries = {0};
    child_run_program((const char *const[]){"journalctl", "--quiet", "--no-pager", "--all",
                                            "--unit=slurmctld.service", "--lines=1000",
                                            "--output=short-unix", NULL},
                      JOURNAL_TIMEOUT_MS, &entries);
    if (!entries.length)
        return;
    struct strbuf text = {0};
    for (char *rest = entries.data, *entry; (entry = strsep(&rest, "\n"));) {
        const char *message = strstr(entry, ": ");
        uint64_t time;
        if (!message || !number_scan(&(const char *){entry}, INT64_MAX, &time))
            continue;
        strbuf_printf(&text, "%s\n", message + strlen(": "));
        if (strstr(entry, " slurmctld["))
            crash->log_time = (int64_t)time;
    }
    crash->log_path = xstrdup("journal");
    last_run_parse(crash, strbuf_take(&text));
}

// An array's task is written "JobId=10_2(12)", with the record's own id last.
uint32_t last_run_job_in(const char *line)
{
    static const char *const labels[] = {"JobId=", "StepId=", "job_id=", "job "};
    for (size_t i = 0; i < ARRAY_SIZE(labels); i++) {
        const char *at = strcasestr(line, labels[i]);
        uint64_t id;
        if (!at || (at > line && isalnum((unsigned char)at[-1])))
            continue;
        at += strlen(labels[i]);
        if (!number_scan(&at, UINT32_MAX, &id))
            continue;
        const char *own = at + strspn(at, "_+0123456789");
        if (own > at && *own++ == '(')
            number_scan(&own, UINT32_MAX, &id);
        return (uint32_t)id;
    }
    return 0;
}

const struct state_kind *last_run_file_in(const char *line)
{
    static const struct {
        const char *words;
        const char *file;
    } others[] = {
        {"last job ID", "job_state"},           {"node data", "node_state"},
        {"partition data", "part_state"},       {"partition state", "part_state"},
        {"reservation data", "resv_state"},     {"reservation state", "resv_state"},
        {"trigger data", "trigger_state"},      {"CLUSTER NAME MISMATCH", "clustername"},
        {"CLUSTER ID MISMATCH", "clustername"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(others); i++)
        if (strstr(line, others[i].words))
            return state_kind_from_name(others[i].file);
    for (const struct state_kind *const *kind = state_kinds; *kind; kind++) {
        AUTO_FREE char *spaced = xstrdup((*kind)->name);
        for (char *c = spaced; (c = strchr(c, '_'));)
            *c = ' ';
        if (strstr(line, (*kind)->name) || (strchr(spaced, ' ') && strcasestr(line, spaced)))
            return *kind;
    }
    return NULL;
}
