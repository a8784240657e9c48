// SPDX-License-Identifier: GPL-2.0-or-later
// slurm-crashlog stacks: where a running job's processes are.
//
// It starts a step that does nothing on each of the job's nodes. Slurm lets only the job's owner do
// that. The plugin in that step, which is root, samples the job's other steps and answers on
// stderr.
#include <grp.h>
#include <pwd.h>
#include <string.h>

#include "lib/child.h"
#include "lib/number.h"
#include "lib/slurm/hostlist.h"
#include "lib/term.h"
#include "lib/text.h"
#include "spank/cli/commands.h"
#include "spank/cli/live/answer.h"
#include "spank/cli/no-record.h"
#include "spank/cli/output.h"
#include "spank/cli/query/late-names.h"
#include "spank/cli/story.h"
#include "spank/protocol/event.h"
#include "spank/store/job-status.h"

enum {
    SRUN_TIMEOUT_MS = 90 * 1000,
    MOST_ANSWER_BYTES = 1 << 30,
};

// Inside another job, that job's variables would become options of srun.
static void forget_slurm_variables(void)
{
    for (char **entry = environ; *entry;) {
        AUTO_FREE char *name = xstrndup(*entry, strcspn(*entry, "="));
        const bool is_option =
            (text_starts_with(name, "SLURM_") || text_starts_with(name, "SRUN_")) &&
            !text_starts_with(name, "SLURM_CONF");
        if (!is_option || !strchr(*entry, '=') || unsetenv(name) < 0)
            entry++;
    }
}

// Not even root can start a step in another user's job. Root's variables stay here.
static int prepare_srun(void *context, struct error *error)
{
    const uid_t owner = *(const uid_t *)context;
    forget_slurm_variables();
    if (getuid() == owner)
        return 0;
    AUTO_FREE char *path = xstrdup(getenv("PATH"));
    AUTO_FREE char *configuration = xstrdup(getenv("SLURM_CONF"));
    clearenv();
    if (path)
        setenv("PATH", path, 1);
    if (configuration)
        setenv("SLURM_CONF", configuration, 1);
    const struct passwd *account = getpwuid(owner);
    if (!account)
        return error_set(error, "this host does not know the job's owner, uid %u", owner);
    if (chdir("/") < 0 || initgroups(account->pw_name, account->pw_gid) < 0 ||
        setgid(account->pw_gid) < 0 || setuid(owner) < 0)
        return error_sys(error, "cannot become the job's owner");
    return 0;
}

static int check_job(const struct job_status *status, const char *job, uid_t *owner,
                     struct error *error)
{
    const char *id = status->user ? strrchr(status->user, '(') : NULL;
    uint64_t uid = 0;
    if (!status->is_one_job)
        return error_set(error, "%s is several jobs. Name one, such as %s_1 or %s+0", job, job,
                         job);
    if (!id || (id++, !number_scan(&id, UINT32_MAX, &uid)) || !status->nodes)
        return error_set(error, "scontrol does not show the owner and the nodes of job %s", job);
    *owner = (uid_t)uid;
    if (getuid() != 0 && getuid() != *owner)
        return error_set(
            error, "job %s is another user's. Only its owner and root may see its stacks", job);
    return 0;
}

static int ask_nodes(struct answer *answer, const struct job_status *status, uid_t owner,
                     struct error *error)
{
    size_t count = 0;
    if (hostlist_count(status->nodes, &count, error) < 0)
        return -1;
    AUTO_FREE char *job = xasprintf("--jobid=%s", status->id);
    AUTO_FREE char *nodes = xasprintf("--nodes=%zu", count);
    AUTO_FREE char *tasks = xasprintf("--ntasks=%zu", count);
    static const char variable[] = "--export=" EVENT_REQUEST_VARIABLE "=1";
    const char *argv[] = {"srun",
                          job,
                          nodes,
                          tasks,
                          "--ntasks-per-node=1",
                          "--cpus-per-task=1",
                          "--overlap",
                          "--mem=0",
                          "--gres=none",
                          "--mpi=none",
                          "--cpu-bind=none",
                          "--chdir=/",
                          "--input=none",
                          "--wait=0",
                          "--immediate=20",
                          "--job-name=crashlog-stacks",
                          variable,
                          "/bin/true",
                          NULL};
    AUTO_CHILD struct child srun = CHILD_INIT;
    const int result = child_run(&srun,
                                 &(struct child_plan){.function = prepare_srun,
                                                      .context = &owner,
                                                      .argv = argv,
                                                      .err = CHILD_CAPTURE,
                                                      .most_output = MOST_ANSWER_BYTES,
                                                      .timeout_ms = SRUN_TIMEOUT_MS},
                                 error);
    answer_parse(answer, srun.err.text.data);
    if (answer->nodes.count)
        return 0;
    if (result > 0)
        error_set(error, "cannot start a step in the job: %s", strbuf_text(&answer->remarks));
    if (result == 0)
        error_set(error, "no node of the job answered. The plugin is off there, or is too old");
    return -1;
}

struct silence {
    const struct answer *answer;
    struct record_strings nodes;
};

static bool note_if_silent(const char *node, void *context)
{
    struct silence *silence = context;
    if (!answer_has_node(silence->answer, node))
        VECTOR_PUSH(&silence->nodes, xstrdup(node));
    return true;
}

static void list_silent_nodes(struct strbuf *out, const struct answer *answer, const char *nodes)
{
    struct silence silence = {.answer = answer};
    hostlist_each(nodes, note_if_silent, &silence, NULL);
    hostlist_compress(out, (const char *const *)silence.nodes.items, silence.nodes.count);
    record_strings_free(&silence.nodes);
}

static int show(struct answer *answer, const struct options *options, const char *nodes)
{
    AUTO_RUNS struct runs runs = {0};
    const char *step = options->filter.jobs.items->step;
    VECTOR_FOREACH(record, &answer->records)
        if (!step || !strcmp(record->step_id, step))
            VECTOR_PUSH(&runs.records, TAKE(*record, record_init()));
    if (runs.records.count)
        VECTOR_PUSH(&runs.list,
                    (struct run){.records = runs.records.items, .count = runs.records.count});
    late_names_add(runs.records.items, runs.records.count);
    AUTO_STRBUF struct strbuf silent = {0};
    list_silent_nodes(&silent, answer, nodes);
    if (options->json) {
        AUTO_JSON json_object *head = json_new_document(OUTPUT_SCHEMA_VERSION);
        json_set_text(head, "silent_nodes", silent.length ? silent.data : NULL);
        story_print_json(&runs, head);
    } else if (runs.list.count) {
        story_print(runs.list.items, options->verbose);
    } else {
        printf("No process of that %s is running.\n", step ? "step" : "job");
    }
    if (silent.length)
        term_message("warning: no answer came from %s, so ranks may be missing", silent.data);
    return runs.list.count ? STATUS_OK : STATUS_NO;
}

int stacks_main(struct options *options)
{
    struct error error;
    if (options->filter.jobs.count != 1) {
        error_set(&error, "name one job, such as 12, 12.0 or 12_3");
        return output_failure(options, &error);
    }
    AUTO_FREE char *job = no_record_job_name(options->filter.jobs.items);
    AUTO(job_status_free) struct job_status status = {0};
    if (!job_status_ask_controller(&status, job, false) ||
        (status.is_one_job && !job_status_is(&status, "RUNNING"))) {
        term_message("job %s is not running, so this shows only stacks that were stored", job);
        options->filter.kinds = 1u << KIND_STACK;
        return info_main(options);
    }
    uid_t owner = 0;
    AUTO(answer_free) struct answer answer = {0};
    if (check_job(&status, job, &owner, &error) < 0 ||
        ask_nodes(&answer, &status, owner, &error) < 0)
        return output_failure(options, &error);
    return show(&answer, options, status.nodes);
}
