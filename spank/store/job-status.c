// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/store/job-status.h"

#include <string.h>

#include "lib/child.h"
#include "lib/text.h"
#include "lib/xalloc.h"

enum {
    SLURM_TIMEOUT_MS = 5000
};

static char *value_after(const char *text, const char *key, const char *ends)
{
    const char *found = strstr(text, key);
    return found ? xstrndup(found + strlen(key), strcspn(found + strlen(key), ends)) : NULL;
}

bool job_status_parse(struct job_status *status, const char *text)
{
    const char *fields = strstr(text, "\n   UserId="); // past the job's name
    if (!fields || !strstr(fields, "\n   JobState="))
        return false;
    AUTO_FREE char *batch_flag = value_after(fields, " BatchFlag=", " \n");
    *status = (struct job_status){
        .state = value_after(fields, "\n   JobState=", " \n"),
        .exit_code = value_after(fields, " ExitCode=", " \n"),
        .time = value_after(fields, " EndTime=", " \n"),
        .nodes = value_after(fields, " NodeList=", " \n"),
        .id = value_after(text, "JobId=", " \n"),
        .user = value_after(fields, " UserId=", " \n"),
        .reason = value_after(fields, " Reason=", " \n"),
        .output = value_after(fields, "\n   StdOut=", "\n"),
        .errors = value_after(fields, "\n   StdErr=", "\n"),
        .has_script = batch_flag && strcmp(batch_flag, "0") != 0,
        .is_one_job = !strstr(fields, "\n\nJobId="),
    };
    return true;
}

bool job_status_ask_controller(struct job_status *status, const char *job, bool is_patient)
{
    AUTO_STRBUF struct strbuf out = {0};
    return child_run_program((const char *[]){"scontrol", "show", "job", job, NULL},
                             is_patient ? 0 : SLURM_TIMEOUT_MS, &out) == 0 &&
           job_status_parse(status, strbuf_text(&out));
}

void job_status_ask_database(struct job_status *status, const char *job)
{
    AUTO_STRBUF struct strbuf out = {0};
    const char *argv[] = {"sacct",
                          "--allocations",
                          "--noheader",
                          "--parsable2",
                          "--format=State,ExitCode,End,NodeList",
                          "--jobs",
                          job,
                          NULL};
    if (child_run_program(argv, SLURM_TIMEOUT_MS, &out) < 0 || !out.length)
        return;
    char *rest = out.data;
    status->state = xstrdup(strsep(&rest, "|\n"));
    status->exit_code = xstrdup(strsep(&rest, "|\n"));
    status->time = xstrdup(strsep(&rest, "|\n"));
    status->nodes = xstrdup(strsep(&rest, "|\n"));
}

bool job_status_is(const struct job_status *status, const char *state)
{
    return status->state && text_starts_with(status->state, state);
}

bool job_status_step_timed_out(const char *step)
{
    AUTO_STRBUF struct strbuf out = {0};
    child_run_program((const char *[]){"scontrol", "show", "step", step, NULL}, 0, &out);
    return strstr(strbuf_text(&out), "\n   State=TIMEOUT ");
}

void job_status_free(struct job_status *status)
{
    char *const texts[] = {status->state,  status->exit_code, status->time,
                           status->nodes,  status->id,        status->user,
                           status->reason, status->output,    status->errors};
    for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
        free(texts[i]);
}
