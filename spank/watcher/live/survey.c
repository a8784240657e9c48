// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/watcher/live/survey.h"

#include <signal.h>
#include <string.h>

#include "lib/file.h"
#include "lib/text.h"
#include "lib/timestamp.h"

#define SURVEY_MAGIC (0x53560000u | sizeof(struct process_activity))
#define MOST_PROCESSES 4096
#define MOST_GENERATIONS 64
#define SURVEY_SECONDS 20

// The pause is a part of the step's age, so that a duration is known about as well as it is told.
#define SHORTEST_PAUSE_MS 2000
#define LONGEST_PAUSE_MS 60000
#define PAUSES_IN_AGE 16

// Several nodes may share a host, and several clusters too.
static char *name_prefix(const struct step_state *state)
{
    const struct event_step *step = &state->description.step;
    return xasprintf("step.%s.%s.%u.", step->cluster, step->node, step->job_id);
}

static char *own_path(const struct step_state *state)
{
    AUTO_FREE char *prefix = name_prefix(state);
    return xasprintf("%s/%s%u", state->options.run_dir, prefix, state->description.step.step_id);
}

static struct survey load(int directory, const char *path)
{
    struct survey survey = {0};
    const size_t each = sizeof *survey.processes.items;
    size_t length = 0;
    AUTO_FREE char *bytes =
        file_read(directory, path, sizeof survey.head + MOST_PROCESSES * each, &length, NULL);
    if (bytes && length >= sizeof survey.head)
        memcpy(&survey.head, bytes, sizeof survey.head);
    if (survey.head.magic != SURVEY_MAGIC)
        return (struct survey){0};
    for (size_t at = sizeof survey.head; at + each <= length; at += each) {
        struct process_activity process;
        memcpy(&process, bytes + at, each);
        VECTOR_PUSH(&survey.processes, process);
    }
    return survey;
}

static void save(const struct survey *survey, const struct step_state *state)
{
    AUTO_FREE char *path = own_path(state);
    AUTO_STRBUF struct strbuf bytes = {0};
    strbuf_append(&bytes, &survey->head, sizeof survey->head);
    VECTOR_FOREACH(process, &survey->processes)
        strbuf_append(&bytes, process, sizeof *process);
    file_replace(AT_FDCWD, path, bytes.data, bytes.length, 0600, false, NULL);
}

struct survey survey_load(const struct step_state *state)
{
    AUTO_FREE char *path = own_path(state);
    struct survey survey = load(AT_FDCWD, path);
    survey.head = (struct survey_head){SURVEY_MAGIC, state->description.step.step_id,
                                       state->account.uid, state->description.stepd_pid};
    return survey;
}

survey_list survey_load_job(const struct step_state *state)
{
    survey_list surveys = {0};
    AUTO_FREE char *prefix = name_prefix(state);
    AUTO_CLOSEDIR DIR *directory = opendir(state->options.run_dir);
    for (const struct dirent *entry; directory && (entry = readdir(directory));) {
        if (!text_starts_with(entry->d_name, prefix))
            continue;
        // A watcher that was killed has left its file.
        struct survey survey = load(dirfd(directory), entry->d_name);
        if (survey.head.magic && survey.head.uid == state->account.uid &&
            kill((pid_t)survey.head.stepd_pid, 0) == 0)
            VECTOR_PUSH(&surveys, survey);
        else
            survey_free(&survey);
    }
    return surveys;
}

static int compare_pids(const void *left, const void *right)
{
    return COMPARE(((const struct process_activity *)left)->status.pid,
                   ((const struct process_activity *)right)->status.pid);
}

const struct process_activity *survey_find(const struct survey *survey, uint32_t pid)
{
    const struct process_activity key = {.status.pid = pid};
    return VECTOR_SEARCH(&survey->processes, &key, compare_pids);
}

static const struct process_activity *find_same(const struct survey *survey,
                                                const struct process_status *status)
{
    const struct process_activity *found = survey_find(survey, status->pid);
    return found && found->status.start_ticks == status->start_ticks ? found : NULL;
}

// An orphan is known by an earlier survey, or by slurmstepd's session. Sets the process's task.
static bool is_in_step(struct process_activity *process, const struct survey *users,
                       const struct survey *before, uint32_t session)
{
    const struct process_activity *ancestor = process;
    for (int i = 0; ancestor && i < MOST_GENERATIONS; i++) {
        const struct process_activity *known = find_same(before, &ancestor->status);
        if (known || ancestor->status.parent_pid == before->head.stepd_pid) {
            process->task_pid = known ? known->task_pid : ancestor->status.pid;
            return true;
        }
        ancestor = survey_find(users, ancestor->status.parent_pid);
    }
    return session && process->status.session == session;
}

void survey_update(struct survey *survey)
{
    pid_list pids = {0};
    procfs_list(&pids, "/proc", survey->head.uid);
    AUTO(survey_free) struct survey users = {0};
    VECTOR_FOREACH(pid, &pids) {
        struct process_activity process = {0};
        if (*pid != survey->head.stepd_pid && procfs_status(&process.status, *pid) &&
            process.status.state != 'Z')
            VECTOR_PUSH(&users.processes, process);
    }
    VECTOR_FREE(&pids);
    VECTOR_SORT(&users.processes, compare_pids);

    struct process_status stepd = {0};
    procfs_status(&stepd, survey->head.stepd_pid);
    struct survey now = {.head = survey->head};
    VECTOR_FOREACH(process, &users.processes) {
        if (now.processes.count < MOST_PROCESSES &&
            is_in_step(process, &users, survey, stepd.session)) {
            activity_update(process, find_same(survey, &process->status), survey->head.uid);
            VECTOR_PUSH(&now.processes, *process);
        }
    }
    survey_free(survey);
    *survey = now;
}

static int survey_step(void *context, struct error *error)
{
    (void)error;
    const struct step_state *state = context;
    helper_leave_watcher();
    AUTO(survey_free) struct survey survey = survey_load(state);
    survey_update(&survey);
    save(&survey, state); // in case what follows hangs
    bool is_any_blocked = false;
    VECTOR_FOREACH(process, &survey.processes) {
        if (process->activity.state == EVENT_BLOCKED && !*process->activity.file &&
            procfs_is_open_to(process->status.pid, survey.head.uid)) {
            activity_find_file(process);
            is_any_blocked = true;
        }
    }
    if (is_any_blocked)
        save(&survey, state);
    return 0;
}

void survey_begin(struct survey_schedule *schedule, const struct step_state *state)
{
    schedule->began_ms = timestamp_monotonic_ms();
    schedule->due_ms = schedule->began_ms + SHORTEST_PAUSE_MS;
    struct survey empty = survey_load(state);
    survey_free(&empty); // of an earlier step with this id
    file_make_directories(state->options.run_dir, 0755, NULL);
    save(&empty, state);
}

void survey_if_due(struct survey_schedule *schedule, struct step_state *state)
{
    const int64_t now = timestamp_monotonic_ms();
    if (!schedule->due_ms || now < schedule->due_ms)
        return;
    const int64_t pause = (now - schedule->began_ms) / PAUSES_IN_AGE;
    schedule->due_ms = now + MIN(MAX(pause, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS);
    helper_call(NULL, "the survey of a step's processes", survey_step, state, SURVEY_SECONDS);
}

void survey_end(const struct survey_schedule *schedule, const struct step_state *state)
{
    AUTO_FREE char *path = own_path(state);
    if (schedule->due_ms)
        unlink(path);
}

void survey_free(struct survey *survey)
{
    VECTOR_FREE(&survey->processes);
}
