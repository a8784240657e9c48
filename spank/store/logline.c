// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/store/logline.h"

#include <inttypes.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <syslog.h>
#include <time.h>

#include "lib/text.h"
#include "spank/record/describe.h"

enum {
    LONGEST_VALUE = 200,
    TIMEOUT_US = 50000,
};

static void add_number(struct strbuf *out, const char *key, int64_t value)
{
    if (value >= 0)
        strbuf_printf(out, " %s=%" PRId64, key, value);
}

static void add_text(struct strbuf *out, const char *key, const char *value)
{
    if (!value)
        return;
    AUTO_STRBUF struct strbuf escaped = {0};
    text_escape(&escaped, value, strnlen(value, LONGEST_VALUE));
    strbuf_printf(out, " %s=\"", key);
    for (const char *c = strbuf_text(&escaped); *c; c++) {
        if (*c == '"' || *c == '\\')
            strbuf_putc(out, '\\');
        strbuf_putc(out, *c);
    }
    strbuf_putc(out, '"');
}

void logline_format(struct strbuf *out, const struct record *record)
{
    const struct record_frame *culprit = describe_culprit(record);
    strbuf_puts(out, "event=crash");
    add_text(out, "cluster", record->cluster);
    add_number(out, "job_id", record->job_id);
    add_number(out, "array_job_id", record->array_job_id);
    add_number(out, "array_task_id", record->array_task_id);
    add_text(out, "step_id", record->step_id);
    add_number(out, "user_id", record->user_id);
    add_text(out, "node", record->node);
    add_number(out, "rank", record->rank);
    add_number(out, "pid", record->pid);
    add_number(out, "count", record->count);
    add_text(out, "signal", record->signal);
    add_text(out, "cause", record_cause_names[record->cause]);
    add_text(out, "signature", record->signature);
    add_text(out, "core", record_core_status_names[record->core.status]);
    add_text(out, "executable", record->executable);
    add_text(out, "function", culprit ? culprit->function : NULL);
}

static int connect_to_daemon(int type)
{
    const struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = "/dev/log"};
    const struct timeval timeout = {.tv_usec = TIMEOUT_US};
    AUTO_CLOSE int fd = socket(AF_UNIX, type | SOCK_CLOEXEC, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout) < 0 ||
        connect(fd, (const struct sockaddr *)&address, sizeof address) < 0)
        return -1;
    return TAKE(fd, -1);
}

void logline_send(const struct record *record)
{
    static bool gave_up;
    if (gave_up)
        return;
    AUTO_CLOSE int fd = connect_to_daemon(SOCK_DGRAM);
    const bool stream = fd < 0 && errno == EPROTOTYPE;
    if (stream)
        fd = connect_to_daemon(SOCK_STREAM);

    char stamp[32];
    strftime(stamp, sizeof stamp, "%b %e %T", localtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    AUTO_STRBUF struct strbuf line = {0};
    strbuf_printf(&line, "<%d>%s crashlog: ", LOG_DAEMON | LOG_NOTICE, stamp);
    logline_format(&line, record);
    // On a stream, the NUL ends the message.
    gave_up = fd < 0 || send(fd, line.data, line.length + stream, MSG_NOSIGNAL) < 0;
}
