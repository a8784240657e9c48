// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/monitor/supervisor.h"

#include <fcntl.h>

#include "lib/child.h"
#include "lib/term.h"
#include "lib/text.h"
#include "lib/user.h"
#include "validator/checks/run/run.h"

enum {
    FAILURE_REPORT_SECONDS = 5,
};

struct task {
    const struct subject_request *request; // null to report `failure` instead
    const struct error *failure;
    supervisor_reporter *report;
    const void *context;
    unsigned timeout;
};

static bool root_is_squashed(const struct subject *subject)
{
    if (geteuid() != 0 || !subject->is_live)
        return false;
    AUTO_FREE char *path = xasprintf("%s/%s", subject->path, kind_job_state.name);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    return fd < 0 && errno == EACCES;
}

// cron and some units run as root, whom NFS may refuse, and nobody is there to try again.
static void retry_as_slurm_user(struct check *check, struct subject *subject,
                                const struct subject_request *request)
{
    uid_t uid;
    if (user_parse(subject->conf->slurm_user, &uid, NULL) < 0 || setresuid(uid, uid, 0) < 0)
        return;
    check_free(check);
    subject_close(subject);
    check_open_and_run(check, subject, request);
    if (setresuid(0, 0, 0) < 0)
        term_message("cannot become root again: %s", strerror(errno));
}

static int perform(void *context, struct error *error)
{
    (void)error;
    const struct task *task = context;
    AUTO(subject_close) struct subject subject = SUBJECT_INIT;
    AUTO(check_free) struct check check = {.subject = &subject};
    if (task->request)
        check_open_and_run(&check, &subject, task->request);
    else
        check_report_failure(&check, NULL, task->failure);
    if (root_is_squashed(&subject))
        retry_as_slurm_user(&check, &subject, task->request);
    return task->report(&check, task->context);
}

static void relay(FILE *stream, const struct strbuf *output)
{
    fwrite(strbuf_text(output), 1, output->length, stream);
    fflush(stream);
}

static int supervise(struct task *task, struct error *error)
{
    const struct child_plan plan = {.name = "The check",
                                    .function = perform,
                                    .context = task,
                                    .out = CHILD_CAPTURE,
                                    .err = CHILD_CAPTURE,
                                    .timeout_ms = task->timeout * INT64_C(1000)};
    AUTO_CHILD struct child child = CHILD_INIT;
    const int status = child_run(&child, &plan, error);
    if (child.is_late)
        return error_set(error, "The check gave up after %u second%s: a file system may be hung",
                         task->timeout, text_plural(task->timeout));
    if (status >= 0)
        relay(stdout, &child.out.text);
    relay(stderr, &child.err.text);
    return status;
}

int supervisor_report_failure(const struct error *why, supervisor_reporter *report,
                              const void *context)
{
    struct error error;
    const int status =
        supervise(&(struct task){NULL, why, report, context, FAILURE_REPORT_SECONDS}, &error);
    if (status < 0)
        term_message("%s", why->text);
    return status;
}

int supervisor_check(const struct subject_request *request, unsigned timeout,
                     supervisor_reporter *report, const void *context)
{
    struct error error = {0};
    const int status = supervise(&(struct task){request, NULL, report, context, timeout}, &error);
    return status < 0 ? supervisor_report_failure(&error, report, context) : status;
}
